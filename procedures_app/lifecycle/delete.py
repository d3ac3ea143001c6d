from orgchart.actor import Actor
from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.events.announcing import announce
from procedures_app.library import change, copies
from procedures_app.lifecycle.restore import restore
from procedures_app.models import Evidence, Procedure, Run
from procedures_app.trials.ending import end_running_trial


def delete(actor: Actor, procedure_id: int) -> Procedure | None:
    """Archive a procedure that has versions, dismiss a learned draft, and remove any other. Return None if removed."""
    with change.changing(actor, procedure_id, put_away_too=True) as procedure:
        actor.require_role(change.role_to_change(procedure))
        if procedure.state in Procedure.PUT_AWAY:
            return procedure
        if procedure.versions.exists():
            end_running_trial(actor, procedure, "archive")
            if live := procedure.canonical:
                announce("procedure.unpublished", procedure, by=actor, version=live.number)
            change.set_canonical(procedure, None)
            procedure.state = Procedure.State.ARCHIVED
            change.save(actor, procedure, "archive")
        elif procedure.source == Procedure.Source.EXTRACTED:
            procedure.state = Procedure.State.DISMISSED
            change.save(actor, procedure, "dismiss")
        else:
            _release_runs(actor, procedure)
            change.remove(actor, procedure)
            copies.drop_unheld_files(actor.team_id, (file.sha256 for file in procedure.draft.files))
            return None
        return procedure


def _release_runs(actor: Actor, procedure: Procedure) -> None:
    """Restore the drafts that were merged into a procedure, and queue its own runs to be learned again."""
    for source_id in procedure.merged_from.values_list("pk", flat=True):
        restore(actor, source_id)
    run_pks = set(Evidence.objects.filter(procedure=procedure).values_list("run", flat=True))
    for batch in batches(sorted(run_pks)):
        Run.objects.filter(pk__in=batch).update(status=Run.Status.PENDING, reason="")
    jobs.enqueue_many(actor.team_id, "learn", run_pks)
