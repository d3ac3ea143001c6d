"""Reads each run once for signs of lessons, and gives a guide the stored signs of its latest runs."""

import time
from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, TextField
from django.db.models.functions import Cast

from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.core.learning.lessons import LESSONS_VERSION
from procedures_app.core.learning.lessons.signs import signs_in
from procedures_app.core.learning.lessons.types import Signs
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.learning.guides.places import Place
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
    left = sorted(run_pks)
    read: list[Run] = []
    waiting: list[Run] = []
    while left:
        run = Run.objects.filter(pk=left.pop(0)).first()
        if run and _read(run):
            read.append(run)
        if run and run.status == Run.Status.WAITING:
            waiting.append(run)
        if time.monotonic() > deadline:
            break
    for place in set(map(Place.of, read)):
        place.queue_rebuild()
    queue_counting(read)
    _queue_joining(waiting)
    return left


def _queue_joining(runs: list[Run]) -> None:
    """Have runs with no outcome joined to their uses. Learning does that for the others."""
    for run in {*named_in_uses(runs), *(run for run in runs if run.invoked)}:
        # Its use may still be buffered in a web process. Joining now could pick an older use instead.
        jobs.enqueue(run.team_id, "score", run.pk, delay=3 * settings.PROCLIB_USE_BATCH_SECONDS * run.awaits_use)


def _read(run: Run) -> bool:
    if not TeamSettings.of(run.team_id).extraction_enabled:
        # As with workflows, the run then teaches nothing until the team relearns.
        return _store(run, Signs(), replace=False)
    # Not `run.transcript()`, which would keep every transcript of the batch in memory.
    text = RunContent.objects.filter(pk=run.pk).values_list("text", flat=True).first()
    if text is None:
        return False
    return _store(run, signs_in(Transcript.model_validate_json(text), run.copied_calls), replace=True)


@transaction.atomic
def _store(run: Run, signs: Signs, *, replace: bool) -> bool:
    if not RunContent.objects.select_for_update().filter(pk=run.pk).values_list("pk"):
        return False  # It was erased while it was being read.
    values = {"signs": signs.model_dump(mode="json", exclude_defaults=True), "version": LESSONS_VERSION}
    store = RunLessons.objects.update_or_create if replace else RunLessons.objects.get_or_create
    store(content_id=run.pk, defaults=values)
    return replace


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


def latest_signs(place: Place) -> dict[int, Signs]:
    """Return the signs of a place's latest runs, within both limits, by run and oldest first."""
    stored = RunLessons.objects.filter(content__run__in=place.runs(), version=LESSONS_VERSION)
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
