from django.db import transaction

from orgchart.actor import Actor
from orgchart.errors import Conflict
from procedures_app import visibility
from procedures_app.library.change import lock_team
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.restore import restore
from procedures_app.models import Procedure


@transaction.atomic
def dismiss(actor: Actor, procedure_ids: set[int]) -> None:
    """Dismiss all of these learned drafts, or none of them if any has left the inbox.

    Deleting one that has been published since the page was shown would take it from agents.
    """
    actor.require_role("editor")
    lock_team(actor.team_id)
    if visibility.learned_drafts(actor).filter(pk__in=procedure_ids).count() != len(procedure_ids):
        raise Conflict("A draft that you chose is no longer in the inbox, so nothing was dismissed.")
    for procedure_id in sorted(procedure_ids):
        delete(actor, procedure_id)


@transaction.atomic
def undo_dismissal(actor: Actor, procedure_ids: set[int]) -> list[Procedure]:
    """Restore those of these drafts that are still dismissed. One that has been merged or archived since stays so."""
    actor.require_role("editor")
    lock_team(actor.team_id)
    chosen = visibility.curated_procedures(actor).filter(pk__in=procedure_ids)
    dismissed = list(chosen.filter(state=Procedure.State.DISMISSED, merged_into=None).values_list("pk", flat=True))
    if not dismissed:
        raise Conflict("What you dismissed has been restored or merged since, so there is nothing to undo.")
    return [restore(actor, procedure_id) for procedure_id in dismissed]
