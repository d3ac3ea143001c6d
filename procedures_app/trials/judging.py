"""Checks a trial's verdict after its runs are scored, and acts on it. Checking twice is safe."""

from django.db import transaction
from django.db.models import QuerySet

from orgchart import audit
from orgchart.actor import worker
from procedures_app.core.outcomes.sequential import verdict_of
from procedures_app.events.announcing import announce
from procedures_app.library.approval_rule import may_become_canonical
from procedures_app.library.change import lock_team
from procedures_app.models import Trial, Use
from procedures_app.trials.counting import count_arms, gap_of
from procedures_app.trials.ending import end_running_trial, promote_candidate
from procedures_app.trials.wording import warnings_of


def judge_trials(uses: QuerySet[Use]) -> None:
    """Act on the verdict of each running trial that these uses belong to."""
    running = Trial.objects.filter(state=Trial.State.RUNNING).select_related("procedure")
    for trial in running.filter(pk__in=uses.values("trial")):
        if _needs_action(trial):  # Checked first without the lock, since there is seldom anything to do.
            with transaction.atomic():
                lock_team(trial.procedure.team_id)
                for still_running in running.filter(pk=trial.pk):
                    _act_on_verdict(still_running)


def _needs_action(trial: Trial) -> bool:
    verdict = verdict_of(gap_of(trial, count_arms(trial)))
    return verdict == "worse" or (verdict == "better" and (_promotes_itself(trial) or not trial.announced_verdict))


def _promotes_itself(trial: Trial) -> bool:
    return trial.promote_when_better and trial.candidate is not None and may_become_canonical(trial.candidate)


def _act_on_verdict(trial: Trial) -> None:
    procedure, by, arms = trial.procedure, worker(trial.procedure.team_id), count_arms(trial)
    verdict = verdict_of(gap_of(trial, arms))
    if verdict not in ("undecided", trial.announced_verdict):
        Trial.objects.filter(pk=trial.pk).update(announced_verdict=verdict)
        details = {"procedure": procedure.pk, "kind": trial.kind, "verdict": verdict}
        audit.record(by, "trial.verdict", procedure.audit_target, **details)
        announce("trial.verdict", procedure, by=by, kind=trial.kind, verdict=verdict)
    if verdict == "worse":
        end_running_trial(by, procedure, "worse")
    elif verdict == "better" and _promotes_itself(trial) and not warnings_of(trial, *arms):
        promote_candidate(by, procedure, trial, "better")
