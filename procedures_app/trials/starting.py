"""Starts trials. A canary is published to a share of runs, so it passes all the checks of publishing."""

from typing import Any

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict, Invalid
from orgchart.roles import ROLES
from procedures_app.core.documents.scopes import scopes_seen_by
from procedures_app.events.announcing import announce
from procedures_app.library import change
from procedures_app.library.new_version import reviewed_draft
from procedures_app.models import Procedure, ProcedureVersion, Trial
from procedures_app.trials.forecast import cap_of

USUAL_SHARE = 0.5  # Equal arms decide soonest.


def start_canary(
    actor: Actor,
    procedure_id: int,
    revision: int,
    share: float,
    *,
    note: str = "",
    override_reason: str = "",
    promote_when_better: bool = False,
    judged_on: str = Trial.JudgedOn.SUCCESS,
) -> Trial:
    """The revision that was reviewed becomes a new version, which that share of runs gets."""
    with reviewed_draft(actor, procedure_id, revision, note, override_reason) as (procedure, make_version):
        control = check_canary(procedure, share)
        version = make_version(share)
        change.save(actor, procedure, "canary", version=version.number, sha256=version.sha256, scope=version.scope)
        canary = {"candidate": version, "promote_when_better": promote_when_better}
        return _start(actor, procedure, Trial.Kind.CANARY, share, judged_on, control=control, **canary)


def start_holdout(actor: Actor, procedure_id: int, share: float, judged_on: str = Trial.JudgedOn.SUCCESS) -> Trial:
    """Start a trial in which this share of runs is told to go on without the procedure."""
    with change.changing(actor, procedure_id, role="publisher") as procedure:
        return _start(actor, procedure, Trial.Kind.HOLDOUT, share, judged_on, control=_control_of(procedure, share))


def check_canary(procedure: Procedure, share: float) -> ProcedureVersion:
    """Raise an error unless the draft can be a canary now. Return the version that it would be compared with."""
    control = _control_of(procedure, share)
    if problem := why_no_canary(procedure):
        raise Conflict(problem, code="no_canary")
    return control


def why_no_canary(procedure: Procedure) -> str:
    """Return the reason that a published procedure's draft cannot be a canary, or an empty string if it can."""
    draft, live = procedure.draft, procedure.canonical.document if procedure.canonical else None
    if live is None or draft.for_agents() == live.for_agents():
        return "The draft gives agents the same as the published version, so there is nothing to compare."
    files = {file.path: file.sha256 for file in live.files}
    if not any({draft.scope, live.scope} <= set(scopes_seen_by(role)) for role in ROLES):
        return "Nobody is in the scopes of both the draft and the published version, so no run could get the canary."
    if changed := [file.path for file in draft.files if files.get(file.path, file.sha256) != file.sha256]:
        return (
            f"The draft changes the attached file {changed[0]}. Agents read a file without their run's id, so both "
            "arms would get the same one. Attach the new file under another path."
        )
    return ""


def _control_of(procedure: Procedure, share: float) -> ProcedureVersion:
    if not 0 <= share <= 1:
        raise Invalid.at("share", "Use a number from 0 to 1.")
    if procedure.canonical is None:
        raise Conflict(f"{procedure.name} is not published, so there is nothing to compare with.", code="not_published")
    if running := procedure.running_trial():
        raise Conflict(f"A {running.kind} of {procedure.name} is running. Stop it first.", code="trial_running")
    return procedure.canonical


def _start(actor: Actor, procedure: Procedure, kind: str, share: float, judged_on: str, **columns: Any) -> Trial:
    columns |= {"judged_on": judged_on, "cap": cap_of(procedure, judged_on)}
    trial = Trial.objects.create(procedure=procedure, kind=kind, share=share, started_by=actor.label, **columns)
    change.note_trial_change(procedure)
    details = {"kind": kind, "share": share} | ({"promote_when_better": True} if trial.promote_when_better else {})
    details |= {"judged_on": judged_on, "cap": trial.cap} if trial.cap else {}
    audit.record(actor, "trial.start", procedure.audit_target, procedure=procedure.pk, **details)
    announce("trial.started", procedure, by=actor, kind=kind, share=share)
    return trial
