import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from procedures_app.core.text.cues import CuedPattern

PIECES = [*"abAB.|", "ab", r"\.", r"\b", r"\w", r"\x61", r"\141", "[ab]", "[])|]", "(?i:a)", "(?!ab)", "(?<=b)"]
PATTERNS = st.recursive(
    st.sampled_from(PIECES),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=4).map("".join),
        st.builds("({}){}".format, inner, st.sampled_from(["", "?", "*", "+", "{0,2}", "??"])),
        st.sampled_from(["ab?", "ab*+", "ab{0,1}"]),
    ),
    max_leaves=6,
)
TEXTS = [one + two + three for one in "abA." for two in ("", *"abB)") for three in ("", *"ab")]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(PATTERNS)
def test_a_cued_pattern_finds_what_the_plain_one_finds(pattern):
    cued, wanted = CuedPattern(pattern), [text for text in TEXTS if re.search(pattern, text)]
    assert list(filter(cued.search, TEXTS)) == [found.string for found in cued.search_each(TEXTS)] == wanted


@pytest.mark.parametrize("text", ["MISSING KEY", "m\u0130ssing key", "m\u0131s\u017fing \u212aey", "✗ Missing key"])
def test_a_match_is_found_in_any_letter_case(text):
    assert CuedPattern("(?i)missing key").search(text)


@pytest.mark.parametrize(
    ("text", "is_searched"), [("no such file", False), ("spawn git", False), ("a task", True), ("it FAILED", True)]
)
def test_only_a_text_with_a_cue_is_searched(text, is_searched):
    assert CuedPattern(r"no (such )?task|spawn \S+ failed").may_be_in(text) is is_searched
