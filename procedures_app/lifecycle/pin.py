from orgchart.actor import Actor
from procedures_app.lifecycle import change
from procedures_app.models import Procedure


def pin(actor: Actor, procedure_id: int, pinned: bool) -> Procedure:
    """An index that is over its budget keeps pinned procedures first."""
    with change.changing(actor, procedure_id) as procedure:
        if procedure.pinned != pinned:
            procedure.pinned = pinned
            if procedure.canonical:
                procedure.generation = change.next_generation(actor.team_id)
            change.save(actor, procedure, "pin" if pinned else "unpin")
        return procedure
