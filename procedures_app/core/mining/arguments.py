"""The facts in a run's arguments and results."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from procedures_app.core.mining.commands import endpoint_arguments, shell_flags
from procedures_app.core.mining.placeholders import Placeholders
from procedures_app.core.mining.provenance import Provenance
from procedures_app.core.mining.steps import shell_line, split_step
from procedures_app.core.mining.stumbles import Visit
from procedures_app.core.mining.tally import fact
from procedures_app.core.mining.values import is_choice, is_field, structured
from procedures_app.core.runs.transcript import Transcript

_CALLS_A_STEP = 25
_TYPES = {bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}
# What a general tool was told to do is already the step's name.
_PLUMBING = ("method", "http_method", "headers", "command", "action", "operation", "sql")
_ADDRESSES = ("url", "endpoint", "path", "uri")
_BODIES = ("body", "json", "data", "params", "fields")


def argument_facts(visits: list[Visit], transcript: Transcript, hidden: Placeholders) -> Iterator[tuple[str, int]]:
    provenance = Provenance()
    provenance.heard(transcript.request)
    unheard = [turn for turn in reversed(transcript.turns) if turn.role == "user"]
    states: dict[tuple[str, str], list[tuple[str, str, str]]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for visit in visits:
        while unheard and unheard[-1].calls_before <= visit.index:
            provenance.heard(unheard.pop().text)
        seen[visit.step] += 1
        if visit.failed or seen[visit.step] > _CALLS_A_STEP:
            continue
        step, given, result = visit.step, _arguments(visit, hidden), structured(visit.call.result)
        found = [fact("flag", step, flag) for flag in shell_flags(shell_line(visit.call) or "", split_step(step)[1])]
        for name, value in given.items():
            source = provenance.source_of(value)
            field = "" if hidden.is_private(source.field) else source.field
            found.append(fact("argument", step, name, _TYPES.get(type(value), "string")))
            found.append(fact("source", step, name, source.kind, source.step, field))
            if is_choice(name, value) and not hidden.is_private(value):
                found.append(fact("choice", step, name, value))
        record = _fields(result, hidden)
        state = [(key, value) for key, value in record.items() if _is_state(key, value, hidden)]
        found += [fact("returns", step, key) for key in list(record)[:20] if visit.acts or visit is visits[-1]]
        found += [fact("state", step, key, value) for key, value in state]
        # The first argument that a look-up and a change share names the record that both are about.
        for subject in [(name, value) for name, value in given.items() if isinstance(value, str)][:1]:
            if visit.acts:
                found.append(fact("subject", step, subject[0]))
                found += [fact("needs", step, *shown) for shown in states.pop(subject, [])]
            elif state:
                states[subject] = [(step, key, value) for key, value in state]
        yield from ((key, visit.index) for key in found)
        provenance.returned(step, result)


def _arguments(visit: Visit, hidden: Placeholders) -> dict[str, Any]:
    if shell_line(visit.call) is not None:
        return {}
    given = _fields(visit.call.arguments, hidden)
    if not split_step(visit.step)[1]:
        return given
    url = next((given[key] for key in _ADDRESSES if isinstance(given.get(key), str)), None)
    if url and " /" in visit.step:
        given = {key: value for key, value in given.items() if key not in _ADDRESSES}
        given = _fields(endpoint_arguments(url, split_step(visit.step)[1]), hidden) | given
    for key in _BODIES:
        if body := _fields(structured(given.get(key)), hidden):
            del given[key]
            given |= body
    return {key: value for key, value in given.items() if key not in _PLUMBING}


def _fields(record: Any, hidden: Placeholders) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {}
    named = [(key, value) for key, value in record.items() if is_field(key) and not hidden.is_private(key)]
    return {key: value for key, value in named[:30] if value is not None}


def _is_state(key: str, value: Any, hidden: Placeholders) -> bool:
    if not isinstance(value, str) or not re.search(r"(?i)status$|^state$", key) or hidden.is_private(value):
        return False
    # A capitalised `state` is more likely part of an address.
    return bool(re.fullmatch(r"[a-z][a-z_ ()-]{1,30}", value if key == "state" else value.lower()))
