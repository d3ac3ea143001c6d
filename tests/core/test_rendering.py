from procedures_app.core.document import parse_document
from procedures_app.core.rendering import body
from tests.cast import document


def headings(**keys):
    return [line for line in body(parse_document(document(**keys))).splitlines() if line.startswith("#")]


def test_a_body_has_a_title_and_numbered_steps():
    assert headings() == ["# refund-order", "## Steps", "### 1. Look up the order", "### 2. Refund it"]


def test_a_skills_own_title_and_numbers_are_not_doubled():
    steps = [{"title": "Before you start"}, {"title": "1. Gather"}]
    expected = ["# Refunds", "## Steps", "### Before you start", "### 1. Gather"]
    assert headings(overview="# Refunds\n\nHow we do it.", steps=steps) == expected
