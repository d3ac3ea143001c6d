"""Extracts the facts that one episode shows about its workflow."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, compress, pairwise
from typing import Any

from procedures_app.core.learning.facts import (
    Acted,
    Confirmed,
    GotValue,
    LookedAround,
    OnPath,
    OrderedABypass,
    Repeated,
    ReturnedNothing,
    Took,
    TookOneOf,
    TypedCommand,
    Varied,
    Withheld,
)
from procedures_app.core.learning.keys import Fact
from procedures_app.core.learning.observe.arguments import argument_facts
from procedures_app.core.learning.observe.bypasses import Bypasses
from procedures_app.core.learning.observe.files import file_facts
from procedures_app.core.learning.observe.path import path_through, worked
from procedures_app.core.learning.observe.recoveries import recovery_facts
from procedures_app.core.learning.observe.undoing import without_undone
from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.masking.values import is_field
from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.edits import own_scripts
from procedures_app.core.steps.effects import canonical_step, installs, is_check
from procedures_app.core.steps.names import REPEAT_SUFFIX
from procedures_app.core.transcripts.transcript import Transcript

_MOST_FACTS = 1_500
_NOTHING = re.compile(r"\W*|\(.*no output\)")
_YES = re.compile(r"\b(yes|yeah|yep|confirm(ed)?|proceed|go ahead|approved?|do it|sounds good|correct)\b", re.I)
_NO = re.compile(
    r"^\W*(no|nope|wait|stop|hold on)\b(?! (problem|worries))"
    r"|(\bnot|n['’]t|\bnever|\bcannot|\bbefore (i|we|you))\W+(\w+\W+){0,3}"
    r"(correct|confirm|proceed|go ahead|approve|do it)",
    re.IGNORECASE,
)


def facts_of(
    steps: list[StepCall], background: list[StepCall], transcript: Transcript, placeholders: Placeholders
) -> dict[Fact, int]:
    """Return each fact of an episode, with the index of the call that shows it."""
    facts: dict[Fact, int] = {}
    bypasses = Bypasses(transcript)
    shown = list(filter(bypasses.may_be_a_step, steps))
    quoted = set(map(id, filter(bypasses.may_be_quoted, shown)))
    unquoted = {(each.step, each.index) for each in steps if id(each) not in quoted}
    working = worked(shown)
    lasting = without_undone(working) or working
    undone = set(map(id, working)) - set(map(id, lasting))
    recoveries = recovery_facts([each for each in steps if id(each) not in undone], placeholders, unquoted)
    steps = shown
    scripts = set(map(id, own_scripts(steps)))
    path = path_through(lasting)
    for fact, index in chain(
        ((OnPath(at, each.step), each.index) for at, each in enumerate(path)),
        _step_facts([each for each in steps if id(each) not in scripts]),
        ((kind(each.step), each.index) for each in path if each.acts for kind in (Took, Acted)),
        ((kind(each.step), each.index) for each in background for kind in (Took, LookedAround)),
        ((Withheld(each.step), each.index) for each in path if (each.step, each.index) in unquoted),
        _empty_results(working),
        _confirmations(steps, transcript),
        recoveries,
        argument_facts(steps, path, transcript, placeholders),
        file_facts(lasting, placeholders),
    ):
        is_typed_bypass = isinstance(fact, TypedCommand | GotValue) and (fact.step, index) in unquoted
        if len(facts) < _MOST_FACTS and not is_typed_bypass and fact not in facts and bypasses.may_be_kept(fact.key):
            facts[fact] = index
    return facts | ({OrderedABypass(): steps[0].index} if steps and bypasses.has_order else {})


def _is_a_yes(answer: str) -> bool:
    first = _YES.search(answer[:300])
    return first is not None and not _NO.search(answer[: first.end()])


def _step_facts(steps: list[StepCall]) -> Iterator[tuple[Fact, int]]:
    # A change that was refused is no step of the workflow; nor is a look-up that never worked, unless it is a check.
    taken = [each for each in steps if not each.failed or is_check(each.step)]
    changes = [at for at, each in enumerate(taken) if each.acts]
    places: dict[str, int] = {}
    given: dict[str, list[Any]] = defaultdict(list)
    for at, each in enumerate(taken):
        step, earlier = each.step, given[each.step]
        same = each.call.arguments in earlier[:20] or is_check(step)
        if earlier and same and not each.acts and any(places[step] < change < at for change in changes[:50]):
            places[step + REPEAT_SUFFIX] = at
        else:
            places.setdefault(step, at)
            earlier.append(each.call.arguments)
    for step, at in places.items():
        index = taken[at].index
        yield Took(step), index
        yield TookOneOf(canonical_step(step)), index
        if taken[at].acts:
            yield Acted(step), index
        if len(calls := given.get(step, [])) > 1:
            yield Repeated(step), index
            if isinstance(calls[0], dict) and isinstance(calls[1], dict):
                varied = [
                    key for key in calls[0] | calls[1] if is_field(key) and calls[0].get(key) != calls[1].get(key)
                ]
                yield from ((Varied(step, key), index) for key in varied)


def _empty_results(steps: list[StepCall]) -> Iterator[tuple[Fact, int]]:
    in_call = Counter(each.index for each in steps)
    alone = [each for each in steps if in_call[each.index] == 1 and each.call.result is not None]
    alone = [each for each in alone if not installs(each.step)]
    is_empty = [bool(_NOTHING.fullmatch(str(each.call.result)[:100])) for each in alone]
    answered = {each.step for each, empty in zip(alone, is_empty, strict=True) if not empty}
    yield from ((ReturnedNothing(each.step), each.index) for each in compress(alone, is_empty) if each.step in answered)


def _confirmations(steps: list[StepCall], transcript: Transcript) -> Iterator[tuple[Fact, int]]:
    turns = transcript.turns
    answers = {
        answer.calls_before: _is_a_yes(answer.text)
        for question, answer in pairwise(turns)
        if (question.role, answer.role) == ("assistant", "user") and (question.calls_before or answer is not turns[1])
    }
    done, is_a_yes = min((turn.calls_before for turn in turns), default=0), False
    for each in steps:  # One yes covers the changes that follow it without a break.
        is_a_yes = each.acts and next(
            (answers[at] for at in range(each.index, done - 1, -1) if at in answers), is_a_yes
        )
        done = each.index + 1
        if is_a_yes:
            yield Confirmed(each.step), each.index
