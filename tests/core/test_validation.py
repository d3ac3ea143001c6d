import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgchart.errors import TooLarge
from procedures_app.core import limits
from procedures_app.core.validation import count_values, load_json

TEXT = st.text('a,[{"\\')
VALUES = st.recursive(
    TEXT | st.integers(), lambda inner: st.lists(inner, min_size=1) | st.dictionaries(TEXT, inner, min_size=1)
)


def inside(value):
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(1 + inside(item) for item in items)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(VALUES)
def test_values_are_counted_without_what_their_strings_hold(value):
    assert count_values(json.dumps(value)) == inside(value)


def test_the_limit_on_values_is_exact_and_spares_long_text(monkeypatch):
    monkeypatch.setattr(limits, "VALUES", 10)
    most = {str(number): '",' * 100 for number in range(10)}
    assert load_json(json.dumps(most).encode("utf-16")) == most
    with pytest.raises(TooLarge, match="10 values"):
        load_json(json.dumps(most | {"more": 1}))
