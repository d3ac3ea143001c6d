import pytest
import yaml
from hypothesis import given
from skills_ref.parser import parse_frontmatter
from skills_ref.validator import validate_metadata

from orgchart.errors import Refusal
from procedures_app.core.documents import rendering
from procedures_app.core.documents.document import parse_document
from procedures_app.core.formats.skills.skill_keys import trigger_in
from procedures_app.core.formats.skills.skill_reading import read_skill
from procedures_app.core.formats.skills.skill_writing import exported_skill_text, front_matter, skill_text
from tests.cast import document
from tests.core.formats.documents import damaged, documents, seeded

BODY = "# Refunds\n\nBe kind.\n\n## Look\n\n```sh\n## not a step\n```\n\n### Closely\n\nVery.\n\n## Decide\n\nNow.\n"
SKILL = "---\nname: refund\ndescription: Refunds. Use when money is owed.\nargument-hint: [order]\n---\n\n" + BODY


def read(text, folder="folder"):
    return read_skill(text.encode(), folder).document


@seeded
@given(documents)
def test_any_export_is_valid_and_comes_back_unchanged(original):
    text = exported_skill_text(original)
    assert validate_metadata(parse_frontmatter(text)[0]) == []
    back = read_skill(text.encode(), "x", [file.model_dump() for file in original.files]).document
    assert back.stored_text() == original.stored_text()
    assert yaml.safe_load(skill_text(original).split("---")[1]) == front_matter(original)


@seeded
@given(damaged(SKILL.encode()))
def test_a_damaged_skill_is_read_or_refused_with_a_line(content):
    try:
        assert read_skill(content, "folder").document.steps
    except Refusal as refusal:
        assert refusal.line >= 1


def test_headings_become_steps_and_agents_get_them_nested_as_written():
    found = read(SKILL)
    assert [step.title for step in found.steps] == ["Look", "Decide"]
    assert (found.trigger, found.metadata) == ("Use when money is owed.", {"argument-hint": "[order]"})
    assert "### 1. Look\n\n```sh\n## not a step\n```\n\n#### Closely" in rendering.body(found)
    assert skill_text(found).endswith("---\n\n" + BODY)


@pytest.mark.parametrize("saved", ["\ufeff" + SKILL.replace("\n", "\r\n"), "\n" + SKILL, f"````skill\n{SKILL}````\n"])
def test_a_skill_reads_the_same_however_it_was_saved(saved):
    assert read(saved) == read(SKILL)


def test_a_missing_name_and_description_are_filled_with_warnings():
    reading = read_skill(BODY.encode(), "Café_Refunds")
    assert (reading.document.name, reading.document.description) == ("cafe-refunds", "Be kind.")
    assert len(reading.warnings) == 2


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Use for: refunds", "Use for: refunds"),
        ("One\n  and Two: three", "One and Two: three"),
        ("'It's good'", "It's good"),
        ('"Never closed', '"Never closed'),
        ("[OLD] Refunds", "[OLD] Refunds"),
    ],
)
def test_front_matter_with_a_plain_meaning_is_read(written, meant):
    assert read(f"---\nname: A B\ndescription: {written}\nlicense: MIT\n---\n{BODY}").description == meant


@pytest.mark.parametrize(
    ("description", "trigger"),
    [
        ("Reads PDFs. Use when given one, e.g. A form. Fast.", "Use when given one, e.g. A form."),
        ("Reads PDFs. This skill should be used when given one.", "This skill should be used when given one."),
        ("Reads PDFs. Do not use when offline.", ""),
        ("Reads PDFs. Do not use when offline. Use when online.", "Use when online."),
    ],
)
def test_the_trigger_is_the_use_when_sentence(description, trigger):
    assert trigger_in(description) == trigger


def test_agents_get_neither_examples_nor_a_grant_of_tools():
    keys = {"examples": ["hidden words"], "tools_used": ["Bash"], "pitfalls": ["Twice"], "inputs": [{"name": "id"}]}
    text = skill_text(parse_document(document(**keys)))
    assert not any(words in text for words in ["hidden words", "allowed-tools", "proclib-exact"])
    nested = read(f"---\nname: a\ndescription: b\nmetadata:\n  allowed-tools: Bash\n---\n{BODY}")
    assert "allowed-tools" not in front_matter(nested)


def test_an_edit_to_an_exported_skill_wins_over_its_exact_copy():
    original = parse_document(document(description="long " * 300, steps=[{"title": "Go", "details": "## Slowly"}]))
    edited = read(exported_skill_text(original).replace("\n### Slowly", "\nQuickly"))
    assert (edited.steps[0].details, edited.description) == ("Quickly", original.description)


def test_a_misspelt_role_is_refused_and_another_tools_scope_is_only_kept():
    with pytest.raises(Refusal, match="Use one of team"):
        read(SKILL.replace("name:", "scope: role:Manger\nname:"))
    assert read(SKILL.replace("name:", "scope: project\nname:")).metadata["scope"] == "project"


def test_an_export_whose_steps_were_all_removed_is_refused():
    with pytest.raises(Refusal, match="steps"):
        read("---\nname: a\nmetadata:\n  proclib-layout: numbered\n---\n## Tools\n- `x`\n")


def test_a_heading_that_a_no_break_space_spoils_is_told():
    [warning] = read_skill(
        SKILL.replace("## Decide", "##\xa0Decide").replace("## not", "##\xa0not").encode(), "a"
    ).warnings
    assert "Decide' is read as text, not as a heading" in warning
