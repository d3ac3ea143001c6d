"""Renders the text that agents get: the index and a procedure's body."""

import re
from collections.abc import Iterable, Sequence

from procedures_app.core.documents.document import Guidance, Parameter
from procedures_app.core.steps.names import split_step

INDEX_HEADER = (
    "## Procedures\nWhen a task fits one of these, call invoke_procedure with its name first, then adapt its steps.\n"
)
LINE_TOKENS = 50
_BYTES_PER_TOKEN = 4
_CUT = "…"
_NUMBERED = re.compile(r"(\d{1,9})[.)] |(?:Step|Phase) (\d{1,9})")


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // _BYTES_PER_TOKEN)


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def listed_trigger(document: Guidance) -> str:
    """The trigger as the index shows it: on one line, and cut at a word where the line would pass its limit."""
    trigger = one_line(document.when)
    room = LINE_TOKENS * _BYTES_PER_TOKEN - len(index_line(document.name, "").encode())
    if len(trigger.encode()) <= room:
        return trigger
    kept = trigger.encode()[: room - len(_CUT.encode())].decode(errors="ignore")
    # Scripts written without spaces have no word to cut at.
    if trigger[len(kept)] != " " and " " in kept:
        kept = kept.rpartition(" ")[0]
    return kept.rstrip() + _CUT


def index_line(name: str, trigger: str) -> str:
    return f"- {name}: {trigger}\n"


def index_text(lines: Sequence[str], omitted: int = 0) -> str:
    if not lines and not omitted:
        return ""
    footer = f"{omitted} more not listed: call find_procedure with the task to search them.\n" if omitted else ""
    return INDEX_HEADER + "".join(lines) + footer


def count_that_fit(lines: Sequence[str], budget: int) -> int:
    """How many of the first lines make an index within `budget` tokens, with its header and last line."""
    if estimate_tokens(index_text(lines)) <= budget:
        return len(lines)
    room = budget * _BYTES_PER_TOKEN - len(index_text([], len(lines)).encode())
    for count, line in enumerate(lines):
        room -= len(line.encode())
        if room < 0:
            return count
    return len(lines)


def body(document: Guidance) -> str:
    """The procedure as Markdown."""
    # An imported skill brings a title of its own, and often its own numbers.
    title, _, overview = document.overview.partition("\n")
    if not title.startswith("# "):
        title, overview = f"# {document.name}", document.overview
    has_numbers = _has_own_numbers([step.title for step in document.steps])
    parts = [title, document.description]
    if document.steps and document.when not in document.description:
        parts.append(f"When to use: {document.when}")
    parts += [overview, *_section("Inputs", map(_parameter, document.inputs)), *_section("Rules", document.rules)]
    parts += ["## Steps"] if document.steps else []
    for number, step in enumerate(document.steps, 1):
        label = "" if has_numbers else f"{number}. "
        parts += [f"### {label}{one_line(step.title)}{' (optional)' if step.optional else ''}", step.details]
        if step.tools:
            parts.append("Tool: " + " or ".join(f"`{tool}`" for tool in step.tools))
    named = {name for step in document.steps for tool in step.tools for name in (tool, split_step(tool)[0])}
    parts += _section("Other tools" if named else "Tools", (f"`{t}`" for t in document.tools_used if t not in named))
    parts += _section("Pitfalls", document.pitfalls)
    parts += _section("Verification", document.verification)
    parts += _section("Outputs", map(_parameter, document.outputs))
    parts += _section("Attached files", (f"`{file.path}`" for file in document.files))
    return "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"


def _has_own_numbers(titles: list[str]) -> bool:
    """Whether the author numbered the steps. A single title such as "Phase 2 rollout" is not enough."""
    found = list(filter(None, map(_NUMBERED.match, titles)))
    if not found or int(found[0][1] or found[0][2]) > 1:
        return False
    return len(found) > 1 or len(titles) == 1 or bool(found[0][1])


def _section(title: str, items: Iterable[str]) -> list[str]:
    bullets = "\n".join("- " + item.strip().replace("\n", "\n  ") for item in items)
    return [f"## {title}", bullets] if bullets else []


def _parameter(parameter: Parameter) -> str:
    return f"`{parameter.name}` ({parameter.type})" + (f": {parameter.description}" if parameter.description else "")
