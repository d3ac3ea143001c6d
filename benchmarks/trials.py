"""Simulated trials through the product's own test, looked at after every run: uv run python benchmarks/trials.py"""

import random
import statistics

from procedures_app.core.outcomes.arms import arm_of
from procedures_app.core.outcomes.rates import Rate
from procedures_app.core.outcomes.sequential import gap_in_rates, runs_needed, verdict_of

TRIALS = 1_000


def simulate(control: float, trial: float, share: float, most_runs: int, seed: int) -> tuple[str, int]:
    """The first verdict, and the number of runs that it took."""
    chance, arms = random.Random(seed), {"control": Rate(0, 0), "trial": Rate(0, 0)}
    for number in range(1, most_runs + 1):
        arm = arm_of(f"run-{number}", f"key-{seed}", share)
        succeeded = chance.random() < (trial if arm == "trial" else control)
        arms[arm] = Rate(arms[arm].successes + succeeded, arms[arm].runs + 1)
        if (verdict := verdict_of(gap_in_rates(**arms))) != "undecided":
            return verdict, number
    return "undecided", most_runs


def share_with(verdicts: set[str], control: float, trial: float, share: float, most_runs: int) -> float:
    return sum(simulate(control, trial, share, most_runs, seed)[0] in verdicts for seed in range(TRIALS)) / TRIALS


def main() -> None:
    for rate, share in ((0.5, 0.5), (0.8, 0.5), (0.8, 0.1), (0.95, 0.5), (0.95, 0.1)):
        wrong = share_with({"better", "worse"}, rate, rate, share, 5_000)
        print(f"Both arms at {rate:.0%}, share {share:.0%}: a false verdict within 5,000 runs in {wrong:.1%}")
    for share in (0.5, 0.25, 0.1):
        stopped = share_with({"worse"}, 0.8, 0.5, share, 300)
        print(f"50% against 80%, share {share:.0%}: stopped within 300 runs in {stopped:.1%}")
    for gap in (0.05, 0.1, 0.2):
        runs = [simulate(0.8, 0.8 - gap, 0.5, 50_000, seed)[1] for seed in range(TRIALS)]
        print(
            f"{gap * 100:.0f} points below 80%, share 50%: median {statistics.median(runs):,.0f} runs, four in five by "
            f"{statistics.quantiles(runs, n=5)[3]:,.0f}; the admin forecasts {runs_needed(0.8, gap, 0.5):,}"
        )


if __name__ == "__main__":
    main()
