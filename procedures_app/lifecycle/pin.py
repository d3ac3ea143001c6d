from orgchart.actor import Actor
from procedures_app.events.announcing import announce
from procedures_app.library import change
from procedures_app.models import Procedure


def pin(actor: Actor, procedure_id: int, pinned: bool) -> Procedure:
    """Pin or unpin a procedure. An index that is over its budget keeps pinned procedures first."""
    with change.changing(actor, procedure_id) as procedure:
        if procedure.pinned != pinned:
            actor.require_role(change.role_to_change(procedure))
            procedure.pinned = pinned
            if procedure.canonical:
                procedure.generation = change.next_generation(actor.team_id)
                announce("procedure.pinned" if pinned else "procedure.unpinned", procedure, by=actor)
            change.save(actor, procedure, "pin" if pinned else "unpin")
        return procedure
