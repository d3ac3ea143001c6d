"""Finds a run's errors and what fixed each, by comparing the call that failed with the one that worked."""

import re
from collections.abc import Container, Iterator
from itertools import compress, groupby, islice

from procedures_app.core.learning.facts import Fixed, MetError, MetExactError
from procedures_app.core.learning.keys import Fact
from procedures_app.core.learning.observe.errors import generalised_error, plain_error, quotable_error
from procedures_app.core.learning.observe.files import changed_lines
from procedures_app.core.masking.literals import command_form, literal
from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.masking.values import is_field
from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.edits import edit_of
from procedures_app.core.steps.effects import canonical_step, family, installs, is_check, is_open_ended
from procedures_app.core.steps.errors import error_of, suspects
from procedures_app.core.steps.forms import is_flag
from procedures_app.core.text.words import name_words

_LOOK_AHEAD = 12
_MOST = 20
_NOT_INSTALLED = re.compile(r"(?i)command not found|: not found|no module named|cannot find module|not installed")
_Remedy = tuple[str, str]  # The kind of fix, such as "added", and its object, such as a flag.


def recovery_facts(
    steps: list[StepCall], hidden: Placeholders, bypassing: Container[tuple[str, int]]
) -> Iterator[tuple[Fact, int]]:
    """`bypassing` has the name and call of each step that bypassed a check unasked. What it got past was not fixed."""
    by_call = [list(line) for _, line in groupby(steps, key=lambda each: each.index)]
    errors = list(map(error_of, by_call))
    for at, error in islice(compress(enumerate(errors), errors), _MOST):
        ahead = range(at + 1, min(at + 1 + _LOOK_AHEAD, len(by_call)))
        worked = [each for later in ahead if not errors[later] for each in by_call[later]]
        line = plain_error(error)
        if (each := _failed_command(by_call[at], line, worked)) is None:
            continue
        if any((tried.step, tried.index) in bypassing for tried in _until_retry(each, worked)):
            continue
        remedy = _remedy(each, line, worked, hidden)
        is_its_own_mistake = is_check(each.step) or is_open_ended(each.step)
        if remedy == ("retry", "") or (is_its_own_mistake and (not remedy or remedy[0] == "changed")):
            continue  # A failing test is the check doing its work.
        message = generalised_error(line, hidden, of_a_command=bool(each.command))
        yield MetError(each.step, message), each.index
        if each.command or each.statement:
            yield MetExactError(each.step, message, quotable_error(line, hidden)), each.index
        if remedy:
            yield Fixed(each.step, message, *remedy), each.index


def _failed_command(line: list[StepCall], error: str, worked: list[StepCall]) -> StepCall | None:
    """Return which of a call's commands failed, or None if that is not clear.

    Of several that the error may have come from, it is the one that was retried with a new flag.
    """
    possible = suspects(line)
    if len(possible) == 1:
        return possible[0]
    retyped = [e for e in possible if (again := _retry_of(e, worked)) and _difference(e, again)[0] == "added"]
    installing = [each for each in possible if installs(each.step) and "managed" in error]
    return next(iter(installing or retyped[: len(retyped) == 1]), None)


def _retry_of(failure: StepCall, worked: list[StepCall]) -> StepCall | None:
    return next((each for each in worked if family(each.step) == family(failure.step)), None)


def _until_retry(failure: StepCall, worked: list[StepCall]) -> list[StepCall]:
    """Return the steps that worked after a failure, up to and including its retry if there is one."""
    again = _retry_of(failure, worked)
    return worked[: next((at + 1 for at, each in enumerate(worked) if each is again), None)]


def _remedy(failure: StepCall, error: str, worked: list[StepCall], hidden: Placeholders) -> _Remedy | None:
    again = _retry_of(failure, worked)
    between = _until_retry(failure, worked)[:-1] if again else worked
    if _NOT_INSTALLED.search(error) and (installing := [each for each in between if installs(each.step)]):
        return "installed", _installed(installing[-1], hidden)
    if again is None:
        thing = name_words(failure.step)[-1:]
        alike = [
            each
            for each in between
            if each.acts == failure.acts and not each.command and name_words(each.step)[-1:] == thing
        ]
        ways = [each for each in between if canonical_step(each.step) == canonical_step(failure.step)]
        return next((("instead", each.step) for each in ways or alike), None)
    is_same = (
        again.command.words == failure.command.words
        if again.command and failure.command
        else again.call.arguments == failure.call.arguments
    )
    if not is_same and (family(again.step) == again.step or again.command):
        return _difference(failure, again)
    helped = [each for each in between if each.acts] or between
    if not helped:
        return ("retry", "") if is_same else ("changed", "")
    if (edit := edit_of(helped[-1])) and edit.path:
        return "edited", " → ".join([literal(edit.path[:200], hidden), *(changed_lines(edit, hidden) or ())])
    if command := helped[-1].command:
        return "ran", " ".join(command_form(command.name, command.words, hidden))
    return "first", helped[-1].step


def _installed(each: StepCall, hidden: Placeholders) -> str:
    assert each.command is not None
    words = command_form(each.command.name, each.command.words, hidden)
    return " ".join(word for word in words if word not in ("-q", "-qq", "--quiet"))


def _difference(failure: StepCall, success: StepCall) -> _Remedy:
    if failure.command and success.command:
        before, after = (
            {word.partition("=")[0]: None for word in each.command.words if is_flag(word) and len(word) < 40}
            for each in (failure, success)
            if each.command
        )
        added, dropped = [flag for flag in after if flag not in before], [flag for flag in before if flag not in after]
        if is_open_ended(failure.step) or len(added) + len(dropped) > 3:
            return "changed", ""
        return ("added", ",".join(added)) if added else ("dropped", ",".join(dropped)) if dropped else ("changed", "")
    old, new = failure.call.arguments, success.call.arguments
    if not isinstance(old, dict) or not isinstance(new, dict):
        return "changed", ""
    changed = sorted(key for key in {*old, *new} if is_field(key) and old.get(key) != new.get(key))
    how = "added" if not set(changed) & set(old) else "dropped" if not set(changed) & set(new) else "changed"
    return how if changed else "changed", ",".join(changed[:4])
