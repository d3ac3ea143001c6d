"""A run's outcome, and its way to the worker."""

from django.db import transaction

from orgchart import audit
from orgchart.actor import Actor
from procedures_app import jobs, visibility
from procedures_app.models import Run


@transaction.atomic
def label_run(actor: Actor, run_id: str, success: bool) -> Run:
    """Give or correct an outcome. Evidence and statistics follow."""
    run = visibility.reachable_run(actor, run_id, lock=True)
    run.is_labelled = True
    run.save(update_fields=["is_labelled"])
    if run.success != success or run.self_reported:
        if "curate" in actor.permissions:
            audit.record(actor, "run.label", run.run_id, success=success)
        run.success, run.self_reported = success, False
        queue_for_learning(run)
    return run


@transaction.atomic
def retry_run(actor: Actor, run_id: str) -> Run:
    """Have the worker look again, after a failure or a change of the team's settings."""
    actor.require("curate")
    run = visibility.reachable_run(actor, run_id, lock=True)
    audit.record(actor, "run.retry", run.run_id)
    queue_for_learning(run)
    return run


def queue_for_learning(run: Run) -> None:
    if run.success is None:
        run.status, run.reason = Run.Status.WAITING, "The run has no outcome yet."
    else:
        run.status, run.reason = Run.Status.PENDING, ""
        jobs.enqueue(run.team_id, "learn", run.pk)
    run.save()


def mark_failed(run_pk: int, reason: str) -> None:
    Run.objects.filter(pk=run_pk, status=Run.Status.PENDING).update(status=Run.Status.FAILED, reason=reason)
