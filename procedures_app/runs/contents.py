"""Works out what is stored of a transcript. This is the slow part of taking a run in, and needs no database."""

from typing import Any, NamedTuple

from procedures_app.core.steps.calls import loaded_name, step_calls
from procedures_app.core.steps.failed import failed_steps
from procedures_app.core.text.host_text import typed_text
from procedures_app.core.text.tool_names import own_tool
from procedures_app.core.transcripts.fingerprint import fingerprint
from procedures_app.core.transcripts.redaction import redact
from procedures_app.core.transcripts.transcript import Transcript

MOST_INVOKED = 50
_REQUEST_SHOWN = 2_000


class Contents(NamedTuple):
    """A redacted transcript as JSON, with the fields of `Run` and `RunContent` that follow from it."""

    text: str
    request: str
    fingerprint: dict[str, Any]
    steps: list[str]
    failed_steps: list[int]
    calls: int
    errors: int
    invoked: list[str]

    def transcript(self) -> Transcript:
        return Transcript.model_validate_json(self.text)


def contents_of(reported: Transcript) -> Contents:
    transcript = redact(reported)
    taken = step_calls(transcript)
    failed = [call.error is not None for call in transcript.tool_calls if not own_tool(call.tool)]
    return Contents(
        text=transcript.model_dump_json(exclude_defaults=True),
        request=_first_typed(transcript)[:_REQUEST_SHOWN],
        fingerprint=fingerprint(transcript),
        steps=[each.step for each in taken],
        failed_steps=failed_steps(taken),
        calls=len(failed),
        errors=sum(failed),
        invoked=sorted(set(filter(None, map(loaded_name, transcript.tool_calls))))[:MOST_INVOKED],
    )


def _first_typed(transcript: Transcript) -> str:
    """Return the first words that the user typed. A request that only attaches a file is all the host's text."""
    said = [transcript.request, *(turn.text for turn in transcript.turns if turn.role == "user" and transcript.request)]
    return next(filter(None, map(typed_text, said)), "")
