"""Approving or declining a request that waits."""

from orgchart.actor import Actor
from orgchart.errors import Conflict
from procedures_app import visibility
from procedures_app.approvals.asking import comment_on_approval
from procedures_app.events.announcing import announce
from procedures_app.library import approval_rule, change
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Approval
from procedures_app.trials.starting import start_canary


def approve(
    actor: Actor,
    procedure_id: int,
    revision: int,
    comment: str = "",
    *,
    canary_share: float | None = None,
    override_reason: str = "",
) -> Approval:
    """Do what was asked for: publish that revision, or start its canary. `canary_share` must be the one asked for."""
    with change.changing(actor, procedure_id, role="publisher"):
        approval = _waiting(actor, procedure_id, revision, comment)
        if canary_share != approval.canary_share:
            asked = (
                "to publish it" if approval.canary_share is None else f"for a canary_share of {approval.canary_share}"
            )
            raise Conflict(f"The request is {asked}. Read it again, and approve that or decline.", code="stale_request")
        if approval.canary_share is None:
            publish(actor, procedure_id, revision, approval.note, override_reason=override_reason)
        else:
            start_canary(
                actor,
                procedure_id,
                revision,
                approval.canary_share,
                note=approval.note,
                override_reason=override_reason,
                promote_when_better=approval.promote_when_better,
                judged_on=approval.judged_on,
            )
        return visibility.latest_approval(actor, procedure_id)


def decline(actor: Actor, procedure_id: int, revision: int, comment: str = "") -> Approval:
    """Decline a request as a publisher, or withdraw one's own. The draft stays as it is."""
    with change.changing(actor, procedure_id) as procedure:
        approval = _waiting(actor, procedure_id, revision, comment)
        if approval.asked_by == actor.label:
            approval_rule.close(approval, Approval.State.WITHDRAWN, by=actor)
        else:
            actor.require_role("publisher")
            approval_rule.close(approval, Approval.State.DECLINED, by=actor)
            announce("approval.declined", procedure, by=actor, revision=revision)
        return approval


def _waiting(actor: Actor, procedure_id: int, revision: int, comment: str) -> Approval:
    approval = visibility.latest_approval(actor, procedure_id)
    if approval.state != Approval.State.WAITING:
        raise Conflict(f"This request no longer waits: it is {approval.state}.", code="not_waiting")
    if approval.revision != revision:
        problem = f"The request is for revision {approval.revision}, not {revision}. Read it again and retry."
        raise Conflict(problem, code="stale_revision")
    if comment.strip():
        comment_on_approval(actor, procedure_id, comment)
    return approval
