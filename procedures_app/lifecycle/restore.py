from orgchart.actor import Actor
from procedures_app import jobs
from procedures_app.library import change
from procedures_app.library.merges import undo_merge
from procedures_app.models import Procedure


def restore(actor: Actor, procedure_id: int) -> Procedure:
    """Undo dismissing, merging or archiving. Nothing goes live: an archived procedure comes back unpublished."""
    with change.changing(actor, procedure_id, put_away_too=True) as procedure:
        if procedure.state == Procedure.State.ARCHIVED:
            procedure.state = Procedure.State.UNPUBLISHED
        elif procedure.state == Procedure.State.DISMISSED:
            procedure.state = Procedure.State.DRAFT
            # Dismissing freed its name, and another procedure may have taken it.
            change.set_draft(procedure, change.under_a_free_name(procedure.draft, procedure))
        else:
            return procedure
        target_id, procedure.merged_into = procedure.merged_into_id, None
        change.save(actor, procedure, "restore", **({"unmerged_from": target_id} if target_id else {}))
        if target_id:
            undo_merge(procedure, target_id)
        if procedure.source == Procedure.Source.EXTRACTED:
            jobs.enqueue(actor.team_id, "draft", procedure.pk)
        return procedure
