import pytest

from procedures_app.core.text.english import is_word, may_be_a_name


@pytest.mark.parametrize(
    ("text", "is_a_word", "is_a_name"),
    [
        ("Refund", True, False),
        ("baker", True, True),
        ("margaret", False, True),
        ("refun", False, False),
        ("refund refundable", False, False),
        ("", False, False),
    ],
)
def test_only_a_whole_entry_of_the_lists_is_a_word_or_a_name(text, is_a_word, is_a_name):
    assert (is_word(text), may_be_a_name(text)) == (is_a_word, is_a_name)
