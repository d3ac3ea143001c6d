import pytest

from orgchart.errors import Invalid
from procedures_app.core.documents.document import parse_document
from procedures_app.core.learning.dropping_steps import without_step
from tests.cast import document

READ = "The run called `read` with `id` from step 1 and step 2's `key` (some runs: step 2 or elsewhere); `zip`."
STEPS = [
    {"title": "Find", "tools": ["find"]},
    {"title": "Look", "tools": ["look"]},
    {"title": "Read", "tools": ["read"], "details": READ},
    {"title": "Send", "tools": ["send"], "details": "Step 3 gives it. Run `echo step 3`."},
]


def test_other_sentences_still_name_the_right_steps():
    draft = document(steps=STEPS, pitfalls=["Do not skip steps 1, 3 and 4."], tools_used=["find", "look", "other"])
    left, takers = without_step(parse_document(draft), 1)
    read = "The run called `read` with `id` from step 1 and elsewhere (some runs: elsewhere); `zip`."
    assert [step["details"] for step in left["steps"]] == ["", read, "Step 2 gives it. Run `echo step 3`."]
    assert (left["pitfalls"], left["tools_used"], takers) == (["Do not skip steps 1, 2 and 3."], ["find", "other"], [2])


def test_its_inputs_go_with_it_unless_another_step_names_them():
    inputs = [{"name": name, "description": "For `look` in step 2."} for name in ("zip", "city")]
    left = without_step(parse_document(document(steps=STEPS, inputs=inputs)), 1).changes
    assert [(each["name"], each["description"]) for each in left["inputs"]] == [("zip", "For step 2.")]


@pytest.mark.parametrize("words", ["Use what step 2 gave.", "Compare steps 1 and 2.", "Pass the id from `look`."])
def test_a_step_that_a_writers_words_rely_on_is_not_dropped(words):
    draft = document(steps=[*STEPS, {"title": "End", "details": words}], pitfalls=[words])
    with pytest.raises(Invalid, match="step 5 and the pitfalls would still rely on it"):
        without_step(parse_document(draft), 1)


@pytest.mark.parametrize(("steps", "index"), [(STEPS[:1], 0), (STEPS, 4)])
def test_the_only_step_or_a_missing_one_cannot_be_dropped(steps, index):
    with pytest.raises(Invalid, match="cannot be dropped"):
        without_step(parse_document(document(steps=steps)), index)


def test_its_title_leaves_an_outlines_description_and_a_persons_stays():
    outline = parse_document(document(steps=STEPS, description="One run's main steps: find, look, read, send."))
    assert without_step(outline, 1).changes["description"] == "One run's main steps: find, read, send."
    assert "description" not in without_step(parse_document(document(steps=STEPS)), 1).changes
