from hypothesis import given, settings
from hypothesis import strategies as st

from procedures_app.core.documents.diffing import PART_LABELS, compare, compare_text
from procedures_app.core.documents.document import Document, parse_document
from tests.cast import document

texts = st.text("ab é.\r\n", max_size=40)


@given(texts, texts)
@settings(derandomize=True, database=None, deadline=None)
def test_the_pieces_spell_both_texts(before, after):
    pieces = compare_text(before, after)
    assert "".join(text for kind, text in pieces if kind != "added") == before
    assert "".join(text for kind, text in pieces if kind != "removed") == after


def test_only_the_changed_word_is_marked_even_in_a_long_text():
    padding = "word " * 50_000
    pieces = compare_text(f"{padding}old {padding}", f"{padding}new {padding}")
    assert [piece for piece in pieces if piece.kind != "same"] == [("removed", "old "), ("added", "new ")]


def test_every_key_of_a_document_is_compared():
    assert set(PART_LABELS) == set(Document.model_fields)


def test_only_the_parts_that_differ_are_given():
    changes = compare(parse_document(document()), parse_document(document(scope="org", pitfalls=["Mind the gap"])))
    assert [change.label for change in changes] == ["Who gets it", "Pitfalls"]
