"""Routines: a sequence of steps that recurs inside different workflows, such as test, lint, commit and push."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from procedures_app.core.learning.facts import (
    Acted,
    Chose,
    Confirmed,
    Fixed,
    GotValue,
    LeftState,
    MetError,
    MetExactError,
    OnPath,
    Passed,
    PassedValue,
    Ran,
    RanIn,
    Took,
    TookOneOf,
    TypedCommand,
    WasARoutine,
    fact_in,
)
from procedures_app.core.steps.effects import acts, canonical_step, family, is_check, is_exploration, prepares
from procedures_app.core.steps.names import is_command, protocol_verb, split_step

_LEAST_RUNS = 3
_LEAST_STEPS = 3
_USUAL = 0.4  # A step is part of a routine if this share of runs take it near the routine's change.
_LEAST_SHARE_OF_STEPS = 0.5
_BEFORE, _AFTER = 12, 4
_MOST_TRIED = 30
_ABOUT_A_STEP = (
    Acted,
    Confirmed,
    RanIn,
    Passed,
    PassedValue,
    Chose,
    GotValue,
    LeftState,
    MetError,
    MetExactError,
    Fixed,
)


class Taken(NamedTuple):
    """One step of a run."""

    step: str
    call: int
    workflow: Hashable  # The workflow of the episode that the step is in.


class Routine(NamedTuple):
    change: str  # The step that the routine leads up to.
    steps: tuple[str, ...]


def may_hold_a_routine(steps: Sequence[str]) -> bool:
    distinct = set(steps)
    return sum(is_check(step) or acts(step) for step in distinct) >= 2 and any(map(_can_end_a_routine, distinct))


def find_routines(runs: Sequence[Sequence[Taken]], known: Sequence[Routine] = ()) -> list[Routine]:
    """Return the routines in these runs that are not already in `known`, commonest first."""
    changes = Counter(step for run in runs for step in {each.step for each in run} if _can_end_a_routine(step))
    found: list[Routine] = []
    for change, count in sorted(changes.items(), key=lambda item: (-item[1], item[0]))[:_MOST_TRIED]:
        if count >= _LEAST_RUNS and not any(change in each.steps for each in [*known, *found]):
            having = [run for run in runs if any(each.step == change for each in run)]
            routine = _routine_around(change, having)
            shares_most = any(2 * len({*routine.steps} & {*o.steps}) > len(routine.steps) for o in [*known, *found])
            if not shares_most and _is_inside_workflows(routine, having):
                found.append(routine)
    return found


def occurrence(routine: Routine, run: Sequence[Taken]) -> list[Taken]:
    """Return the steps of a run's most complete pass through a routine; empty if no pass has half of its steps."""
    passes = [[each for each in near if each.step in routine.steps] for near in _steps_near(routine.change, run)]
    fullest = max(passes, key=len, default=[])
    return fullest if len(fullest) >= max(_LEAST_STEPS, _LEAST_SHARE_OF_STEPS * len(routine.steps)) else []


def routine_facts(taken: Sequence[Taken], episode_facts: Sequence[Mapping[str, int]]) -> dict[str, int]:
    """Return the facts of one pass through a routine: its order, and what its episodes show about its steps."""
    steps = {each.step: each.call for each in taken}
    typed: dict[str, list[tuple[int, str, int]]] = {}
    facts = dict.fromkeys([Ran().key, WasARoutine().key], taken[0].call)
    for each in taken:
        facts |= {Took(each.step).key: each.call, TookOneOf(canonical_step(each.step)).key: each.call}
    facts |= {OnPath(at, each.step).key: each.call for at, each in enumerate(taken)}
    for shown in episode_facts:
        for key, call in shown.items():
            fact = fact_in(key)
            if isinstance(fact, _ABOUT_A_STEP) and fact.step in steps:
                facts.setdefault(key, call)
            elif isinstance(fact, TypedCommand) and fact.step in steps:
                as_the_first = TypedCommand(fact.step, fact.text, place=0)
                typed.setdefault(fact.step, []).append((abs(call - steps[fact.step]), as_the_first.key, call))
    return facts | {key: call for _, key, call in map(min, typed.values())}


def _can_end_a_routine(step: str) -> bool:
    """Whether a step is a change whose name says what it does. `python`, `rm` or an edit could be anything."""
    is_open_ended = family(step) != step or (is_command(step) and split_step(step)[1].isalnum())
    return acts(step) and not is_open_ended and not prepares(step) and (not protocol_verb(step) or "/" in step)


def _steps_near(change: str, run: Sequence[Taken]) -> list[list[Taken]]:
    """Return the distinct steps near each place where the run made the change.

    Edits belong to the workflow, and are left out.
    """
    steps = [each for each in run if family(each.step) == each.step and not is_exploration(each.step)]
    places = [at for at, each in enumerate(steps) if each.step == change]
    found = []
    for previous, at in zip([-1, *places], places, strict=False):
        before = {each.step: place for place, each in enumerate(steps[: at + 1]) if place > max(previous, at - _BEFORE)}
        after = {steps[place].step: place for place in reversed(range(at + 1, min(at + 1 + _AFTER, len(steps))))}
        # A check after the change belongs to the next workflow.
        later = {step: place for step, place in after.items() if not is_check(step)}
        found.append([steps[place] for place in sorted((later | before).values())])
    return found


def _routine_around(change: str, runs: Sequence[Sequence[Taken]]) -> Routine:
    counts: Counter[str] = Counter()
    offsets: dict[str, list[int]] = defaultdict(list)
    for run in runs:
        passes = [[each.step for each in near] for near in _steps_near(change, run)]
        counts.update({step for near in passes for step in near})
        for near in passes:
            for place, step in enumerate(near):
                offsets[step].append(place - near.index(change))
    usual = [step for step, count in counts.items() if count >= max(_LEAST_RUNS, _USUAL * len(runs))]
    return Routine(change, tuple(sorted(usual, key=lambda step: (median(offsets[step]), step))))


def _is_inside_workflows(routine: Routine, runs: Sequence[Sequence[Taken]]) -> bool:
    """Whether a routine occurs inside several workflows. One that is a whole workflow has that workflow's draft."""
    if sum(is_check(step) or acts(step) for step in routine.steps) < 2:
        return False
    inside: Counter[Hashable] = Counter()
    whole = 0
    for run in runs:
        if taken := occurrence(routine, run):
            if any(acts(each.step) and each.step not in routine.steps for each in run):
                inside[taken[0].workflow] += 1
            else:
                whole += 1
    return inside.total() >= max(_LEAST_RUNS, 2 * whole) and 3 * max(inside.values()) <= 2 * inside.total()
