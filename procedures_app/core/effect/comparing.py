"""Compares the runs from before a line was published with those that have loaded it, and says what that bears out."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import BaseModel

from procedures_app.core.effect.lines import Hit, Kind, Line
from procedures_app.core.learning.lessons.types import Detour
from procedures_app.core.outcomes.rates import ENOUGH_RUNS, Rate, wilson_interval

DAYS = 30
MOST_BEFORE, MOST_LOADED = 1_000, 5_000
# A run can load a line that was published while it ran. One that began earlier than this was mostly over by then.
_RUNNING_FOR = timedelta(hours=1)
_FEWEST_UNHEEDED = 5
_OFTEN = 0.3  # A share of runs, for a line with too few runs before it to compare with.

Verdict = Literal[
    "not_counted", "unseen", "too_few_runs", "fell", "fell_anyway", "other_projects", "unheeded", "no_clear_change"
]


class PublishedLine(NamedTuple):
    line: Line
    first_at: datetime
    versions: Collection[int]  # The numbers of those that have it.
    earlier_wordings: Collection[int]  # The numbers of other versions with a line on the same error.


class CheckedRun(NamedTuple):
    pk: int
    started_at: datetime
    day: date
    project: int | None
    loaded: frozenset[int]  # Version numbers.
    checked_with: int  # The number of the version whose lines were looked for in it.
    hits: dict[str, Hit]


class Count(BaseModel):
    runs: int = 0
    hit: int = 0

    @property
    def share(self) -> float:
        return self.hit / self.runs if self.runs else 0.0


class LineCounts(BaseModel):
    kind: Kind = "fix"
    before: Count = Count()
    after: Count = Count()
    verdict: Verdict = "not_counted"
    expected: float = 0  # The share of the runs since that would have hit it, at the lowest earlier rate.
    detour: Detour | None = None  # The mean of the runs that hit it before, or else of those since.
    errors: list[str] = []  # Its commonest errors, each with its project. Lines that share one are added up once.
    days: dict[date, tuple[int, int]] = {}  # The latest days' runs since, and their hits.


def sides(published: PublishedLine, runs: Sequence[CheckedRun]) -> tuple[list[CheckedRun], ...]:
    """Split runs, oldest first, into those before a line, those that loaded it, and later ones that did not."""
    before, after, without = (list[CheckedRun]() for _ in range(3))
    for run in runs:
        if run.checked_with not in published.versions:
            continue  # Its contents were gone before the line was written.
        if not run.loaded.isdisjoint(published.versions) and run.started_at > published.first_at - _RUNNING_FOR:
            after.append(run)
        elif run.loaded.isdisjoint(published.earlier_wordings):
            (before if run.started_at < published.first_at else without).append(run)
    return before[-MOST_BEFORE:], after, without


def compare(
    line: Line, before: list[CheckedRun], after: list[CheckedRun], without: list[CheckedRun], *, today: date
) -> LineCounts:
    def count(runs: Sequence[CheckedRun]) -> Count:
        return Count(runs=len(runs), hit=sum(line.key in run.hits for run in runs))

    then, now, half = count(before), count(after), len(before) // 2
    # The project may have mended the cause, shortly before the line was published or since.
    falls = [(count(before[half:]), count(before[:half])), (count(without), then)]
    lower = [later for later, earlier in falls if _is_clearly_lower(later, earlier)]
    # Runs of a project that never had the failure cannot have been spared it.
    projects = Counter(run.project for run in after)
    alike = sum(runs * count([e for e in before if e.project == project]).share for project, runs in projects.items())
    alike /= max(now.runs, 1)
    verdict = _verdict(then, now)
    if verdict == "fell" and not all(_is_clearly_lower(now, each) for each in lower):
        verdict = "fell_anyway"
    elif verdict == "fell" and not _is_clearly_lower(now, Count(runs=then.runs, hit=round(alike * then.runs))):
        verdict = "other_projects"
    hit = [run for run in before if line.key in run.hits] or [run for run in after if line.key in run.hits]
    errors = Counter(f"{run.project}/{run.hits[line.key].error}" for run in hit)
    latest = [run for run in after if (today - run.day).days < DAYS]
    hit_on = Counter(run.day for run in latest if line.key in run.hits)
    return LineCounts(
        kind=line.kind,
        before=then,
        after=now,
        verdict=verdict,
        expected=min(then.share, alike, *(each.share for each in lower)),
        detour=_mean([run.hits[line.key] for run in hit]) if hit and line.kind != "rule" else None,
        errors=[error for error, _ in errors.most_common(5)],
        days={day: (runs, hit_on[day]) for day, runs in Counter(run.day for run in latest).items()},
    )


def _verdict(before: Count, after: Count) -> Verdict:
    if before.runs + after.runs and not before.hit + after.hit:
        return "unseen"
    if after.runs < ENOUGH_RUNS:
        return "too_few_runs"
    if _is_clearly_lower(after, before):
        return "fell"
    if after.hit >= _FEWEST_UNHEEDED and after.share >= (_OFTEN if before.runs < ENOUGH_RUNS else before.share / 2):
        return "unheeded"
    return "too_few_runs" if before.runs < ENOUGH_RUNS else "no_clear_change"


def _is_clearly_lower(one: Count, other: Count) -> bool:
    """Whether both have enough runs, and their 95% intervals do not overlap."""
    if min(one.runs, other.runs) < ENOUGH_RUNS:
        return False
    return wilson_interval(Rate(one.hit, one.runs))[1] < wilson_interval(Rate(other.hit, other.runs))[0]


def _mean(hits: list[Hit]) -> Detour:
    seconds = [each.seconds for each in hits if each.seconds is not None]
    tokens = [each.tokens for each in hits if each.tokens is not None]
    return Detour(
        calls=round(fmean(each.calls for each in hits), 2),
        seconds=round(fmean(seconds), 1) if seconds else None,
        tokens=round(fmean(tokens)) if tokens else None,
    )
