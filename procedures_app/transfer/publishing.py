"""Publishes an imported draft, or asks for its approval."""

from collections.abc import Iterator

from orgchart.actor import Actor
from orgchart.errors import Conflict
from procedures_app.approvals.asking import ask_for_approval
from procedures_app.library.approval_rule import needs_approval, waiting_approval
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Approval, Procedure, Trial
from procedures_app.transfer.report import FileResult
from procedures_app.trials.counting import final_verdict

_NOTE = "Imported from a file."


def publish_or_ask(actor: Actor, procedure: Procedure, result: FileResult, override_reason: str) -> None:
    result.warnings += _trials_overruled(procedure)
    if needs_approval(actor.team_id):  # An import never approves, whoever wrote the draft: nobody has read it.
        _ask_once(actor, procedure, result)
    else:
        _publish(actor, procedure, result, override_reason)
        result.published = True


def _ask_once(actor: Actor, procedure: Procedure, result: FileResult) -> None:
    latest = procedure.approvals.first()
    if latest and (latest.state, latest.sha256) == (Approval.State.DECLINED, procedure.draft_sha256):
        result.warnings.append(f"It is not published, because {latest.decided_by} declined this text.")
        return
    if not waiting_approval(procedure):
        ask_for_approval(actor, procedure.pk, procedure.revision, _NOTE)
    result.awaits_approval = True


def _trials_overruled(procedure: Procedure) -> Iterator[str]:
    """Yield a warning for each trial that publishing the draft would end or contradict. Files do not record trials."""
    for trial in procedure.trials.select_related("control", "candidate"):
        candidate = trial.candidate
        if trial.state == Trial.State.RUNNING:
            yield f"Publishing it ends {trial} that is running."
        elif trial.is_canary_of(procedure.draft_sha256) and final_verdict(trial) == "worse":
            yield f"It is the text of {candidate}, which did worse as a canary."
        elif candidate and candidate == procedure.canonical and trial.control.sha256 == procedure.draft_sha256:
            yield f"It undoes the promotion of {candidate}. To keep a promoted canary, export it before importing."


def _publish(actor: Actor, procedure: Procedure, result: FileResult, override_reason: str) -> None:
    try:
        publish(actor, procedure.pk, procedure.revision, _NOTE)
    except Conflict as refusal:
        if refusal.code != "secret_found" or not override_reason:
            raise
        publish(actor, procedure.pk, procedure.revision, _NOTE, override_reason=override_reason)
        places = ", ".join(path.removeprefix("draft.") for path in list(refusal.fields)[:5])
        result.warnings.append(f"It seems to hold a secret, in {places}. It is published in spite of that.")
    if procedure.state == Procedure.State.UNPUBLISHED:
        result.warnings.append("It had been unpublished, and is published again.")
