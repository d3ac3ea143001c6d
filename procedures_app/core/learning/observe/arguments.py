"""Extracts facts from the arguments and results of a run's calls."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from procedures_app.core.learning.facts import Chose, FoundState, GotValue, LeftState, Passed, PassedValue
from procedures_app.core.learning.keys import Fact
from procedures_app.core.learning.observe.options import is_a_keyword, shared_value
from procedures_app.core.learning.observe.provenance import AGENT, USER, Provenance, Source
from procedures_app.core.learning.observe.typed import typed_facts
from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.masking.values import is_choice, is_field, leaves, structured
from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.effects import family
from procedures_app.core.steps.endpoints import endpoint_arguments
from procedures_app.core.steps.forms import Inputs
from procedures_app.core.steps.names import split_step
from procedures_app.core.text.words import FILLER
from procedures_app.core.transcripts.transcript import Transcript

_CALLS_PER_STEP = 25
_FORMS_PER_STEP = 6
_TYPES = {bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}
_HTTP_ARGUMENTS = ("method", "http_method", "headers")


def argument_facts(
    steps: list[StepCall], path: list[StepCall], transcript: Transcript, hidden: Placeholders
) -> Iterator[tuple[Fact, int]]:
    provenance, inputs = Provenance(), Inputs()
    provenance.heard(transcript.request)
    unheard = [turn for turn in reversed(transcript.turns) if turn.role == "user"]
    places = {id(each): sum(other.step == each.step for other in path[:at]) for at, each in enumerate(path)}
    states: dict[str, list[tuple[str, str]]] = {}
    calls, left, done = Counter[str](), Counter(each.step for each in steps if not each.failed), set()
    for each in steps:
        while unheard and unheard[-1].calls_before <= each.index:
            provenance.heard(unheard.pop().text)
        if id(each) in places:
            yield from ((fact, each.index) for fact in typed_facts(each, places[id(each)], inputs, provenance, hidden))
        calls[each.step] += 1
        left[each.step] -= not each.failed
        is_wanted = (
            left[each.step] < _FORMS_PER_STEP if each.command or each.statement else calls[each.step] <= _CALLS_PER_STEP
        )
        if each.failed or not is_wanted:
            continue
        step, given, result = each.step, _arguments(each, hidden), structured(each.call.result)
        found = list(_given_facts(step, given, provenance, hidden, is_first=step not in done))
        done.add(step)
        state = _states(_fields(result, hidden), hidden)
        # An argument that a look-up and a change share names the record that both are about.
        records = [(name, value) for name, value in given.items() if isinstance(value, str)]
        if each.acts:
            about = [value for at, (name, value) in enumerate(records) if at == 0 or name.lower().endswith("id")]
            before = [shown for value in about for shown in states.pop(value, [])]
            found += [LeftState(step, *shown) for shown in state if shown not in before]
            after = {(leaf.field, leaf.text) for leaf in leaves(result)} if before else set()
            found += [FoundState(step, *shown) for shown in before if shown[0] in dict(after) and shown not in after]
        elif state and records:
            states[records[0][1]] = state
        yield from ((fact, each.index) for fact in found)
        provenance.returned(step, result)


def _states(record: dict[str, Any], hidden: Placeholders) -> list[tuple[str, str]]:
    """Return the fields that give a record's state in ordinary words. A state with a capital may be a place."""
    named = [(key, value) for key, value in record.items() if isinstance(value, str) and not hidden.is_personal(value)]
    return [
        (key, value)
        for key, value in named
        if key.lower().endswith("status") or (key == "state" and value.islower())
        if is_a_keyword(re.sub("[()]", "", value))
    ]


def _given_facts(
    step: str, given: dict[str, Any], provenance: Provenance, hidden: Placeholders, *, is_first: bool
) -> Iterator[Fact]:
    """Yield facts about a call's arguments.

    Shared values come only from a step's first call, because later calls ask for the next page or vary the first.
    """
    for name, value in given.items():
        source = _source_of(value, provenance)
        field = "" if hidden.is_private(source.field) else source.field
        yield Passed(step, name, _TYPES.get(type(value), "string"))
        yield GotValue(step, name, source.kind, source.step, field)
        if is_choice(name, value) and not hidden.is_private(value):
            yield Chose(step, name, value)
        if is_first and family(step) == step and (shown := shared_value(name, value, source, hidden)):
            yield PassedValue(step, name, shown)


def _source_of(value: Any, provenance: Provenance) -> Source:
    """Return where an argument's value came from.

    A record that the agent put together has no single source, and an option may appear in any result by chance.
    """
    source = provenance.source_of(value)
    is_composed = isinstance(value, dict) or (isinstance(value, list) and any(isinstance(each, dict) for each in value))
    if is_composed or str(value).lower() in FILLER or (isinstance(value, int | float) and 0 <= value <= 1):
        return AGENT
    if source.kind == "result" and isinstance(value, str) and is_a_keyword(value) and value.islower():
        return USER if provenance.was_said(value) else AGENT
    return source


def _arguments(each: StepCall, hidden: Placeholders) -> dict[str, Any]:
    """Return a step's arguments. For a general tool, they are taken from its URL or from a nested object."""
    if each.command:
        return {}
    given = _fields(each.call.arguments, hidden)
    if not each.named_by:
        return given
    told = given.pop(each.named_by, "")
    if " /" in each.step:
        given = _fields(endpoint_arguments(told, split_step(each.step)[1]), hidden) | given
    for key in list(given):
        if key not in _HTTP_ARGUMENTS and (body := _fields(structured(given[key]), hidden)):
            del given[key]
            given |= body
    return {key: value for key, value in given.items() if key not in _HTTP_ARGUMENTS}


def _fields(record: Any, hidden: Placeholders) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {}
    named = [(key, value) for key, value in record.items() if is_field(key) and not hidden.is_private(key)]
    return {key: value for key, value in named[:30] if value is not None}
