"""Deleting a run's contents, on request or with age. Its id, owner, outcome and steps stay, so counts do."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from orgchart import audit
from orgchart.actor import Actor
from orgchart.models import Team
from procedures_app import jobs, visibility
from procedures_app.models import RunContent, TeamSettings, Trace

_AT_A_TIME = 200


@transaction.atomic
def erase_run(actor: Actor, run_id: str) -> None:
    actor.require("curate")
    run = visibility.reachable_run(actor, run_id, lock=True)
    run.is_erased = True
    run.save(update_fields=["is_erased"])
    Trace.objects.filter(team_id=run.team_id, trace_id=run.run_id).delete()  # Its spans, kept for late arrivals.
    if _erase(run.team_id, RunContent.objects.filter(run=run)):
        audit.record(actor, "run.erase", run.run_id)


def teams_with_expired_runs() -> list[int]:
    return [team_id for team_id in Team.objects.values_list("pk", flat=True) if _expired(team_id).exists()]


@transaction.atomic
def erase_expired(team_id: int) -> None:
    """A batch at a time, to keep the write lock short."""
    if _erase(team_id, _expired(team_id)) == _AT_A_TIME:
        jobs.enqueue(team_id, "expire", team_id)


def _expired(team_id: int) -> QuerySet[RunContent]:
    oldest_kept = timezone.now() - timedelta(days=TeamSettings.of(team_id).retention_days)
    return RunContent.objects.filter(run__team_id=team_id, stored_at__lt=oldest_kept)


def _erase(team_id: int, contents: QuerySet[RunContent]) -> int:
    run_pks = list(contents.values_list("pk", flat=True)[:_AT_A_TIME])
    RunContent.objects.filter(pk__in=run_pks).delete()
    for run_pk in run_pks:
        jobs.enqueue(team_id, "forget", run_pk)
    return len(run_pks)
