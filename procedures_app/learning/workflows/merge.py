"""Merges a learned draft into another procedure, when a curator says that they are the same workflow."""

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict, Invalid
from procedures_app import visibility
from procedures_app.learning.workflows.drafting import refresh_draft
from procedures_app.library import change
from procedures_app.library.merges import follow_merges
from procedures_app.lifecycle.delete import delete
from procedures_app.models import Procedure


def merge_into(actor: Actor, source_id: int, target_id: int) -> Procedure:
    """Move the source's evidence and future runs to the target, dismiss the source, and return the target.

    Restoring the source undoes it.
    """
    with change.changing(actor, target_id) as target:
        source = visibility.curated_procedure(actor, source_id)
        if source.pk == target.pk:
            raise Invalid.at("target", "Choose another procedure: a draft cannot be merged into itself.")
        if Procedure.Kind.GUIDE in (source.kind, target.kind):
            raise Conflict("A guide cannot be merged. Merge the projects instead.", code="not_a_workflow")
        if source.source != Procedure.Source.EXTRACTED or source.state != Procedure.State.DRAFT:
            raise Conflict(
                f"Only a learned draft can be merged, and {source.name} is {source.source} and {source.state}.",
                code="not_a_learned_draft",
            )
        if target.agent_id not in (None, source.agent_id):
            raise Invalid.at("target", f"{target.name} belongs to another agent than these runs. Share it first.")
        if source.project_id and target.project_id not in (None, source.project_id):
            raise Invalid.at("target", f"{target.name} belongs to another project than these runs. Move it first.")
        delete(actor, source.pk)
        Procedure.objects.filter(pk=source.pk).update(merged_into=target)
        Procedure.objects.filter(pk=target.pk).update(is_decided=True)
        moved = follow_merges(actor.team_id, source.pk)
        audit.record(actor, "procedure.merge", source.audit_target, procedure=source.pk, into=target.pk, runs=moved)
    refresh_draft(target.pk)
    return visibility.curated_procedure(actor, target.pk)
