"""Taking secrets out of a run before it is stored."""

from typing import Any

from procedures_app.core.privacy.redaction import redact_parts
from procedures_app.core.transcripts.transcript import Transcript

_OWN_FIELDS = ("request", "project_instructions")
_FIELDS_OF_ITEMS = {
    "tool_calls": ("arguments", "result", "error"),
    "turns": ("text",),
    "tool_definitions": ("description",),
}


def redact(transcript: Transcript, stored: Transcript | None = None) -> Transcript:
    """`stored` is an earlier state of the run, as these same rules redacted it. It only saves time."""
    parts = redact_parts(_parts(transcript), _parts(stored) if stored else {})
    changes = {name: parts[name, 0] for name in _OWN_FIELDS}
    for key, names in _FIELDS_OF_ITEMS.items():
        items = enumerate(getattr(transcript, key))
        changes[key] = [item.model_copy(update={name: parts[name, at] for name in names}) for at, item in items]
    return transcript.model_copy(update=changes)


def _parts(transcript: Transcript) -> dict[tuple[str, int], Any]:
    """Return every value that may hold a secret, by its field's name and the index of its call, turn or tool."""
    parts = {(name, 0): getattr(transcript, name) for name in _OWN_FIELDS}
    for key, names in _FIELDS_OF_ITEMS.items():
        parts |= {(name, at): getattr(item, name) for at, item in enumerate(getattr(transcript, key)) for name in names}
    return parts
