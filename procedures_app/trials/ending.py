"""Ends a trial, at a person's request or because something else changes what agents get."""

from django.utils import timezone

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict
from procedures_app import visibility
from procedures_app.core.outcomes.sequential import verdict_of
from procedures_app.events.announcing import announce
from procedures_app.library import change
from procedures_app.models import Procedure, SupersededVersion, Trial
from procedures_app.trials.counting import count_arms, estimate_of, gap_of


def stop_trial(actor: Actor, procedure_id: int) -> Trial:
    """Stop the running trial, so that every run gets the canonical version."""
    with change.changing(actor, procedure_id, put_away_too=True, role="publisher") as procedure:
        if visibility.latest_trial(actor, procedure_id).state == Trial.State.PROMOTED:
            raise Conflict("This canary has been promoted. To undo that, roll back.", code="trial_ended")
        end_running_trial(actor, procedure, "stop")
        return visibility.latest_trial(actor, procedure_id)


def promote_trial(actor: Actor, procedure_id: int) -> Trial:
    """Make the canary canonical, whatever its verdict."""
    with change.changing(actor, procedure_id, role="publisher") as procedure:
        trial = visibility.latest_trial(actor, procedure_id)
        if trial.kind == Trial.Kind.HOLDOUT:
            raise Conflict("A holdout has no version to promote. Stop it, or unpublish the procedure.", code="holdout")
        if trial.state == Trial.State.STOPPED:
            raise Conflict("This canary has been stopped. Publish the draft, or start another.", code="trial_ended")
        if trial.state == Trial.State.RUNNING:
            promote_candidate(actor, procedure, trial, "promote")
        return visibility.latest_trial(actor, procedure_id)


def promote_candidate(by: Actor, procedure: Procedure, trial: Trial, ending: str) -> None:
    assert trial.candidate
    end_running_trial(by, procedure, ending, next_version=trial.candidate_id)
    change.release(by, procedure, trial.candidate, "promote", sha256=trial.candidate.sha256)


def end_running_trial(by: Actor, procedure: Procedure, ending: str, *, next_version: int | None = None) -> None:
    """End the procedure's running trial, if it has one.

    The caller holds the team's lock. `next_version` is the id of the version that it is about to make canonical.
    """
    trial = procedure.running_trial()
    if trial is None:
        return
    arms = count_arms(trial)
    gap, trial.final_estimate = gap_of(trial, arms), estimate_of(trial, arms)
    is_promoted = next_version is not None and next_version == trial.candidate_id
    trial.state = Trial.State.PROMOTED if is_promoted else Trial.State.STOPPED
    trial.ended_at, trial.ended_by, trial.ending, trial.final_gap = timezone.now(), by.label, ending, gap
    trial.save(update_fields=["state", "ended_at", "ended_by", "ending", "final_gap", "final_estimate"])
    if trial.candidate_id and verdict_of(gap) == "worse" and not is_promoted:
        # Mark it superseded, so that no page urges anyone to publish it.
        SupersededVersion.objects.get_or_create(version_id=trial.candidate_id)
    change.note_trial_change(procedure)
    details = {"procedure": procedure.pk, "kind": trial.kind, "verdict": verdict_of(gap), "because": ending}
    audit.record(by, "trial.promote" if is_promoted else "trial.stop", procedure.audit_target, **details)
    announce("trial.ended", procedure, by=by, kind=trial.kind, state=trial.state, verdict=verdict_of(gap))
