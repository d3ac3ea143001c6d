"""A skill's front matter, to and from the keys of a document.

The specification allows six keys, and only text under `metadata`. So everything else goes there, as JSON where it is
not text.
"""

import hashlib
import json
import re
from typing import Any

from orgchart.errors import Invalid
from procedures_app.core.documents.document import Guidance
from procedures_app.core.documents.rendering import one_line
from procedures_app.core.transcripts import skill_versions
from procedures_app.core.validation import load_json

LAYOUT, EXACT, _AS_JSON = "proclib-layout", "proclib-exact", "proclib-json"
COMMENTS = "proclib-comments"  # Only in a document's metadata: a skill has them as comments.
KIND, PROJECT, INNER_SKILLS = "proclib-kind", "proclib-project", "proclib-inner-skills"
# The lists that an export keeps out of a skill's text, since agents do not load them, by their keys in a document.
UNLOADED = {"examples": "proclib-examples", "further_fixes": "proclib-further-fixes"}
_OURS = ("scope", "trigger", LAYOUT, *UNLOADED.values(), EXACT, _AS_JSON, COMMENTS, KIND, PROJECT, INNER_SKILLS)
_OPTIONAL_KEYS = ("license", "compatibility", "allowed-tools")
# These keys are not in the specification, but hosts act on them if they are at the top level.
_HOSTS_KEYS = (
    "agent", "alwaysApply", "argument-hint", "arguments", "context", "disable-model-invocation", "disallowed-tools",
    "effort", "globs", "hooks", "model", "paths", "shell", "triggers", "user-invocable", "when_to_use",
)  # fmt: skip
_BEFORE_TRIGGER = " When to use: "
_DESCRIPTION_LENGTH, _COMPATIBILITY_LENGTH = 1024, 500
_USE_WHEN = re.compile(
    r"\b(?:use|(?:should|must) be used)(?: (?:it|this|the|skill|only|also|proactively)){0,3} when(?:ever)?\b", re.I
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][\"”')]?(?=\s+[^a-z\s]|\s*$)|\n\n")


def trigger_in(description: str) -> str:
    """The description's "Use when" sentence, or nothing."""
    for found in _USE_WHEN.finditer(description):
        start = found.start()
        if re.search(r"(not|n['’]t|never)\s$", description[max(start - 6, 0) : start], re.I):
            continue
        if not found[0].lower().startswith("use"):  # "This skill should be used when" starts further back.
            start = max((end.end() for end in _SENTENCE_END.finditer(description[:start] + "X")), default=0)
        end = _SENTENCE_END.search(description, found.end())
        return " ".join(description[start : end.end() if end else None].split())
    return ""


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def digest(value: Any) -> str:
    return hashlib.sha256(as_json(value).encode()).hexdigest()[:16]


def without_trigger(description: str, trigger: str) -> str:
    """Return a skill's description without the trigger that `write_keys` added to it."""
    return description.removesuffix(_BEFORE_TRIGGER + one_line(trigger))


def _with_trigger(description: str, trigger: str) -> str:
    """Add the trigger to a description, cutting either if need be, because hosts choose a skill by its description."""
    if trigger in one_line(kept := _cut(description, _DESCRIPTION_LENGTH)):
        return kept
    room = max(_DESCRIPTION_LENGTH - len(_BEFORE_TRIGGER + trigger), _DESCRIPTION_LENGTH // 8)
    return _cut(_cut(description, room) + _BEFORE_TRIGGER + trigger, _DESCRIPTION_LENGTH)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def write_keys(document: Guidance, *, for_hosts: bool = False) -> dict[str, Any]:
    """Build a skill's front matter.

    `for_hosts` puts the keys that hosts act on at the top, against the specification.
    """
    description = _with_trigger(document.description.strip(), one_line(document.trigger))
    front: dict[str, Any] = {"name": document.name, "description": description}
    nested, as_text = {"scope": document.scope}, []
    if document.trigger or trigger_in(description):
        nested["trigger"] = document.trigger
    for key, value in sorted(document.metadata.items()):
        fits = isinstance(value, str) and (key != "compatibility" or len(value) <= _COMPATIBILITY_LENGTH)
        if (key in _OPTIONAL_KEYS and fits) or (for_hosts and key in (*_OPTIONAL_KEYS, *_HOSTS_KEYS)):
            front[key] = value
        elif key not in _OURS and re.fullmatch(r"\w[\w.:/-]{0,99}", key):
            is_text = isinstance(value, str) and key not in _OPTIONAL_KEYS
            nested[key] = str(value) if is_text else as_json(value)
            as_text += [] if is_text else [key]
    return front | {"metadata": nested | ({_AS_JSON: " ".join(as_text)} if as_text else {})}


def read_keys(front: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the document's `metadata`, and separately the entries that an export added to it."""
    metadata = {key: value for key, value in front.items() if key not in ("name", "description")}
    if not isinstance(metadata.get("metadata"), dict):
        return metadata, {}
    nested = dict(metadata.pop("metadata"))
    ours = {key: nested.pop(key) for key in _OURS if isinstance(nested.get(key), str)}
    encoded, apart = set(ours.get(_AS_JSON, "").split()), {}
    if skill_versions.versions_named(f"{skill_versions.KEY}: {nested.get(skill_versions.KEY)}"):
        del nested[skill_versions.KEY]
    # Moved to the top level, `allowed-tools` would grant permissions and `hooks` would run commands, so these stay
    # nested. A `scope` marks the file as an export.
    at_the_top = _OPTIONAL_KEYS if "scope" in ours else (*_OPTIONAL_KEYS, *_HOSTS_KEYS)
    for key, value in nested.items():
        if key in encoded and isinstance(value, str):
            metadata[key] = from_json(key, value)
        elif key in metadata or key in at_the_top:
            apart[key] = value
        else:
            metadata[key] = value
    if apart and "metadata" in metadata:
        apart["metadata"] = metadata["metadata"]
    return metadata | ({"metadata": apart} if apart else {}), ours


def from_json(key: str, text: str) -> Any:
    try:
        return load_json(text)
    except Invalid as refusal:
        raise Invalid.at(f"metadata.{key}", refusal.message) from None
