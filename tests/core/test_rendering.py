import pytest

from orgchart.errors import Invalid
from procedures_app.core.documents.document import Document, parse_document
from procedures_app.core.documents.rendering import body
from tests.cast import document


def headings(**keys):
    return [line for line in body(parse_document(document(**keys))).splitlines() if line.startswith("#")]


def test_a_body_has_a_title_and_numbered_steps():
    assert headings() == ["# refund-order", "## Steps", "### 1. Look up the order", "### 2. Refund it"]


def test_a_skills_own_title_and_numbers_are_not_doubled():
    steps = [{"title": "Before you start"}, {"title": "1. Gather"}]
    expected = ["# Refunds", "## Steps", "### Before you start", "### 1. Gather"]
    assert headings(overview="# Refunds\n\nHow we do it.", steps=steps) == expected


@pytest.mark.parametrize("title", ["Phase 2 rollout", "Phase 1 rollout", "Step 3 of the wizard", "2024) was a year"])
def test_one_title_that_holds_a_number_leaves_the_numbering(title):
    assert headings(steps=[{"title": "Plan"}, {"title": title}])[2:] == ["### 1. Plan", f"### 2. {title}"]


def test_phases_that_count_from_one_are_the_authors_numbering():
    titles = ["Phase 1: Plan", "Phase 2: Build", "Tips"]
    assert headings(steps=[{"title": title} for title in titles])[2:] == [f"### {title}" for title in titles]


def test_rules_come_before_steps_and_need_none():
    assert headings(rules=["Be brief."])[:3] == ["# refund-order", "## Rules", "## Steps"]
    assert headings(steps=[], rules=["Be brief."], pitfalls=["It is slow."])[1:] == ["## Rules", "## Pitfalls"]


def test_a_document_that_says_nothing_is_refused():
    with pytest.raises(Invalid, match="steps: Give at least one step, rule or pitfall"):
        parse_document(document(steps=[]), at="draft")


def test_a_document_from_before_rules_keeps_its_stored_text_and_its_body():
    text = '{"description":"Do.","name":"a","pitfalls":["P"],"steps":[{"title":"Go"}],"trigger":"Now."}'
    stored = Document.from_stored(text)
    assert stored.stored_text() == text
    assert body(stored) == "# a\n\nDo.\n\nWhen to use: Now.\n\n## Steps\n\n### 1. Go\n\n## Pitfalls\n\n- P\n"
