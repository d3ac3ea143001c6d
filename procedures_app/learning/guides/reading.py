"""Reads each run once for signs of lessons, and gives a guide the stored signs of its latest runs."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast

from orgchart.batches import batches
from procedures_app import jobs, parallel
from procedures_app.core.learning.lessons import LESSONS_VERSION
from procedures_app.core.learning.lessons.types import Signs
from procedures_app.learning.guides.places import Place
from procedures_app.learning.guides.signs import signs_to_store
from procedures_app.models import Job, Run, RunContent, RunLessons, TeamSettings
from procedures_app.runs.effect_jobs import queue_counting
from procedures_app.uses import named_in_uses

MOST_RUNS = 2_000
MOST_CHARACTERS = 16_000_000
_BATCH_SIZE = 50
_SHARE_OF_THE_LEASE = 0.25


def read_runs(run_pks: Iterable[int]) -> list[int]:
    """Store the signs of one team's runs. Return the keys of those that there was no time for."""
    deadline = time.monotonic() + _SHARE_OF_THE_LEASE * settings.PROCLIB_JOB_LEASE_SECONDS
    runs = list(Run.objects.filter(pk__in=list(run_pks)).order_by("pk"))
    read: list[Run] = []
    left: list[int] = []
    if runs and TeamSettings.of(runs[0].team_id).extraction_enabled:
        for run, signs in parallel.results(signs_to_store, _to_read(runs)):
            read += [run] if _store(run, signs, replace=True) else []
            if time.monotonic() > deadline:
                left = [each.pk for each in runs if each.pk > run.pk]
                break
    else:  # As with workflows, the runs then teach nothing until the team relearns.
        for run in runs:
            _store(run, {}, replace=False)
    for place in dict.fromkeys(map(Place.of, read)):
        place.queue_rebuild()
    queue_counting(read)
    _queue_joining([run for run in runs if run.status == Run.Status.WAITING and run.pk not in left])
    return left


def _queue_joining(runs: list[Run]) -> None:
    """Have runs with no outcome joined to their uses. Learning does that for the others."""
    for run in {*named_in_uses(runs), *(run for run in runs if run.invoked)}:
        # Its use may still be buffered in a web process. Joining now could pick an older use instead.
        jobs.enqueue(run.team_id, "score", run.pk, delay=3 * settings.PROCLIB_USE_BATCH_SECONDS * run.awaits_use)


def _to_read(runs: list[Run]) -> Iterator[tuple[Run, tuple[str, int]]]:
    for run in runs:  # Not `run.content`, which would keep every transcript of the batch in memory.
        for text in RunContent.objects.filter(pk=run.pk).values_list("text", flat=True):
            yield run, (text, run.copied_calls)


@transaction.atomic
def _store(run: Run, signs: dict[str, Any], *, replace: bool) -> bool:
    """Return whether the run still has its contents. It may have been erased while it was being read."""
    if not RunContent.objects.select_for_update().filter(pk=run.pk).values_list("pk"):
        return False
    row = RunLessons(content_id=run.pk, signs=signs, version=LESSONS_VERSION)
    if replace:
        RunLessons.objects.bulk_create(
            [row], update_conflicts=True, unique_fields=["content"], update_fields=["signs", "version"]
        )
    else:
        RunLessons.objects.bulk_create([row], ignore_conflicts=True)
    return True


def queue_unread_runs(team_id: int) -> None:
    """Queue the runs that the present rules have not read, as after an upgrade."""
    if not TeamSettings.objects.filter(team_id=team_id, extraction_enabled=False).exists():
        is_read = Exists(RunLessons.objects.filter(pk=OuterRef("pk"), version=LESSONS_VERSION))
        is_queued = Exists(Job.objects.filter(kind="guide", subject=OuterRef("pk")))
        unread = RunContent.objects.filter(~is_read, ~is_queued, run__team_id=team_id)
        jobs.enqueue_many(team_id, "guide", unread.values_list("pk", flat=True))


def is_being_read_again(place: Place) -> bool:
    """Whether some of a place's signs are out of date. Until they are replaced, lessons would seem to be gone."""
    has_failed = Exists(Job.objects.filter(kind="guide", subject=OuterRef("pk"), is_given_up=True))
    outdated = RunLessons.objects.filter(~has_failed, content__run__in=place.runs())
    return outdated.exclude(version=LESSONS_VERSION).exists()


def latest_signs(runs: QuerySet[Run]) -> dict[int, Signs]:
    """Return the signs of the latest of these runs, within both limits, by run and oldest first."""
    stored = RunLessons.objects.filter(content__run__in=runs, version=LESSONS_VERSION)
    newest = list(stored.order_by("-content__run__started_at", "-pk").values_list("pk", flat=True)[:MOST_RUNS])
    signs: dict[int, Signs] = {}
    room = MOST_CHARACTERS
    for batch in batches(newest, _BATCH_SIZE):
        texts = dict(RunLessons.objects.filter(pk__in=batch).values_list("pk", Cast("signs", TextField())))
        for pk in filter(texts.__contains__, batch):
            if (room := room - len(texts[pk])) >= 0:
                signs[pk] = Signs.model_validate_json(texts[pk])
        if room < 0:
            break
    return dict(reversed(signs.items()))
