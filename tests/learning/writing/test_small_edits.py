from itertools import permutations

import pytest

from orgchart.admin.pages import url_of
from procedures_app.core.documents.document import Document
from procedures_app.core.writer_briefs.edits import edits_between, with_edit
from procedures_app.core.writer_briefs.parts import digests_of
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from tests.cast import published
from tests.learning.writing.job import GOOD, PITFALL, cites

OURS = "Never on Friday."
CHECK = GOOD["draft"]["verification"][0]
TWO_EDITS = {
    "draft": {"pitfalls": [OURS, PITFALL], "verification": [CHECK]},
    "citations": [*cites("pitfalls.1", 1, 2), *cites("verification.0", 3)],
}


def change(job, owner, **keys):
    return edit(owner, job.procedure.pk, job.procedure.revision, keys)


@pytest.fixture
def edited(job, owner):
    change(job, owner, pitfalls=[OURS], verification=[])
    return job


@pytest.mark.parametrize("is_published", [False, True])
def test_each_edit_is_taken_or_left_by_itself(edited, owner, client, is_published):
    if is_published:
        publish(owner, edited.procedure.pk, edited.procedure.revision)
    assert [edited.propose(TWO_EDITS).json()["status"] for _ in range(2)] == ["suggested"] * 2
    edited.report(1)
    pitfall, check = edited.edits()
    assert (edited.procedure.draft.pitfalls, pitfall["unread"], PITFALL in pitfall["diff"][0]["after"]) == (
        [OURS],
        True,
        True,
    )
    client.force_login(owner.user)
    assert "No second reading" in client.get(url_of(edited.procedure, "proposal")).text
    sent = {"suggestion": pitfall["id"], "apply": "yes", "from_edits": ""}
    assert "Proposed edits" in client.post(url_of(edited.procedure, "decide"), sent, follow=True).text
    edited.decide(check, "dismiss")
    assert (edited.procedure.draft.pitfalls, edited.procedure.draft.verification) == ([OURS, PITFALL], [])
    assert (edited.edits(), edited.procedure.has_unpublished_changes) == ([], is_published)
    assert "scribe" in edited.evidence()["pitfalls"][1]["writer"]


def test_what_was_declined_is_not_proposed_again_in_other_words_or_after_its_runs_have_gone(edited):
    edited.propose(TWO_EDITS)
    edited.decide(edited.edits()[0], "dismiss")
    assert PITFALL in edited.writer.get(f"/briefs/{edited.procedure.pk}").json()["declined"][0]
    edited.propose(TWO_EDITS, draft=TWO_EDITS["draft"] | {"pitfalls": [OURS, PITFALL.replace("first", "before it")]})
    assert [CHECK in each["message"] for each in edited.edits()] == [True]
    edited.curator.send("DELETE", "/runs/r0")
    again = {"draft": {"pitfalls": [OURS, PITFALL]}, "citations": cites("pitfalls.1", 1, 2, run="r1")}
    assert (edited.propose(again).json()["status"], edited.edits()) == ("declined", [])


def test_a_written_claim_that_a_person_deleted_is_not_proposed_again(job, owner):
    job.propose()
    change(job, owner, pitfalls=[])
    assert job.propose().json()["status"] == "declined"


def test_an_edit_that_fails_its_second_reading_is_not_suggested(edited):
    assert edited.write(TWO_EDITS, ["EBADENGINE"])["status"] == "suggested"
    assert [(CHECK in each["message"], each["unread"]) for each in edited.edits()] == [(True, False)]


def test_a_refused_edit_does_not_become_the_removal_of_a_persons_text(edited):
    draft = {"pitfalls": ["Run `npm doctor`.", PITFALL], "verification": [CHECK]}
    edited.write(TWO_EDITS | {"draft": draft})
    for each in edited.edits():
        edited.decide(each, "apply")
    assert edited.procedure.draft.pitfalls == [OURS, PITFALL]


def test_a_model_that_rewrites_a_persons_text_is_told_to_change_less(job, owner):
    change(job, owner, pitfalls=[f"Rule {number}." for number in range(9)])
    assert "that matter most" in job.answer(job.question(), {"draft": {"pitfalls": []}}).json()["message"]


def test_applying_keeps_what_a_person_wrote_since_and_takes_no_others_name(edited, owner):
    published(owner, GOOD["draft"]["name"])
    edited.propose(TWO_EDITS, draft=TWO_EDITS["draft"] | {"name": GOOD["draft"]["name"], "description": "Theirs."})
    change(edited, owner, pitfalls=["Nor on Monday."], description="Ours.")
    for each in edited.edits():
        edited.decide(each, "apply")
    draft = edited.procedure.draft
    assert (draft.name, draft.description, draft.pitfalls) == (
        "release-the-package-2",
        "Ours.",
        ["Nor on Monday.", PITFALL],
    )


def test_a_stored_suggestion_that_replaces_several_keys_still_applies_whole(edited):
    procedure, keys = edited.procedure, {"description": "Theirs.", "pitfalls": [PITFALL]}
    proposal = procedure.proposals.create(is_applied=False, draft=keys, parts=[])
    given = {"draft": keys, "replaces": digests_of(procedure.draft, keys), "by": "scribe"}
    procedure.suggestions.create(proposal=proposal, kind="proposal", key="proposal", message="New text.", change=given)
    edited.decide(*edited.edits(), "apply")
    assert edited.procedure.draft.model_dump(include=set(keys)) == keys


@pytest.mark.parametrize(
    ("titles", "count"), [("a x b c", 1), ("c a b", 1), ("a c", 1), ("a x c", 1), ("x y a b", 3), ("a x y z c", 4)]
)
def test_the_edits_of_steps_give_the_writers_steps_in_whatever_order_they_are_taken(titles, count):
    def document(titles):
        return Document(name="n", description="D.", steps=[{"title": f"{t} {t}{t}"} for t in titles.split()])

    edits = edits_between(document("a b c"), document(titles).model_dump(include={"steps"}))
    assert len(edits) == count
    for order in permutations(edits):
        result = document("a b c")
        for each in order:
            result = with_edit(result, each)
        assert result == document(titles)
