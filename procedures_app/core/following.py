"""How a run followed a version, as facts for a tally. All of it comes from tool calls.

run, calls N        true of every run; it made N calls
done I              it took the step at index I
added S, after S I  it took S, which no step names; step I was the last one done before S (-1 for none)

Each starts with the run's outcome: `success`, `failure`, or for a self-reported run `said success` or `said failure`.
"""

from procedures_app.core.document import Step
from procedures_app.core.mining.steps import does_step
from procedures_app.core.mining.tally import Tally, fact
from procedures_app.core.outcomes import Rate

_MOST_ADDED = 30


def facts_of(taken: list[str], calls: int, steps: list[Step], *, success: bool, self_reported: bool) -> list[str]:
    outcome = f"{'said ' * self_reported}{'success' if success else 'failure'}"
    if self_reported:
        return [fact(outcome, "run")]
    facts = [("run",), ("calls", str(calls))]
    last, added = -1, 0
    for name in dict.fromkeys(taken) if steps else ():
        done = [index for index, step in enumerate(steps) if does_step(name, step.tools)]
        facts += [("done", str(index)) for index in done]
        if done:
            last = done[0]
        elif (added := added + 1) <= _MOST_ADDED:
            facts += [("added", name), ("after", name, str(last))]
    return [fact(outcome, *parts) for parts in dict.fromkeys(facts)]


def rate_of(tally: Tally, *parts: str, prefix: str = "") -> Rate:
    """Among the runs of which a fact is true."""
    successes = tally.count(f"{prefix}success", *parts)
    return Rate(successes, successes + tally.count(f"{prefix}failure", *parts))


def with_and_without(tally: Tally, *parts: str) -> tuple[Rate, Rate]:
    every, having = rate_of(tally, "run"), rate_of(tally, *parts)
    return having, Rate(every.successes - having.successes, every.runs - having.runs)


def added_tools(tally: Tally) -> list[str]:
    """Commonest first."""
    names = {name for outcome in ("success", "failure") for (name,), _ in tally.of(outcome, "added")}
    return sorted(names, key=lambda name: (-rate_of(tally, "added", name).runs, name))
