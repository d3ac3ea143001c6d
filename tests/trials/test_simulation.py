"""Seeded trials through the product's own test, looked at after every run. benchmarks/trials.py has longer ones."""

import numpy as np
import pytest

from benchmarks.trials import share_with
from procedures_app.core.outcomes.sequential import Sample, gap_in_means, runs_needed

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize(("rate", "share"), [(0.8, 0.5), (0.95, 0.1)])
def test_equal_arms_seldom_get_a_verdict(rate, share):
    assert share_with({"better", "worse"}, rate, rate, share, 500) <= 0.05


def test_a_canary_at_50_against_80_is_stopped_within_300_runs():
    assert share_with({"worse"}, 0.8, 0.5, 0.5, 300) >= 0.9


def test_the_forecast_is_long_enough_for_four_trials_in_five():
    assert 0.8 <= share_with({"worse"}, 0.8, 0.6, 0.25, runs_needed(0.8, 0.2, 0.25)) <= 0.95


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_a_few_very_long_runs_seldom_mark_equal_arms_as_different(share):
    def is_marked(random):
        seconds, in_trial = random.lognormal(0, 2, 1_000), random.random(1_000) < share
        looks = ([seconds[:end][in_trial[:end] == arm] for arm in (False, True)] for end in range(100, 1_001, 20))
        gaps = (gap_in_means(*(Sample(len(arm), arm.mean(), arm.var()) for arm in arms)) for arms in looks)
        return any(gap and gap.is_clear for gap in gaps)

    assert sum(is_marked(np.random.default_rng(seed)) for seed in range(100)) <= 5
