"""Taking one step out of a learned draft, whose other sentences name steps by number."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from orgchart.errors import Invalid
from procedures_app.core.documents.diffing import PART_LABELS
from procedures_app.core.documents.document import Document, Parameter, Step
from procedures_app.core.learning.write.draft import description_of
from procedures_app.core.steps.names import split_step
from procedures_app.core.text.words import listed

_NUMBER = r"[0-9]{1,3}\b"
_CODE_OR_STEPS = re.compile(
    rf"`[^`]*`|\b([Ss]tep {_NUMBER}|[Ss]teps {_NUMBER}(?:(?:,? and |,? or |, | to |[-\u2013]){_NUMBER})+)"
)
# The sentences in which an outline says where a call's values came from. `learning/write/steps.py` writes them.
_SOURCES = re.compile(r"(?:(?:The|Another) run called|It took) (?:`[^`]*`|[^`.])*")
_ELSEWHERE_TWICE = re.compile(r"elsewhere(?:(?:,| and| or) elsewhere)+")
_NAMING_STEPS = ("overview", "inputs", "outputs", "steps", "rules", "pitfalls", "verification")


class Dropped(NamedTuple):
    changes: dict[str, Any]  # The document's changed keys.
    takers: list[int]  # The new numbers of the steps that took a value from it.


def without_step(document: Document, index: int) -> Dropped:
    """Remove a step, with the inputs that only it used, and renumber references to later steps.

    A value that the outline took from it now comes from "elsewhere". If other words rely on it, raise `Invalid`.
    """
    if len(document.steps) == 1 or index >= len(document.steps):
        raise Invalid("That step cannot be dropped: it is gone already, or is the only one.")
    number, left = index + 1, document.model_copy(deep=True)
    left.steps[index] = Step(title="Dropped")  # It holds its place until the numbers are changed.
    takers = [at + (at < index) for at, step in enumerate(left.steps) if _forget_source(step, number)]
    left.inputs = list(_inputs_without(left, number))
    unused = _tools(document.steps[index : index + 1]) - _tools(left.steps)
    values = left.model_dump(include=set(_NAMING_STEPS))
    if places := list(_relying_on(values, number, unused)):
        raise Invalid(f"Step {number} cannot be dropped, since {listed(places)} would still rely on it. Edit it first.")
    del values["steps"][index]

    def lowered(found: re.Match[str]) -> str:
        return str(int(found[0]) - (number < int(found[0]) <= len(document.steps)))

    def renumbered(text: str) -> str:
        return _CODE_OR_STEPS.sub(lambda found: re.sub(_NUMBER, lowered, found[1]) if found[1] else found[0], text)

    tools = [tool for tool in document.tools_used if tool not in unused]
    changes = {**_with_each_text(values, renumbered), "tools_used": tools}
    if document.description == description_of(document.steps):  # Nobody has reworded the outline's.
        changes["description"] = description_of([*document.steps[:index], *document.steps[number:]])
    return Dropped(changes, takers)


def _forget_source(step: Step, number: int) -> bool:
    """Take that step out of the sources in an outline's sentences, and return whether it was among them."""
    code_or_source, before = re.compile(rf"`[^`]*`|\b(step {number})\b(?:'s `[^`]*`)?"), step.details

    def forgotten(sentence: re.Match[str]) -> str:
        text = code_or_source.sub(lambda found: "elsewhere" if found[1] else found[0], sentence[0])
        return _ELSEWHERE_TWICE.sub("elsewhere", text)

    step.details = _SOURCES.sub(forgotten, before)
    return step.details != before


def _inputs_without(document: Document, number: int) -> Iterator[Parameter]:
    """An input that the outline gave for that step goes to the first other step that names it, or else is left out."""
    for each in document.inputs:
        if not re.fullmatch(rf"For .* in step {number}\.", each.description):
            yield each
            continue
        named = re.compile(rf"[`<]{re.escape(each.name)}[`=>]")
        if user := next((at for at, step in enumerate(document.steps, 1) if named.search(step.details)), None):
            yield each.model_copy(update={"description": f"For step {user}."})


def _relying_on(values: dict[str, Any], number: int, tools: set[str]) -> Iterator[str]:
    """Yield the name of each place that gives the step's number, or takes something from a tool that only it calls."""

    def relies(value: Any) -> bool:
        if not isinstance(value, str):
            return isinstance(value, dict | list) and any(
                map(relies, value.values() if isinstance(value, dict) else value)
            )
        numbers = re.findall(_NUMBER, " ".join(_CODE_OR_STEPS.findall(value)))
        return str(number) in numbers or any(f"from `{tool}`" in value for tool in tools)

    yield from (f"step {at}" for at, step in enumerate(values["steps"], 1) if relies(step))
    yield from (f"the {PART_LABELS[key].lower()}" for key in _NAMING_STEPS if key != "steps" and relies(values[key]))


def _with_each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _tools(steps: list[Step]) -> set[str]:
    return {name for step in steps for tool in step.tools for name in (tool, split_step(tool)[0])}
