"""A document as a SKILL.md that the Agent Skills validator accepts. The same document gives the same bytes."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from procedures_app.core.documents import skill_templates
from procedures_app.core.documents.document import Document, Guidance
from procedures_app.core.formats.skills import skill_body, skill_comments, skill_keys
from procedures_app.core.transcripts import skill_versions

# What YAML cannot hold as it is, and the third hyphen of `---`, at which some readers end the front matter.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=--)-")
_PLAIN_WORD = re.compile("[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")
_TYPED_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
SYNCED_PATHS = _MAIN, _TEXT_FILE = "SKILL.md", "proclib-text.md"
# The tool comes first, as `claude -p` may not read a file outside the project.
_ELSEWHERE = (
    "Load this procedure now: call invoke_procedure with {name}, or without that tool, "
    "read `{file}` in this skill's folder.\n"
)


class SyncedSkill(NamedTuple):
    name: str
    listed: str  # What a host's list of skills says of it. Empty if only a person may invoke it.
    texts: dict[str, str]  # Of its files, by path. Attached files are not among them.


def skill_text(document: Guidance) -> str:
    """Write a SKILL.md for agents. It never holds `examples` or `further_fixes`."""
    return _file(*_parts(document))


def synced_skill(document: Guidance, version: int, *, verbatim: bool = False) -> SyncedSkill:
    """Write a skill for a host to load from disk, with its version, and with the host's keys at the top level.

    Claude Code gets the document's own text from it. `verbatim` is for hosts that read a skill just as it is written.
    """
    front, comments, body = _parts(document, for_hosts=True)
    front["metadata"][skill_versions.KEY] = skill_versions.label(document.name, version)
    front["name"], files = document.name if verbatim else skill_templates.skill_name(document), {}
    if not verbatim and not skill_templates.is_template(document.metadata):
        escaped = skill_templates.escaped(body)
        if escaped is None:
            files[_TEXT_FILE], body = body, _ELSEWHERE.format(name=document.name, file=_TEXT_FILE)
        elif escaped != body:
            front["metadata"][skill_templates.ESCAPED_KEY], body = "arguments", escaped
    main = _file(front, comments, f"{body}\n{skill_versions.last_line(document.name, version)}\n")
    is_listed = str(front.get("disable-model-invocation")).lower() not in ("true", "yes", "on", "1")
    listed = " - ".join(str(front[key]) for key in ("description", "when_to_use") if is_listed and front.get(key))
    return SyncedSkill(front["name"], listed, {_MAIN: main, **files})


def front_matter(document: Guidance) -> dict[str, Any]:
    """Exactly the front matter of `skill_text`."""
    return _parts(document)[0]


def exported_skill_text(document: Document, labels: Mapping[str, str] | None = None) -> str:
    """Write a SKILL.md for curators, which includes `examples` and whatever else an import needs."""
    front, comments, body = _parts(document)
    front["metadata"] |= {f"proclib-{key}": value for key, value in (labels or {}).items()}
    if any(file.path.lower().endswith("/skill.md") for file in document.files):
        front["metadata"][skill_keys.INNER_SKILLS] = "attached"
    for key, name in skill_keys.UNLOADED.items():
        if items := getattr(document, key):
            front["metadata"][name] = skill_keys.as_json(items)
    return _file(front, comments, body)


def _parts(document: Guidance, *, for_hosts: bool = False) -> tuple[dict[str, Any], dict[str, str], str]:
    front, body = skill_keys.write_keys(document, for_hosts=for_hosts), skill_body.write_body(document)
    layout = skill_body.layout_of(document)
    read = skill_body.read_body(body, layout)
    description = skill_keys.without_trigger(front["description"], document.trigger)
    read |= {"description": description, "metadata": skill_keys.read_keys(front)[0]}
    if comments := skill_comments.writable_comments(document.metadata.get(skill_keys.COMMENTS), front):
        read["metadata"][skill_keys.COMMENTS] = comments
    # A key that would read back differently is also stored whole, with a digest of how it reads. If someone edits that
    # part of the file, the digest no longer matches and their edit wins.
    wanted = document.model_dump(include=set(read))
    exact = {
        key: [skill_keys.digest(value), wanted[key]]
        for key, value in read.items()
        if skill_keys.as_json(_in_full(key, value)) != skill_keys.as_json(wanted[key])
    }
    if layout:
        front["metadata"][skill_keys.LAYOUT] = layout
    if exact:
        front["metadata"][skill_keys.EXACT] = skill_keys.as_json(exact)
    return front, comments, body


def _in_full(key: str, value: Any) -> Any:
    return [{"tools": [], "optional": False} | step for step in value] if key == "steps" else value


def _file(front: dict[str, Any], comments: dict[str, str], body: str) -> str:
    entries = [("", key, f"{key}: {_as_yaml(value)}") for key, value in front.items() if key != "metadata"]
    entries.append(("", "metadata", "metadata:"))
    entries += [("  ", key, f"{_as_yaml(key)}: {_as_yaml(value)}") for key, value in front["metadata"].items()]
    lines, unwritten = [], dict(comments)
    for indent, key, entry in [*entries, ("", skill_comments.AT_THE_END, "")]:
        lines += [indent + line for line in [*unwritten.pop(key, "").split("\n"), entry] if line]
    return "\n".join(["---", *lines, "---", "", body])


def _as_yaml(value: Any) -> str:
    """A plain word as it is, and anything else as JSON, which is YAML too."""
    if isinstance(value, str) and _PLAIN_WORD.fullmatch(value) and value.lower() not in _TYPED_WORDS:
        return value
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
