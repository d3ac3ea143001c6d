"""Finds what a run did differently between a failure and getting past it.

One run only shows what came between. Which of those things is the cure is decided over many runs, in `fixes`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from procedures_app.core.learning.lessons.attempts import Attempt
from procedures_app.core.learning.lessons.types import CureKind
from procedures_app.core.steps.checks import EVERYTHING
from procedures_app.core.text.bypasses import bypass_in

_FURTHEST = 60  # How many attempts after a failure are searched.
_NEXT = 2  # A command with no known job stands in for another only if it is among the next few.
_MOST_STEPS = _MOST_STAND_INS = 3
# Steps that put the work in order, and say nothing about the project.
_NEVER_A_CURE = ("git add", "git stash", "git commit", "git checkout", "git restore", "git reset", "mkdir", "touch")
_UNMATCHED_PATTERN = re.compile(r"no matches found: (?:--[\w-]+=)?(.+)")  # zsh refuses to run the command.


class Difference(NamedTuple):
    kind: CureKind
    attempt: Attempt  # For a variable, a flag or a folder, its words are only that.
    is_sole: bool = False


def differences(failed: Attempt, later: Sequence[Attempt]) -> list[Difference]:
    """Return what may have cured a failure: what differed at the first retry, and what was used in its place."""
    assert failed.error
    if unmatched := _UNMATCHED_PATTERN.search(failed.error.text):
        quoted = re.compile(f"['\"]{re.escape(unmatched[1])}['\"]")
        return [_only(each, "quotes", "quotes") for each in later[:_FURTHEST] if quoted.search(each.script)][:1]
    at_retry: list[Difference] = []
    instead: dict[str, list[Difference]] = {}
    between: list[Attempt] = []
    for attempt in later[:_FURTHEST]:
        if attempt.edits and not failed.error.cause:
            break  # It may be an error in the code under work.
        if attempt.error and attempt.error.key == failed.error.key:
            between = []  # What came before did not cure it.
        elif attempt.error and attempt.error.cause and attempt.words != failed.words:
            continue  # Another way that the set-up does not allow.
        elif attempt.name == failed.name and not at_retry and _got_past(failed, attempt):
            at_retry = [*([] if bypass_in(attempt.script) else _steps(between)), *_changes(failed, attempt)]
            if attempt.operands == failed.operands:
                is_sole = len(at_retry) == 1 and not any(each.edits for each in between)
                return [each._replace(is_sole=is_sole) for each in at_retry]
        elif len(instead) < _MOST_STAND_INS and _stands_in(failed, attempt, between):
            instead.setdefault(attempt.name, [*([] if instead else _steps(between)), Difference("command", attempt)])
            between.append(attempt)  # It may yet prove to be a step before a retry.
        elif not attempt.explores:
            between.append(attempt)
    return at_retry + [each for found in instead.values() for each in found]


def _got_past(failed: Attempt, attempt: Attempt) -> bool:
    """Whether an attempt got further. After an error of set-up, tests that ran and failed did."""
    assert failed.error
    return not attempt.failed or bool(failed.error.cause and attempt.error and attempt.error.key != failed.error.key)


def _stands_in(failed: Attempt, attempt: Attempt, between: list[Attempt]) -> bool:
    """Whether another command did the failed one's job."""
    if attempt.name == failed.name or attempt.is_own_script or attempt.edits or failed.is_own_script:
        return False
    if attempt.failed and not (
        attempt.job and attempt.error and not attempt.error.cause and _got_past(failed, attempt)
    ):
        return False
    if failed.job:
        return attempt.job in (failed.job, EVERYTHING) and bool(failed.error and failed.error.cause)
    is_alike = attempt.acts == failed.acts and attempt.explores == failed.explores
    shared = {*attempt.name.split(), *attempt.operands} & {*failed.name.split(), *failed.operands}
    return is_alike and len(between) < _NEXT and bool(shared)


def _steps(between: list[Attempt]) -> list[Difference]:
    done = [each for each in between if (each.acts or each.job in ("build", "format")) and not each.failed]
    exports = [each for each in done if each.words[0] == "export"]
    steps = {
        each.words: Difference("step", each)
        for each in done
        if not (each.edits or each.is_own_script or each.name.startswith(("export ", *_NEVER_A_CURE)))
    }
    variables = [_only(exports[0], "variable", *dict.fromkeys(each.words[1] for each in exports))] if exports else []
    return [*variables, *steps.values()][:_MOST_STEPS]


def _changes(failed: Attempt, retry: Attempt) -> Iterator[Difference]:
    if variables := [each for each in retry.variables if each not in failed.variables]:
        yield _only(retry, "variable", *variables)
    if retry.words[0] != failed.words[0] and retry.words[1:] == failed.words[1:]:
        yield _only(retry, "command", retry.words[0])
    elif retry.words[: retry.head] != failed.words[: failed.head]:
        yield Difference("command", retry)
    for flag in retry.options:
        if flag not in failed.options and not failed.is_own_script:
            after = retry.words[retry.words.index(flag) + 1 :][:1] if flag in retry.words else ()
            yield _only(retry, "flag", flag, *(word for word in after if word not in (*failed.words, *retry.options)))
    if retry.folder != failed.folder and not re.match(r"$|[/~$.\\]|[A-Za-z]:", retry.folder):
        yield _only(retry, "folder", retry.folder)


def _only(attempt: Attempt, kind: CureKind, *words: str) -> Difference:
    return Difference(kind, attempt._replace(name=words[0], words=words, head=len(words), variables=()))
