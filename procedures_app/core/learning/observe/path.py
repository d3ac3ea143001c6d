"""An episode's path: the steps that worked and lasted, in the order taken, without repeats."""

import re
from collections.abc import Hashable
from itertools import groupby

from procedures_app.core.steps.calls import StepCall, file_of
from procedures_app.core.steps.edits import edit_of, own_scripts
from procedures_app.core.steps.effects import family, is_check, is_exploration, is_open_ended
from procedures_app.core.steps.error_lines import reports_a_failure
from procedures_app.core.steps.errors import error_of, suspects

_MOST_READ = 300
_LONGEST = 60


def worked(steps: list[StepCall]) -> list[StepCall]:
    """Return the latest steps that worked. In a chain that failed, those are the changes before the fault."""
    found = []
    for _, of_call in groupby(steps[-_MOST_READ:], key=lambda each: each.index):
        chain = list(of_call)
        if any(each.failed for each in chain) or error_of(chain):
            at_fault = suspects(chain)[:1] or chain[:1]
            found += [each for each in chain[: chain.index(at_fault[0])] if each.acts]
        else:
            found += [each for each in chain if not _printed_a_failure(each) and not _only_prints(each)]
    return found


def path_through(steps: list[StepCall]) -> list[StepCall]:
    """Leave out the steps that only repeat another, and those that write or remove a script which the run made."""
    steps = _without_repeated_reads(_without_scripts(steps))
    keys = {at: _key(each) for at, each in enumerate(steps) if _is_work(each)}
    edits = {at for at, each in enumerate(steps) if edit_of(each)}
    kept: list[int] = []
    for at, each in enumerate(steps):
        # A change or a check that is made again, with no other change in between, counts where it was made last.
        for earlier in reversed(kept) if at in keys else ():
            if keys.get(earlier) == keys[at]:
                kept.remove(earlier)
                break
            if steps[earlier].acts and not (earlier in edits and (at in edits or is_check(each.step))):
                break
        kept.append(at)
        work = [other for other in kept if other in keys][-_LONGEST:]
        done = [keys[other] for other in work]
        # So does a round of several, such as edit, commit and push.
        if size := next((n for n in range(2, len(done) // 2 + 1) if done[-n:] == done[-2 * n : -n]), 0):
            kept = [other for other in kept if other not in work[-2 * size : -size]]
    return [steps[at] for at in kept[-_LONGEST:]]


def _printed_a_failure(each: StepCall) -> bool:
    """After a pipe, only the output shows that a check or a script failed."""
    output = each.call.result if each.command and isinstance(each.call.result, str) else ""
    crashed = is_open_ended(each.step) and not edit_of(each) and "Traceback (most recent call last)" in output
    return crashed or (is_check(each.step) and reports_a_failure(output))


def _only_prints(each: StepCall) -> bool:
    """Whether a step is a script of one line that only shows something, such as a library's version."""
    code = each.command.words[-1] if each.command and each.command.words[-2:-1] in (("-c",), ("-e",)) else ""
    return is_open_ended(each.step) and bool(re.fullmatch(r"((import|from) [^;\n]+; *)+print\([^;\n]*", code))


def _without_scripts(steps: list[StepCall]) -> list[StepCall]:
    """A file that the run wrote is its own script if it ran the file, and not if it only tested it."""
    ran = {name for each in steps if is_open_ended(each.step) and not edit_of(each) for name in _names_in(each)}
    written = {edit.path.rpartition("/")[2] for each in steps if (edit := edit_of(each)) and not edit.old}
    scripts = {id(each) for each in own_scripts(steps) if file_of(each).rpartition("/")[2] in ran}
    tidying = {id(e) for e in steps if e.step.endswith(": rm") and _names_in(e) & ran and _names_in(e) <= written}
    return [each for each in steps if id(each) not in scripts and id(each) not in tidying]


def _names_in(each: StepCall) -> set[str]:
    return {word.rpartition("/")[2] for word in each.command.words[1:] if word[:1] != "-"} if each.command else set()


def _is_work(each: StepCall) -> bool:
    return each.acts or is_check(each.step)


def _key(each: StepCall) -> Hashable:
    if edit := edit_of(each):
        return family(each.step), edit.path
    is_typed = each.command and not is_open_ended(each.step) and not is_check(each.step)
    return each.step, each.command.words if each.command and is_typed else each.statement


def _without_repeated_reads(steps: list[StepCall]) -> list[StepCall]:
    """Keep a look-up where it was first made, and again if it shows the effect of the last change."""
    last_change = max((at for at, each in enumerate(steps) if each.acts), default=len(steps))
    first: dict[Hashable, StepCall] = {}
    kept, repeated = [], set()
    for at, each in enumerate(steps):
        key = family(each.step) if is_exploration(each.step) else _key(each)
        earlier = first.setdefault(key, each)
        is_again = at > last_change and earlier.index <= steps[last_change].index and key not in repeated
        if _is_work(each) or earlier is each:
            kept.append(each)
        elif is_again and earlier.call.arguments == each.call.arguments:
            kept.append(each)
            repeated.add(key)
    return kept
