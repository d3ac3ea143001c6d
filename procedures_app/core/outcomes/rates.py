"""Statistics of success rates."""

import math
from collections.abc import Mapping
from typing import NamedTuple

ENOUGH_RUNS = 10
_Z_95 = 1.959964
# Far above a single test's 1.64, because the test is repeated after every run. benchmarks/outcomes.py checks it.
_CLEAR_Z = 2.75
_CLEAR_DROP = 0.1
_LEAST_NEW_RUNS = 5


class Rate(NamedTuple):
    successes: int
    runs: int

    @property
    def share(self) -> float:
        return self.successes / self.runs if self.runs else 0.0

    @property
    def failures(self) -> int:
        return self.runs - self.successes

    def __str__(self) -> str:
        return f"{self.successes} of {self.runs} runs ({self.share:.0%})"


def wilson_interval(rate: Rate) -> tuple[float, float]:
    weight = _Z_95**2 / rate.runs
    centre = (rate.share + weight / 2) / (1 + weight)
    spread = math.sqrt(weight * rate.share * (1 - rate.share) + weight**2 / 4) / (1 + weight)
    return max(0.0, centre - spread), min(1.0, centre + spread)


def is_clearly_worse(new: Rate, old: Rate, *, comparisons: int = 1) -> bool:
    """A likelihood-ratio test of one shared rate against two. Each further comparison raises the bar."""
    if new.runs < _LEAST_NEW_RUNS or old.runs < ENOUGH_RUNS or old.share - new.share < _CLEAR_DROP:
        return False
    both = Rate(new.successes + old.successes, new.runs + old.runs)
    gain = _log_likelihood(new) + _log_likelihood(old) - _log_likelihood(both)
    return gain >= _CLEAR_Z**2 / 2 + math.log(comparisons)


def _log_likelihood(rate: Rate) -> float:
    return sum(count * math.log(count / rate.runs) for count in (rate.successes, rate.runs - rate.successes) if count)


def median_of(histogram: Mapping[int, int]) -> float | None:
    total, passed, middle = sum(histogram.values()), 0, []
    for value, count in sorted(histogram.items()):
        middle += [value for place in ((total - 1) // 2, total // 2) if passed <= place < passed + count]
        passed += count
    return sum(middle) / 2 if middle else None
