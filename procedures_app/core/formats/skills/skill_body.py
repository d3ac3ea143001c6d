"""A skill's Markdown, to and from the keys of a document.

A document that is only an overview and steps is written as any skill is, a section a step. One with more is written
*numbered*: that tells its steps from its lists of inputs, pitfalls and so on, so that all of them read back. One
with no steps is its overview and then its lists, which the layout names, since the overview may have like headings.
"""

import re
from typing import Any

from procedures_app.core.documents.document import Guidance, Parameter
from procedures_app.core.documents.rendering import one_line
from procedures_app.core.formats import markdown

_LISTS = {
    "Inputs": "inputs",
    "Rules": "rules",
    "Tools": "tools_used",
    "Pitfalls": "pitfalls",
    "Verification": "verification",
    "Outputs": "outputs",
}
BODY_KEYS = ("overview", "steps", *_LISTS.values())
_ONLY_STEP = "Follow these instructions"
_NUMBERED, _NO_STEPS = "numbered", "no-steps"
_OPTIONAL = " (optional)"
# Agents get each step under a heading of this level, so a step's own headings are stored below it.
_STEP_LEVEL = 3
_PARAMETER = re.compile(r"`([^`]+)` \((string|number|boolean|object|array)\)(?:: (.*))?", re.DOTALL)


def layout_of(document: Guidance) -> str:
    """Return what `read_body` must know to read the document's body back. It is empty for a plain skill."""
    lists = [title for title, key in _LISTS.items() if getattr(document, key)]
    if not document.steps:
        return " ".join([_NO_STEPS, *lists])
    return _NUMBERED if lists or any(step.tools or step.optional for step in document.steps) else ""


def write_body(document: Guidance) -> str:
    layout = layout_of(document)
    numbered = layout == _NUMBERED
    if not layout and _had_no_sections(document):
        return document.steps[0].details + "\n"
    lists = {title: _write_list(title, getattr(document, key)) for title, key in _LISTS.items()}
    parts = [document.overview, lists.pop("Inputs")]
    for number, step in enumerate(document.steps, 1):
        title = f"{number}. " * numbered + one_line(step.title) + _OPTIONAL * step.optional
        parts += [f"## {title}", _under_a_section(step.details)]
        if step.tools:
            parts.append("Tool: " + " or ".join(f"`{tool}`" for tool in step.tools))
    parts += lists.values()
    return "\n\n".join(markdown.trimmed(markdown.unix_lines(part)) for part in parts if part.strip()) + "\n"


def _had_no_sections(document: Guidance) -> bool:
    """Whether the document came from a skill whose whole text became one step."""
    first = document.steps[0]
    if document.overview or len(document.steps) > 1 or first.title != _ONLY_STEP or not first.details:
        return False
    return bool(read_body(first.details)["steps"] == [{"title": _ONLY_STEP, "details": first.details}])


def _under_a_section(details: str) -> str:
    details = markdown.unix_lines(details)
    lines = details.split("\n")
    for heading in markdown.headings(details) if "#" in details else []:
        lines[heading.start] = markdown.at_level(lines[heading.start], max(heading.level - 1, 3))
    return "\n".join(lines)


def _write_list(title: str, items: list[Any]) -> str:
    texts = [f"`{item}`" if title == "Tools" else _write_item(item) for item in items]
    return f"## {title}\n\n" + "\n".join("- " + text.replace("\n", "\n  ") for text in texts) if texts else ""


def _write_item(item: Parameter | str) -> str:
    if isinstance(item, str):
        return item.strip()
    return f"`{item.name}` ({item.type})" + (f": {item.description}" if item.description else "")


def read_body(text: str, layout: str = "") -> dict[str, Any]:
    """Parse Markdown into `BODY_KEYS`. The top headings below the title become steps; deeper ones stay inside them."""
    if layout.startswith(_NO_STEPS):
        return _read_without_steps(text, layout.split())
    lines, found, numbered = text.split("\n"), markdown.headings(text), layout == _NUMBERED
    if len(found) > 1 and found[0].level == 1:
        found = found[1:]
    level = max(2, min((heading.level for heading in found), default=2))
    sections = [heading for heading in found if heading.level <= level]
    if numbered:
        first = next((n for n, each in enumerate(sections) if re.match(r"\d+\. |Inputs$", each.title)), 0)
        sections = sections[first:]
    keys: dict[str, Any] = {key: [] for key in BODY_KEYS} | {"overview": ""}
    if not sections:
        return keys | {"steps": [{"title": _ONLY_STEP, "details": markdown.trimmed(text)}]}
    keys["overview"] = markdown.trimmed("\n".join(lines[: sections[0].start]))
    for heading in found:
        if heading.level > level:
            lines[heading.start] = markdown.at_level(lines[heading.start], heading.level + _STEP_LEVEL - level)
    for section, end in zip(sections, [*(each.start for each in sections[1:]), len(lines)], strict=True):
        details = markdown.trimmed("\n".join(lines[section.end : end]))
        if not numbered:
            keys["steps"].append({"title": section.title, "details": details})
        elif section.title in _LISTS and (items := _read_list(section.title, details)):
            keys[_LISTS[section.title]] += items
        else:
            keys["steps"].append(_read_step(section.title, details))
    return keys


def _read_without_steps(text: str, titles: list[str]) -> dict[str, Any]:
    """Take the named lists from the end of a text. All before them is the overview."""
    keys: dict[str, Any] = {key: [] for key in BODY_KEYS}
    lines = text.split("\n")
    for heading in reversed(markdown.headings(text)):
        if heading.title not in _LISTS or heading.title not in titles or keys[_LISTS[heading.title]]:
            break
        if not (items := _read_list(heading.title, markdown.trimmed("\n".join(lines[heading.end :])))):
            break
        keys[_LISTS[heading.title]], lines = items, lines[: heading.start]
    return keys | {"overview": markdown.trimmed("\n".join(lines))}


def _read_step(title: str, details: str) -> dict[str, Any]:
    title = re.sub(r"^\d+\. ", "", title)
    step: dict[str, Any] = {"title": title.removesuffix(_OPTIONAL), "details": details}
    before, _, last = details.rpartition("\n")
    if re.fullmatch("Tool: `[^`]+`( or `[^`]+`)*", last):
        step |= {"details": before.rstrip(), "tools": re.findall("`([^`]+)`", last)}
    return step | {"optional": True} if title.endswith(_OPTIONAL) else step


def _read_list(title: str, text: str) -> list[Any]:
    """Return a section's items, or nothing if the section is not wholly a list. It is then kept as a step."""
    before, *items = (item.replace("\n  ", "\n").strip() for item in f"\n{text}".split("\n- "))
    if before or not all(items):
        return []
    if title not in ("Inputs", "Outputs"):
        return [item.strip("`") for item in items] if title == "Tools" else items
    matches = [match for item in items if (match := _PARAMETER.fullmatch(item))]
    return [{"name": m[1], "type": m[2], "description": m[3] or ""} for m in matches if len(matches) == len(items)]
