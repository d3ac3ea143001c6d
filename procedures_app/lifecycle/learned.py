"""The only two changes that the worker may make to a library. Neither reaches an agent."""

from django.db import transaction

from orgchart.actor import worker
from procedures_app.core.document import Document, parse_document
from procedures_app.lifecycle import change
from procedures_app.models import Procedure


@transaction.atomic
def create_learned_draft(team_id: int, agent_id: int | None, document: Document) -> Procedure:
    change.lock_team(team_id)
    procedure = Procedure(team_id=team_id, agent_id=agent_id, source=Procedure.Source.EXTRACTED)
    change.set_draft(procedure, _as_learned(document, procedure))
    change.save(worker(team_id), procedure, "learn")
    return procedure


@transaction.atomic
def rewrite_learned_draft(team_id: int, procedure_id: int, document: Document) -> bool:
    """False, and no change, when the draft is not the worker's to rewrite."""
    change.lock_team(team_id)
    procedure = Procedure.objects.filter(team_id=team_id, pk=procedure_id).first()
    if procedure is None or not is_the_workers(procedure):
        return False
    if change.set_draft(procedure, _as_learned(document, procedure)):
        # History keeps each rewrite; an audit event for each would bury what people did.
        actor = worker(team_id)
        procedure.changed_by = actor.label
        actor.sign(procedure, "rewrite")
        procedure.save()
    return True


def is_the_workers(procedure: Procedure) -> bool:
    return procedure.curated_revision == 0 and procedure.state == Procedure.State.DRAFT


def _as_learned(document: Document, procedure: Procedure) -> Document:
    return change.under_a_free_name(parse_document({**document.model_dump(), "scope": "team"}), procedure)
