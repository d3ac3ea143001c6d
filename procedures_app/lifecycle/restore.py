from orgchart.actor import Actor
from procedures_app.lifecycle import change
from procedures_app.models import Procedure


def restore(actor: Actor, procedure_id: int) -> Procedure:
    """Undo dismissing or archiving. Nothing goes live by it: an archived procedure comes back unpublished."""
    with change.changing(actor, procedure_id, put_away_too=True) as procedure:
        if procedure.state == Procedure.State.ARCHIVED:
            procedure.state = Procedure.State.UNPUBLISHED
        elif procedure.state == Procedure.State.DISMISSED:
            procedure.state = Procedure.State.DRAFT
            # Dismissing freed its name, and another procedure may have taken it.
            change.set_draft(procedure, change.under_a_free_name(procedure.draft, procedure))
        else:
            return procedure
        change.save(actor, procedure, "restore")
        return procedure
