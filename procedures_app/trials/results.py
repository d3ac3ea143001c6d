"""A trial as the API and the admin show it."""

from datetime import datetime

from pydantic import BaseModel, Field

from procedures_app.core.outcomes.arms import ARMS
from procedures_app.core.outcomes.sequential import Verdict, gap_in_means, verdict_of
from procedures_app.models import Trial
from procedures_app.trials.counting import (
    COUNTED_FIELDS,
    MEASURES,
    ArmCounts,
    count_arms,
    count_outside,
    estimate_of,
    gap_of,
)
from procedures_app.trials.wording import ending_of, summary_of, warnings_of

_MEASURE_NAMES = {"calls": "tool_calls"}


class TrialArm(BaseModel):
    name: str = Field(examples=list(ARMS))
    version: int | None = Field(description="Null for the runs that are held out.")
    uses: int
    assigned: int = Field(description="Runs, whether or not they were reported.")
    runs: int = Field(description="Those with a given outcome.")
    successes: int
    counted: int = Field(description="Those that the verdict goes by.")
    mean: float | None = Field(description="Of what the trial is judged on, over the counted runs and after the cap.")

    @property
    def failures(self) -> int:
        return self.runs - self.successes

    @property
    def success_rate(self) -> float:
        return self.successes / max(self.runs, 1)


class TrialMeasure(BaseModel):
    name: str = Field(examples=["tool_calls", "errors", "seconds", "tokens"])
    control: float = Field(description="The mean of the runs that carry it.")
    trial: float
    difference: tuple[float, float] | None = Field(description="As for success. Null under 30 runs an arm.")


class TrialWarning(BaseModel):
    code: str = Field(examples=["uneven_arms", "missing_outcomes", "mixed_runs", "empty_arm", "fewer_successes"])
    message: str


class TrialResult(BaseModel):
    id: int
    kind: str = Field(examples=Trial.Kind.values)
    state: str = Field(examples=Trial.State.values)
    share: float
    judged_on: str = Field(examples=Trial.JudgedOn.values)
    cap: int | None = Field(description="If it is judged on a count: the most that one run counts for.")
    promote_when_better: bool
    verdict: Verdict = Field(description="Of the trial arm. A holdout that is `worse` shows that the procedure helps.")
    summary: str
    difference: tuple[float, float] | None = Field(
        description="The trial arm's `mean` less the control's: a 95% interval that holds at every look."
    )
    estimate: float | None = Field(description="That difference as it was seen.")
    arms: list[TrialArm]
    measures: list[TrialMeasure]
    outside: dict[str, int] = Field(description="Counts of `no_run_id`, `fetch`, `skill` and `out_of_scope`.")
    warnings: list[TrialWarning]
    started_at: datetime
    started_by: str
    ended_at: datetime | None
    ending: str = Field(description="Why it ended, in a sentence.")


def result_of(trial: Trial) -> TrialResult:
    control, other = arms = count_arms(trial)
    gap, estimate = gap_of(trial, arms), estimate_of(trial, arms)
    less_is_better = trial.judged_on in COUNTED_FIELDS
    numbers = trial.control.number, trial.candidate.number if trial.candidate else None
    stored = ("id", "kind", "state", "share", "promote_when_better", "started_at", "started_by", "ended_at")
    return TrialResult(
        **{name: getattr(trial, name) for name in stored},
        verdict=verdict_of(gap),
        summary=summary_of(trial, gap),
        judged_on=trial.judged_on,
        cap=trial.cap,
        difference=gap.reversed() if gap and less_is_better else gap,
        estimate=-estimate if estimate and less_is_better else estimate,
        arms=list(map(_arm, ARMS, numbers, arms)),
        measures=[_measure(name, *arms) for name in MEASURES if name in control.measures and name in other.measures],
        outside=count_outside(trial),
        warnings=[TrialWarning(**each) for each in warnings_of(trial, *arms)],
        ending=ending_of(trial),
    )


def _arm(name: str, version: int | None, arm: ArmCounts) -> TrialArm:
    judged = {"counted": arm.judged.runs, "mean": arm.judged.mean if arm.judged.runs else None}
    return TrialArm(name=name, version=version, uses=arm.uses, assigned=arm.assigned, **judged, **arm.rate._asdict())


def _measure(name: str, control: ArmCounts, other: ArmCounts) -> TrialMeasure:
    samples = control.measures[name], other.measures[name]
    means = {"control": samples[0].mean, "trial": samples[1].mean}
    return TrialMeasure(name=_MEASURE_NAMES.get(name, name), difference=gap_in_means(*samples), **means)
