"""Keeps the index in step with runs' contents. The worker does it, so that no sender waits."""

import time

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.core.search.terms import terms_of_run
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.models import Job, RunContent, RunTerms
from procedures_app.runs.search.compacting import queue_compacting
from procedures_app.runs.search.index import SPLIT
from procedures_app.write_pauses import with_pauses

_TERMS_PER_ROW = 100_000  # A `tsvector` must be under 1 MB.
_SECONDS_PER_BATCH = 2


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
    """Index runs, and return the keys of those that there was no time for."""
    deadline = time.monotonic() + _SECONDS_PER_BATCH
    for done, run_pk in enumerate(with_pauses(run_pks), 1):
        _index(run_pk)
        if time.monotonic() > deadline:
            return run_pks[done:]
    return []


def rows_for(team_id: int, run_pk: int, transcript: Transcript) -> list[RunTerms]:
    terms = terms_of_run(team_id, transcript)
    rows = {0: terms}
    if len(terms) > _TERMS_PER_ROW:
        rows = {number: [*batch, SPLIT] for number, batch in enumerate(batches(terms, _TERMS_PER_ROW), 1)}
    first = run_pk * RunTerms.ROWS_PER_RUN
    return [RunTerms(id=first + number, content_id=run_pk, terms=" ".join(row)) for number, row in rows.items()]


def _index(run_pk: int) -> None:
    content = RunContent.objects.filter(pk=run_pk)
    for team_id, text in content.values_list("run__team", "text"):
        rows = rows_for(team_id, run_pk, Transcript.model_validate_json(text))
        with transaction.atomic():
            # If it has changed meanwhile, this job has been queued again.
            if content.select_for_update().filter(text=text).values_list("pk"):
                if RunTerms.objects.filter(content=run_pk).delete()[0]:
                    queue_compacting(team_id, at_once=False)
                for row in rows:
                    row.save(force_insert=True)
