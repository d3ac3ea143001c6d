"""Chooses the run whose path a draft shows, and marks which of its steps the other runs share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from procedures_app.core.learning.facts import (
    Acted,
    CameBefore,
    LookedAround,
    OnPath,
    Requested,
    Took,
    Typed,
    TypedCommand,
    WasARoutine,
    WroteFile,
)
from procedures_app.core.learning.tally import F, Tally
from procedures_app.core.learning.write.agreement import least_to_agree
from procedures_app.core.steps.effects import canonical_step, hands_over, is_check, is_exploration, is_open_ended
from procedures_app.core.steps.names import REPEAT_SUFFIX, without_table

USUAL = 0.8  # A step that fewer runs take is optional.
NEARLY_ALL = 0.9
_MOST_STAGES = 15


class Run:
    """One successful run's facts, and its path."""

    def __init__(self, facts: Mapping[str, int]) -> None:
        self.shown = Tally(dict.fromkeys(facts, 1))
        self.request = next((each.text for each in self.shown.of(Requested)), "")
        self.path = [each.step for each in sorted(self.shown.of(OnPath), key=lambda each: each.place)]
        if not self.path:  # It expired before paths were stored, or only its checks failed.
            taken = [each.step for each in self.shown.of(Took) if LookedAround(each.step) not in self.shown]
            taken.sort(key=lambda step: (facts[Took(step).key], -len(self.shown.of(CameBefore, step=step))))
            self.path = [step.removesuffix(REPEAT_SUFFIX) for step in taken]
        self.kinds = set(map(kind_of, self.path))
        self.pairs = set(combinations(dict.fromkeys(map(kind_of, self.path)), 2))  # Each in the order first taken.
        self.changes = {kind_of(step) for step in self.path if Acted(step) in self.shown}
        self.quotes = sorted(each.key for kind in (TypedCommand, WroteFile) for each in self.shown.of(kind))

    def typed(self, kind: type[Typed], step: str, place: int) -> str:
        """Return the command or the file of a step that the path has taken `place` times before."""
        return next((each.text for each in self.shown.of(kind, step=step, place=place)), "")


class Stage(NamedTuple):
    """One step of a draft."""

    step: str
    places: list[int]  # The run's takings of this step that it stands for, counted from 0.
    tools: list[str]  # The step, and then what other runs used in its place.
    acts: bool
    share: float  # Of the runs, those that took it.


def kind_of(step: str) -> str:
    """An edit and a script are two ways to do one thing, as are `find_by_email` and `find_by_phone`."""
    return "own code" if is_open_ended(step) else canonical_step(step)


class Outline:
    def __init__(self, runs: Sequence[Run], examples: list[str]) -> None:
        self.runs = runs
        self._kinds = Counter(kind for run in runs for kind in run.kinds)
        self._steps = Counter(step for run in runs for step in set(run.path))
        self._pairs = Counter(pair for run in runs for pair in run.pairs)
        self._quotes = Counter(key for run in runs for key in run.quotes)
        self._changes = {kind for run in runs for kind in run.changes}
        first = {example: at for at, example in enumerate(examples)}  # Of equal runs, an early one lets a draft settle.
        self.run = min(runs, key=lambda run: (self._shortfall(run), first.get(run.request, len(first)), run.request))
        stages = list(filter(self._is_worth_showing, self._stages())) or self._stages()
        kept = sorted(stages, key=lambda stage: (not stage.acts, -stage.share))[:_MOST_STAGES]
        self.stages = [stage for stage in stages if stage in kept]

    def number_of(self, step: str) -> int:
        """Return the number of the first stage that a step belongs to, or 0."""
        return next((at for at, stage in enumerate(self.stages, 1) if step in stage.tools), 0)

    def others(self) -> list[str]:
        """Return the changes and handovers that are not in this run's path, and that a fifth of the runs made."""
        made = [step for step, count in self._steps.items() if count >= max(2, len(self.runs) / 5)]
        made = [step for step in made if hands_over(step) or kind_of(step) in self._changes]
        return sorted(step for step in made if kind_of(step) not in self.run.kinds)

    def agreed(self, kind: type[F], **fields: object) -> list[F]:
        """Return the chosen run's facts, as `Tally.of` finds them, that the other runs share."""
        own, least = self.run.shown.of(kind, **fields), least_to_agree(len(self.runs))
        return [fact for fact in own if sum(fact in run.shown for run in self.runs) >= least]

    def has_a_substitute(self, stage: Stage) -> bool:
        """Whether most runs that did without a look-up made another, which may have done its job."""
        others = [run.kinds - run.changes - self.run.kinds for run in self.runs if kind_of(stage.step) not in run.kinds]
        return not (stage.acts or hands_over(stage.step)) and 2 * sum(map(bool, others)) > len(others)

    def _shortfall(self, run: Run) -> tuple[object, ...]:
        """The best run lacks nothing that most runs did, keeps their order, adds no change, and is short."""
        # A routine's steps are all usual, or they would not be in it.
        least = 0 if WasARoutine() in run.shown else len(self.runs) / 2
        usual = {kind for kind, n in self._kinds.items() if n > least}
        changes = usual & self._changes
        unshared = [kind for kind in run.changes if self._kinds[kind] < 2]
        is_idle = not run.changes and 2 * sum(bool(each.changes) for each in self.runs) >= len(self.runs)
        commonness = sum(map(self._quotes.__getitem__, run.quotes)) / max(len(run.quotes), 1)
        swaps = sum(self._pairs[second, first] > self._pairs[first, second] for first, second in run.pairs)
        lacks = len(changes - run.kinds), is_idle, len(unshared), len(usual - run.kinds), swaps
        return *lacks, len(run.path), -commonness, -sum(map(self._steps.__getitem__, run.path)), run.path, run.quotes

    def _stages(self) -> list[Stage]:
        stages, taken = [], Counter[str]()
        for step, repeats in groupby(self.run.path):
            places = list(range(taken[step], taken[step] + len(list(repeats))))
            taken[step] += len(places)
            kind = kind_of(step)
            alike = [other for other in self._steps if canonical_step(other) == canonical_step(step) and other != step]
            least = 2 if kind in self.run.changes else 1
            tools = [step, *sorted(each for each in alike if self._steps[each] >= least and ": " not in each + step)]
            if self._steps[step] < max(min(2, len(self.runs)), self._kinds[kind] / 2):
                tools[0] = without_table(step)
            share = self._kinds[kind] / len(self.runs)
            if places[0] and kind not in self.run.changes:  # A second look is shared by the runs that took one.
                share = sum(run.path.count(step) > 1 for run in self.runs) / len(self.runs)
            stages.append(Stage(step, places, tools, Acted(step) in self.run.shown, share))
        return stages

    def _is_worth_showing(self, stage: Stage) -> bool:
        """Every change is shown. A look-up that few other runs made was a detour."""
        if stage.acts or len(self.runs) == 1:
            return True
        least = USUAL if is_exploration(stage.step) else 0 if is_check(stage.step) else 0.25
        return stage.share >= least and stage.share * len(self.runs) > 1.5
