"""When a team needs approval, text reaches agents only through a publisher who did not write it."""

from datetime import UTC, datetime

from django.utils import timezone

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict
from orgchart.models import AuditEvent
from orgchart.tokens import identities_behind
from procedures_app.models import Approval, Procedure, ProcedureVersion, TeamSettings, Trial

# These actions can raise the revision, but only to restore the worker's text that the person was shown.
_NOT_WRITING = ("ask ", "publish ", "canary ")


def needs_approval(team_id: int) -> bool:
    return TeamSettings.of(team_id).needs_approval


def writers_of(procedure: Procedure) -> list[str]:
    """Return the labels of all who have changed the draft since it last matched a version that may go live."""
    versions = {each.sha256 for each in procedure.versions.defer("text") if may_become_canonical(each)}
    records = procedure.history.order_by("history_id")
    writers: list[str] = []
    earlier, since = 0, datetime.min.replace(tzinfo=UTC)
    for revision, sha256, who, why, at in records.values_list(
        "revision", "draft_sha256", "changed_by", "history_change_reason", "history_date"
    ):
        if revision != earlier and not (why or "").startswith(_NOT_WRITING):
            writers.append(who)
        if sha256 in versions:
            writers, since = [], at
        earlier = revision
    applied = AuditEvent.objects.filter(team_id=procedure.team_id, action="suggestion.apply", at__gt=since)
    proposers = applied.filter(details__procedure=procedure.pk).values_list("details", flat=True) if writers else []
    return list(dict.fromkeys([*writers, *(each["written_by"] for each in proposers if "written_by" in each)]))


def is_barred_as_a_writer(caller: Actor, procedure: Procedure) -> bool:
    if not needs_approval(procedure.team_id):
        return False
    own = identities_behind(procedure.team_id, caller.label)
    return any(own & identities_behind(procedure.team_id, writer) for writer in writers_of(procedure))


def must_ask(caller: Actor, procedure: Procedure) -> bool:
    """Whether someone else has to publish this draft."""
    return not caller.has_role("publisher") or is_barred_as_a_writer(caller, procedure)


def waiting_approval(procedure: Procedure) -> Approval | None:
    return procedure.approvals.filter(state=Approval.State.WAITING).first()


def record_approval(procedure: Procedure, canary_share: float | None, *, by: Actor) -> None:
    """Record the approval that publishing implies. Call it under the team's lock, before the version is made."""
    if is_barred_as_a_writer(by, procedure):
        problem = f"You wrote part of {procedure.name}, so another publisher must approve it. Ask for approval."
        raise Conflict(problem, code="approval_required")
    approval = waiting_approval(procedure)
    if approval and approval.canary_share != canary_share:
        close(approval, Approval.State.OUTDATED, by=by)  # Something else was asked for.
        approval = None
    if approval is None and needs_approval(procedure.team_id):
        approval = Approval(
            procedure=procedure, revision=procedure.revision, sha256=procedure.draft_sha256, canary_share=canary_share
        )
    if approval:
        close(approval, Approval.State.APPROVED, by=by)


def close(approval: Approval, state: Approval.State, *, by: Actor) -> None:
    approval.state, approval.decided_by, approval.decided_at = state, by.label, timezone.now()
    approval.save()
    procedure = approval.procedure
    audit.record(by, f"approval.{state}", procedure.audit_target, procedure=procedure.pk, revision=approval.revision)


def outdate_approval(procedure: Procedure, verb: str) -> None:
    """Mark a waiting request as outdated if a person's change affects it. Call it after each save by a person.

    A request is for one exact revision, and one audience.
    """
    waiting = procedure.approvals.filter(state=Approval.State.WAITING)
    is_live = procedure.canonical_id is not None and not procedure.has_unpublished_changes  # As after a rollback.
    is_moot = is_live or procedure.state in Procedure.PUT_AWAY or verb in ("move", "pin", "unpin")
    outdated = waiting if is_moot else waiting.exclude(revision=procedure.revision)
    outdated.update(state=Approval.State.OUTDATED, decided_by=procedure.changed_by, decided_at=timezone.now())


def may_become_canonical(version: ProcedureVersion) -> bool:
    """Whether a version may go to every run.

    It is false only for a canary that nobody approved, or that was approved as a canary and has been stopped.
    """
    procedure = version.procedure
    if not needs_approval(procedure.team_id) or procedure.history.filter(canonical=version).exists():
        return True
    approved = procedure.approvals.filter(state=Approval.State.APPROVED, sha256=version.sha256)
    is_stopped = procedure.trials.filter(candidate=version, state=Trial.State.STOPPED).exists()
    return (approved.filter(canary_share=None) if is_stopped else approved).exists()
