from orgchart import audit
from orgchart.actor import Actor
from procedures_app.lifecycle import change, copies
from procedures_app.models import Procedure


def delete(actor: Actor, procedure_id: int) -> Procedure | None:
    """Archive one with versions, dismiss an extracted draft, and remove any other. None when it was removed."""
    with change.changing(actor, procedure_id, put_away_too=True) as procedure:
        if procedure.state in Procedure.PUT_AWAY:
            return procedure
        if procedure.versions.exists():
            change.set_canonical(procedure, None)
            procedure.state = Procedure.State.ARCHIVED
            change.save(actor, procedure, "archive")
        elif procedure.source == Procedure.Source.EXTRACTED:
            procedure.state = Procedure.State.DISMISSED
            change.save(actor, procedure, "dismiss")
        else:
            audit.record(actor, "procedure.delete", procedure.name, procedure=procedure.pk)
            actor.sign(procedure, "delete")
            procedure.delete()
            # The rows stay, to say who did what and so that a restored backup never gives the id out again.
            Procedure.history.filter(id=procedure_id).update(draft_text="")
            copies.drop_unheld_files(actor.team_id, (file.sha256 for file in procedure.draft.files))
            return None
        return procedure
