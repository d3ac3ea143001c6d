"""How a run followed a version, as facts for a tally. All of it comes from tool calls.

Each is labelled with the run's outcome: `success`, `failure`, or if self-reported `said success` or `said failure`.
"""

from collections.abc import Collection, Mapping

from procedures_app.core.documents.document import Step
from procedures_app.core.learning.facts import Ran
from procedures_app.core.learning.keys import Fact, StepName, labelled, with_label
from procedures_app.core.learning.tally import Tally
from procedures_app.core.outcomes.rates import Rate
from procedures_app.core.steps.names import does_step

_MOST_ADDED = 30


class MadeCalls(Fact, kind="calls"):
    number: int


class Did(Fact, kind="done"):
    index: int  # Of a step in the version. A call for it worked.


class FailedAt(Fact, kind="failed"):
    index: int  # Of a step that it tried, and for which no call worked.


class Added(Fact, kind="added"):
    step: StepName  # No step of the version names it, and the call worked.


class AddedAfter(Fact, kind="after"):
    step: StepName
    index: int  # Of the version's step that was done last before it, or -1.
    addition: StepName  # The last addition since then, if any.


class OutcomeTally:
    """The counts of one version's runs: either of those that gave their own outcome, or of the others."""

    def __init__(self, counts: Mapping[str, int], *, self_reported: bool = False) -> None:
        self.successes, self.failures = (
            Tally(with_label(_outcome(success, self_reported), counts)) for success in (True, False)
        )
        self.rate = self.rate_of(Ran())

    def rate_of(self, fact: Fact) -> Rate:
        """Return the success rate among the runs of which a fact is true."""
        successes = self.successes.count(fact)
        return Rate(successes, successes + self.failures.count(fact))

    def with_and_without(self, fact: Fact) -> tuple[Rate, Rate]:
        having = self.rate_of(fact)
        return having, Rate(self.rate.successes - having.successes, self.rate.runs - having.runs)

    def added_tools(self) -> list[str]:
        """Return the tools that runs used though no step names them, commonest first."""
        added = {*self.successes.of(Added), *self.failures.of(Added)}
        return [each.step for each in sorted(added, key=lambda each: (-self.rate_of(each).runs, each.step))]


def key_of(fact: Fact, *, success: bool, self_reported: bool = False) -> str:
    return labelled(_outcome(success, self_reported), fact)


def _outcome(success: bool, self_reported: bool) -> str:
    return f"{'said ' * self_reported}{'success' if success else 'failure'}"


def facts_of(
    taken: list[str], calls: int, steps: list[Step], *, success: bool, self_reported: bool, failed: Collection[int] = ()
) -> list[str]:
    """Return the keys of a run's facts. `failed` has the places in `taken` of the steps that did not work."""
    if self_reported:
        return [key_of(Ran(), success=success, self_reported=True)]
    facts = [Ran(), MadeCalls(calls)]
    matching = {name: [at for at, step in enumerate(steps) if does_step(name, step.tools)] for name in set(taken)}
    tried: set[int] = set()
    done: set[int] = set()
    added: list[str] = []
    last, before, failed = -1, "", set(failed)
    for place, name in enumerate(taken if steps else ()):
        if matching[name]:
            last, before = _step_taken(matching[name], tried, last, steps), ""
            tried.add(last)
            done.update(() if place in failed else [last])
        elif place not in failed and name not in added and len(added) < _MOST_ADDED:
            facts += [Added(name), AddedAfter(name, last, before)]
            added.append(before := name)
    return [key_of(fact, success=success) for fact in [*facts, *map(Did, done), *map(FailedAt, tried - done)]]


def _step_taken(matching: list[int], tried: set[int], last: int, steps: list[Step]) -> int:
    """Return which of the matching steps a call performs. "Test again" is not done by testing before the fix."""
    for earlier, index in zip([-1, *matching], matching, strict=False):
        is_next = (
            earlier < 0 or last > earlier or all(step.optional or not step.tools for step in steps[earlier + 1 : index])
        )
        if index not in tried:
            return index if is_next else earlier
    return matching[-1]
