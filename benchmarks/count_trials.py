"""Simulated trials on heavy-tailed counts, looked at after every run: uv run python benchmarks/count_trials.py"""

import statistics
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from procedures_app.core.outcomes.sequential import (
    Sample,
    cap_for,
    runs_needed_for_a_count,
    saving_in_counts,
    verdict_of,
)

TRIALS = 400
_Counts = NDArray[np.int64]
_Draw = Callable[[Generator, int], _Counts]
SHAPES: dict[str, _Draw] = {
    "log-normal, sigma 1.5": lambda chance, runs: chance.poisson(chance.lognormal(0, 1.5, runs)),
    "Pareto, tail 1.2": lambda chance, runs: chance.poisson(2 * chance.pareto(1.2, runs)),
    "1 run in 20 loops 100 times": lambda chance, runs: 100 * (chance.random(runs) < 0.05),
    "about 2, no long tail": lambda chance, runs: chance.poisson(2, runs),
}


def simulate(draw: _Draw, kept: float, share: float, most_runs: int, seed: int) -> tuple[str, int]:
    """The first verdict and the runs that it took, if the trial arm keeps this share of the calls."""
    chance = np.random.default_rng(seed)
    cap = cap_for(draw(chance, 50).tolist(), otherwise=0)
    counts, in_trial = draw(chance, most_runs), chance.random(most_runs) < share
    counts = np.minimum(np.where(in_trial, chance.binomial(counts, kept), counts), cap)
    for number, arms in enumerate(zip(_samples(counts, ~in_trial), _samples(counts, in_trial), strict=True), 1):
        if (verdict := verdict_of(saving_in_counts(*map(Sample._make, arms)))) != "undecided":
            return verdict, number
    return "undecided", most_runs


def _samples(counts: _Counts, in_arm: NDArray[np.bool_]) -> list[tuple[int, float, float]]:
    """An arm's runs, mean and variance after each run of the trial."""
    runs = in_arm.cumsum()
    mean, square = ((in_arm * counts**power).cumsum() / np.maximum(runs, 1) for power in (1, 2))
    return list(zip(runs.tolist(), mean.tolist(), np.maximum(square - mean**2, 0).tolist(), strict=True))


def false_verdicts(draw: _Draw, share: float, most_runs: int, trials: int = TRIALS) -> float:
    return sum(simulate(draw, 1, share, most_runs, seed)[0] != "undecided" for seed in range(trials)) / trials


def main() -> None:
    for name, draw in SHAPES.items():
        wrong = " and ".join(f"{false_verdicts(draw, share, 1_500):.1%}" for share in (0.5, 0.1))
        print(f"{name}: a false verdict within 1,500 runs in {wrong}, at shares of 50% and 10%")
        if "loops" not in name:
            runs = [simulate(draw, 0.5, 0.5, 3_000, seed)[1] for seed in range(TRIALS)]
            usual = draw(np.random.default_rng(0), 10_000)
            usual = np.minimum(usual, cap_for(usual.tolist(), otherwise=0))
            print(
                f"  half as many: median {statistics.median(runs):,.0f} runs, four in five by "
                f"{statistics.quantiles(runs, n=5)[3]:,.0f}; the admin forecasts "
                f"{runs_needed_for_a_count(usual.var(), usual.mean() / 2, 0.5):,}"
            )


if __name__ == "__main__":
    main()
