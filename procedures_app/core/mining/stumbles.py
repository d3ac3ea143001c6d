"""A run's errors, and what then worked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from procedures_app.core.mining.commands import shell_flags
from procedures_app.core.mining.effects import family
from procedures_app.core.mining.placeholders import Placeholders
from procedures_app.core.mining.steps import shell_line, split_step
from procedures_app.core.mining.tally import fact
from procedures_app.core.mining.values import is_field
from procedures_app.core.mining.words import name_words
from procedures_app.core.runs.transcript import ToolCall

_LOOK_AHEAD = 8
_MOST = 20
# These pass by themselves, and must not become lasting rules.
_PASSING = re.compile(
    r"time[d ]*out|rate.?limit|too many requests|temporar|try again|service unavailable|overloaded|bad gateway"
    r"|connection (reset|aborted)|internal server error|(http|status|error|code)\W*(429|50[0234])\b|interrupted"
    r"|user doesn't want",
    re.IGNORECASE,
)
# A failing test or linter is the check doing its work.
CHECKS = re.compile(r"test|lint|check|mypy|tsc|jest|rspec|tox|vet|build|clippy")


class Visit(NamedTuple):
    """One step of a run."""

    step: str
    index: int  # type: ignore[assignment]
    call: ToolCall
    acts: bool

    @property
    def failed(self) -> bool:
        return self.call.error is not None


def stumbles(visits: list[Visit], placeholders: Placeholders) -> Iterator[tuple[str, int]]:
    failures = [(at, visit) for at, visit in enumerate(visits) if visit.failed]
    for at, visit in failures[:_MOST]:
        error = visit.call.error or ""
        # Which command of a line failed is unknown.
        shared = sum(other.index == visit.index for other in visits[max(at - 1, 0) : at + 2]) > 1
        if shared or _PASSING.search(error[:2_000]):
            continue
        remedy = _remedy(visit, visits[at + 1 : at + 1 + _LOOK_AHEAD])
        if remedy == ("retry", ""):
            continue
        if CHECKS.search(split_step(visit.step)[1]) and (not remedy or remedy[0] == "changed" or _edits(remedy)):
            continue
        message = _message(error, placeholders)
        yield fact("error", visit.step, message), visit.index
        if remedy:
            yield fact("fixed", visit.step, message, *remedy), visit.index


def _edits(remedy: tuple[str, str]) -> bool:
    return family(remedy[1]) != remedy[1]


def _remedy(failure: Visit, later: list[Visit]) -> tuple[str, str] | None:
    worked = [visit for visit in later if not visit.failed]
    again = next((visit for visit in worked if family(visit.step) == family(failure.step)), None)
    between = [visit for visit in worked if not again or visit.index < again.index]
    if again and again.call.arguments == failure.call.arguments:
        helped = [visit for visit in between if visit.acts] or between
        return ("first", helped[-1].step) if helped else ("retry", "")
    if again and family(again.step) != again.step:  # Two edits never have the same arguments.
        return ("first", between[-1].step) if between else ("changed", "")
    if again:
        return _difference(failure, again)
    words = set(name_words(failure.step))
    for visit in between:
        if visit.acts == failure.acts and len(words.intersection(name_words(visit.step))) >= 2:
            return "instead", visit.step
    return None


def _difference(failure: Visit, success: Visit) -> tuple[str, str]:
    command = split_step(failure.step)[1]
    if (line := shell_line(success.call)) is not None:
        had = shell_flags(shell_line(failure.call) or "", command)
        added = [flag for flag in shell_flags(line, command) if flag not in had]
        return ("added", ",".join(added)) if added else ("changed", "")
    before, after = failure.call.arguments, success.call.arguments
    if not isinstance(before, dict) or not isinstance(after, dict):
        return "changed", ""
    changed = sorted(key for key in {*before, *after} if is_field(key) and before.get(key) != after.get(key))
    return "added" if changed and not set(changed) & set(before) else "changed", ",".join(changed[:4])


def _message(error: str, placeholders: Placeholders) -> str:
    lines = [line.strip() for line in error[:4_000].splitlines() if not re.match(r"\s*$|exit code", line, re.I)]
    line = (lines[-1] if lines[0].startswith("Traceback") else lines[0]) if lines else ""
    line = re.sub(r"(?i)^(<\w+>)?(\w*(error|exception)|fatal):\s*|</\w+>$", "", line)
    status = re.match(r"(?i)(?:(?:http|status) )?[45]\d\d\b:? ", line)  # A number, but nobody's own.
    code, line = (status[0], line[status.end() :]) if status else ("", line)
    # Errors quote the value that they refuse.
    line = placeholders.generalise(re.sub(r"(?<!\w)(['\"`])[^'\"`]+\1(?!\w)(?!:)", "<value>", line)).rstrip(".")
    line = re.sub(r"<\w+>", "<value>", line).replace('"', "'")
    return code + line[:1].lower() + (line[1:] if len(line) <= 160 else line[1:160].rpartition(" ")[0] + "…")
