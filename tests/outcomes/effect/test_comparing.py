from datetime import UTC, datetime

import pytest

from procedures_app.core.effect.comparing import CheckedRun, compare
from procedures_app.core.effect.lines import Hit, Line
from procedures_app.core.effect.savings import Saving, saving_of, that_stop_mistakes
from procedures_app.core.effect.wording import own_tokens_in_words
from procedures_app.core.learning.lessons.types import Detour

NOW = datetime(2026, 5, 1, tzinfo=UTC)


def runs(pattern, project=1):
    """One run for each letter: `x` hit the line."""
    hits = ({"k": Hit("error", 2)} if each == "x" else {} for each in pattern)
    return [CheckedRun(0, NOW, NOW.date(), project, frozenset(), 1, each) for each in hits]


def compared(before, after, without="", kind="fix", project=1):
    return compare(Line("k", kind, ""), runs(before), runs(after, project), runs(without), today=NOW.date())


@pytest.mark.parametrize(
    ("counts", "verdict", "stopped"),
    [
        (compared("xxx." * 10, "x" + "." * 19), "fell", 14),
        (compared("x" * 9, "." * 50), "too_few_runs", 0),
        (compared("x" * 50, "." * 9), "too_few_runs", 0),
        (compared("x..." * 5, "." * 20), "no_clear_change", 0),
        (compared("x." * 10, "x." * 10), "unheeded", 0),
        (compared("." * 20, "." * 20), "unseen", 0),
        (compared("x" * 20 + "." * 20, "." * 40), "fell_anyway", 0),
        (compared("x" * 20, "." * 20, without="." * 20), "fell_anyway", 0),
        (compared("x" * 40, "." * 40, without="x." * 20), "fell", 20),
        (compared("x" * 20, "." * 20, project=2), "other_projects", 0),
        (compared("x" * 20, "." * 20, kind="further_fix"), "fell", 0),
        (compared("x" * 20, "." * 20, kind="rule"), "fell", 0),
    ],
)
def test_a_saving_is_claimed_only_where_the_counts_bear_it_out(counts, verdict, stopped):
    claimed = sum(saving_of(counts, counts.after).stopped for _ in that_stop_mistakes({"k": counts}))

    assert (counts.verdict, claimed) == (verdict, stopped)


def test_two_lines_on_one_failure_are_added_up_once():
    lines = {"weaker": compared("x" * 20, "." * 10), "stronger": compared("x" * 20, "." * 30)}

    assert that_stop_mistakes(lines) == ["stronger"]


def test_a_text_that_costs_more_than_it_saves_says_so():
    assert own_tokens_in_words(Saving(3, Detour(calls=3, tokens=900)), 1_234).endswith(
        "up to 1,200 tokens, which is more than it saved."
    )
