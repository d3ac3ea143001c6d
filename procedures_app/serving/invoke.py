"""Fetching a procedure in order to follow it. Nothing is executed."""

from dataclasses import dataclass
from typing import Any

from orgchart.actor import Actor
from procedures_app import uses
from procedures_app.core.documents.inputs import input_warnings
from procedures_app.core.outcomes.arms import ARMS, arm_of
from procedures_app.models import Use
from procedures_app.serving.fetch import Body, body_of, held_out_body
from procedures_app.visibility import VisibleLibrary
from procedures_app.visibility.published_cache import RunningTrial


@dataclass(frozen=True)
class Invocation:
    body: Body
    inputs: dict[str, Any]
    warnings: list[dict[str, str]]
    held_out: bool = False
    arm: str | None = None  # Set if the run is in a trial.


def invoke(actor: Actor, name: str, inputs: dict[str, Any] | None = None, run_id: str | None = None) -> Invocation:
    view, inputs = VisibleLibrary(actor), inputs or {}
    listing = view.get(name)
    in_trial = _place_in_trial(view, listing.trial, run_id) if listing.trial else uses.NO_TRIAL
    if listing.trial and in_trial.arm == Use.Arm.TRIAL:
        listing = listing.trial.candidate or listing
    body = held_out_body(listing) if in_trial.held_out else body_of(listing)
    uses.record(actor, listing, run_id, in_trial)
    warnings = [] if in_trial.held_out else input_warnings(body.document.inputs, inputs)
    return Invocation(body, inputs, warnings, in_trial.held_out, in_trial.arm if in_trial.arm in ARMS else None)


def _place_in_trial(view: VisibleLibrary, trial: RunningTrial, run_id: str | None) -> uses.InTrial:
    if not run_id:
        return uses.InTrial(trial.id, Use.Arm.NO_RUN_ID)
    if trial.candidate and not view.sees_scope(trial.candidate.scope):
        return uses.InTrial(trial.id, Use.Arm.OUT_OF_SCOPE)
    arm = arm_of(run_id, trial.key, trial.share)
    return uses.InTrial(trial.id, arm, held_out=arm == "trial" and trial.candidate is None)
