from orgchart.actor import Actor
from procedures_app.events.announcing import announce
from procedures_app.library import change
from procedures_app.models import Procedure
from procedures_app.trials.ending import end_running_trial


def unpublish(actor: Actor, procedure_id: int) -> Procedure:
    """Take a procedure away from agents. They get neither the draft nor an older version in its place."""
    with change.changing(actor, procedure_id, role="publisher") as procedure:
        if procedure.canonical:
            end_running_trial(actor, procedure, "unpublish")
            number = procedure.canonical.number
            change.set_canonical(procedure, None)
            change.save(actor, procedure, "unpublish", version=number)
            announce("procedure.unpublished", procedure, by=actor, version=number)
        return procedure
