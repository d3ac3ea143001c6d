"""Keeps the index in step with runs' contents. The worker does it, so that no sender waits."""

import time
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.core.search.terms import terms_of_run
from procedures_app.models import Job, RunContent, RunTerms
from procedures_app.runs.search.compacting import queue_compacting
from procedures_app.runs.search.index import SPLIT
from procedures_app.write_pauses import with_pauses

_TERMS_PER_ROW = 100_000  # A `tsvector` must be under 1 MB.
_READ_AT_A_TIME = 5  # A single run can be many megabytes.
_SECONDS_PER_BATCH = 2
_CHARACTERS_PER_TRANSACTION = 1_000_000  # Of runs' contents. FTS5 has less to merge if it is given several at once.


def queue_indexing(team_id: int, run_pk: int) -> None:
    jobs.enqueue(team_id, "index", run_pk)


def index_again(team_id: int, run_pk: int) -> None:
    """Call it in the transaction that takes a secret out of a run's contents."""
    RunTerms.objects.filter(content=run_pk).delete()
    queue_indexing(team_id, run_pk)
    queue_compacting(team_id, at_once=True)


def queue_unindexed_runs(team_id: int) -> None:
    """Queue the runs that are not in the index, as after an upgrade or a restore."""
    is_indexed = Exists(RunTerms.objects.filter(content=OuterRef("pk")))
    is_queued = Exists(Job.objects.filter(kind="index", subject=OuterRef("pk")))
    missing = RunContent.objects.filter(~is_indexed, ~is_queued, run__team_id=team_id)
    for batch in with_pauses(batches(list(missing.values_list("pk", flat=True)))):
        jobs.enqueue_many(team_id, "index", batch)


def waiting_runs(team_id: int) -> QuerySet[Job, int]:
    """Return the keys of the runs whose present contents the index may lack, the highest first."""
    return Job.objects.filter(kind="index", team_id=team_id).order_by("-subject").values_list("subject", flat=True)


def index_runs(run_pks: list[int]) -> list[int]:
    """Index one team's runs, and return the keys of those that there was no time for."""
    deadline = time.monotonic() + _SECONDS_PER_BATCH
    run_pks = sorted(run_pks)
    found: dict[int, tuple[str, str]] = {}
    for team_id, run_pk, text in _to_index(run_pks):
        found[run_pk] = text, terms_of_run(team_id, text)
        if sum(len(text) for text, _ in found.values()) >= _CHARACTERS_PER_TRANSACTION:
            _store(team_id, found)
            found = {}
            if time.monotonic() > deadline:
                return [pk for pk in run_pks if pk > run_pk]
    if found:
        _store(team_id, found)
    return []


def rows_for(run_pk: int, terms: str) -> list[RunTerms]:
    rows = {0: terms}
    if terms.count(" ") >= _TERMS_PER_ROW:
        parts = batches(terms.split(), _TERMS_PER_ROW)
        rows = {number: " ".join([*part, SPLIT]) for number, part in enumerate(parts, 1)}
    first = run_pk * RunTerms.ROWS_PER_RUN
    return [RunTerms(id=first + number, content_id=run_pk, terms=row) for number, row in rows.items()]


def _to_index(run_pks: list[int]) -> Iterator[tuple[int, int, str]]:
    for batch in batches(run_pks, _READ_AT_A_TIME):
        contents = RunContent.objects.filter(pk__in=batch).order_by("pk")
        yield from contents.values_list("run__team", "pk", "text")


@transaction.atomic
def _store(team_id: int, found: dict[int, tuple[str, str]]) -> None:
    """Store the terms that were found in each run's text. A run that has changed meanwhile has been queued again."""
    now = RunContent.objects.select_for_update().filter(pk__in=found).order_by("pk").values_list("pk", "text")
    unchanged = [pk for pk, text in now if text == found[pk][0]]
    if RunTerms.objects.filter(content__in=unchanged).delete()[0]:
        queue_compacting(team_id, at_once=False)
    RunTerms.objects.bulk_create(row for pk in unchanged for row in rows_for(pk, found[pk][1]))
