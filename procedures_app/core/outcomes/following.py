"""How a run followed a version, as facts for a tally. All of it comes from tool calls.

run, calls N        true of every run; it made N calls
done I              it took the step at index I, and the call worked
failed I            it tried that step, and no call for it worked
added S             it took S, which no step names, and the call worked
after S I A         step I was the last one done before S (-1 for none), and A the last addition since, if any

Each starts with the run's outcome: `success`, `failure`, or for a self-reported run `said success` or `said failure`.
"""

from collections.abc import Collection

from procedures_app.core.documents.document import Step
from procedures_app.core.learning.tally import Tally, fact
from procedures_app.core.outcomes.rates import Rate
from procedures_app.core.steps.names import does_step

_MOST_ADDED = 30


def facts_of(
    taken: list[str], calls: int, steps: list[Step], *, success: bool, self_reported: bool, failed: Collection[int] = ()
) -> list[str]:
    """`failed` has the places in `taken` of the steps that did not work."""
    outcome = f"{'said ' * self_reported}{'success' if success else 'failure'}"
    if self_reported:
        return [fact(outcome, "run")]
    facts = [("run",), ("calls", str(calls))]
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
            facts += [("added", name), ("after", name, str(last), before)]
            added.append(before := name)
    facts += [("done", str(index)) for index in done] + [("failed", str(index)) for index in tried - done]
    return [fact(outcome, *parts) for parts in dict.fromkeys(facts)]


def _step_taken(matching: list[int], tried: set[int], last: int, steps: list[Step]) -> int:
    """Return which of the matching steps a call performs. "Test again" is not done by testing before the fix."""
    for earlier, index in zip([-1, *matching], matching, strict=False):
        is_next = (
            earlier < 0 or last > earlier or all(step.optional or not step.tools for step in steps[earlier + 1 : index])
        )
        if index not in tried:
            return index if is_next else earlier
    return matching[-1]


def rate_of(tally: Tally, *parts: str, prefix: str = "") -> Rate:
    """Return the success rate among the runs of which a fact is true."""
    successes = tally.count(f"{prefix}success", *parts)
    return Rate(successes, successes + tally.count(f"{prefix}failure", *parts))


def with_and_without(tally: Tally, *parts: str) -> tuple[Rate, Rate]:
    every, having = rate_of(tally, "run"), rate_of(tally, *parts)
    return having, Rate(every.successes - having.successes, every.runs - having.runs)


def added_tools(tally: Tally) -> list[str]:
    """Return the tools that runs used though no step names them, commonest first."""
    names = {name for outcome in ("success", "failure") for (name,), _ in tally.of(outcome, "added")}
    return sorted(names, key=lambda name: (-rate_of(tally, "added", name).runs, name))
