"""Finds the team's costliest failures of the last 30 days that no published line speaks of."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import islice
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel

from procedures_app.core.effect.comparing import DAYS
from procedures_app.core.effect.lines import lines_of
from procedures_app.core.learning.lessons import LESSONS_VERSION
from procedures_app.core.learning.lessons.fixes import FEWEST_RUNS
from procedures_app.core.learning.lessons.named_failures import speaks_of
from procedures_app.core.learning.lessons.types import Detour, Failure
from procedures_app.learning.guides.places import Place
from procedures_app.models import Procedure, Run, RunLessons, UncoveredFailures

_MOST_RUNS = 2_000
_MOST_STORED = 10
_EXAMPLES = 5


class StoredFailure(BaseModel):
    examples: list[tuple[int, int]]  # A run's key and a call's index, the latest first. Its words are read from there.
    days: dict[date, tuple[int, Detour]]  # The runs that hit it, and what that cost.


class _Seen(NamedTuple):
    run: int
    day: date
    failure: Failure


def find_uncovered(team_id: int) -> None:
    groups: dict[tuple[Place, str, str], list[_Seen]] = defaultdict(list)
    for place, each in _latest_failures(team_id):
        # What is wrong with the set-up is the same failure from any command.
        groups[place, each.failure.key, "" if each.failure.cause else each.failure.form.name].append(each)
    costliest = sorted(groups.items(), key=lambda group: -sum(each.failure.detour.calls for each in group[1]))
    lines_for = cache(_published_lines)
    uncovered = (
        seen
        for (place, *_), seen in costliest
        if len({each.run for each in seen}) >= FEWEST_RUNS
        and not any(speaks_of(line, each.failure) for line in lines_for(place) for each in seen[:_EXAMPLES])
    )
    failures = [_stored(seen).model_dump(mode="json") for seen in islice(uncovered, _MOST_STORED)]
    UncoveredFailures.objects.update_or_create(team_id=team_id, defaults={"failures": failures})


def _latest_failures(team_id: int) -> Iterator[tuple[Place, _Seen]]:
    """Yield the failures that a line could prevent, the latest first."""
    recent = Run.objects.filter(team_id=team_id, started_at__gt=timezone.now() - timedelta(days=DAYS))
    latest = recent.order_by("-started_at", "-pk").only("team", "project", "agent", "started_at")[:_MOST_RUNS]
    runs = {run.pk: run for run in latest}
    stored = RunLessons.objects.filter(pk__in=runs, version=LESSONS_VERSION)
    rows = stored.values_list("pk", "signs__failures", "signs__other_failures")
    found = {pk: [*(failures or ()), *(others or ())] for pk, failures, others in rows.iterator(50)}
    for pk, run in runs.items():
        for failure in map(Failure.model_validate, found.get(pk, ())):
            if not failure.is_routine:
                yield Place.of(run), _Seen(pk, timezone.localdate(run.started_at), failure)


def _published_lines(place: Place) -> list[str]:
    meant = Q(project=None) | Q(project=place.project_id)
    if not place.project_id:
        meant &= Q(agent=None) | Q(agent=place.agent_id)
    has_lines = Q(canonical__text__regex='"(pitfalls|further_fixes|rules)":')
    published = Procedure.objects.filter(meant, has_lines, team_id=place.team_id).select_related("canonical")
    documents = (each.canonical.document for each in published.iterator(50) if each.canonical)
    return [line.text for document in documents if document for line in lines_of(document)]


def _stored(seen: list[_Seen]) -> StoredFailure:
    by_day = defaultdict(list)
    for each in seen:
        by_day[each.day].append(each)
    return StoredFailure(
        examples=list({each.run: each.failure.call for each in seen}.items())[:_EXAMPLES],
        days={
            day: (len({each.run for each in its}), Detour.total(each.failure.detour for each in its))
            for day, its in by_day.items()
        },
    )
