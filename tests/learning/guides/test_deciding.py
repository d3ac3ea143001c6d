from dataclasses import replace

import pytest

from orgchart.errors import Conflict, Forbidden, Invalid, NotFound
from procedures_app.core.documents import rendering
from procedures_app.learning.guides import composing
from procedures_app.learning.guides.deciding import put_in, reword, take_out
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.library.approval_rule import writers_of
from procedures_app.lifecycle.publish import publish


@pytest.mark.parametrize("is_published", [False, True])
def test_decisions_change_the_draft_at_once_and_hold_through_later_runs_and_relearning(work, owner, is_published):
    work.report("pnpm only", "tabs here", "known thing")
    if is_published:
        work.publish()
    assert put_in(owner, work.lesson("known")).in_guide
    assert take_out(owner, work.lesson("tabs")).reason == composing.TAKEN_OUT
    lesson = reword(owner, work.lesson("pnpm"), "Use pnpm.\n## Steps")
    lesson.guide.refresh_from_db()
    assert lesson.guide.draft.rules == ["Use pnpm. ## Steps", "known thing"]
    work.report("pnpm please", "tabs always", "known and changed")
    relearn(owner)
    assert work.lines() == ["Use pnpm. ## Steps", "known thing"]
    assert owner.label in writers_of(work.guide())
    put_in(owner, work.lesson("tabs"))
    assert len(work.lines()) == 3


def test_after_a_decision_new_lessons_still_reach_the_draft(work, owner):
    work.report("pnpm only", "tabs here")
    take_out(owner, work.lesson("tabs"))
    work.report("fix1 run make")
    assert work.lines() == ["pnpm only", "fix1 run make"]


def test_a_page_from_before_a_decision_cannot_publish_what_was_taken_out(work, owner):
    work.report("pnpm only", "tabs here")
    seen = work.guide()
    take_out(owner, work.lesson("tabs"))
    with pytest.raises(Conflict):
        publish(owner, seen.pk, seen.revision)


def test_taking_out_the_last_lesson_leaves_a_valid_draft(work, owner):
    work.report("pnpm only")
    take_out(owner, work.lesson("pnpm"))
    assert "no lessons" in rendering.body(work.guide().draft)
    put_in(owner, work.lesson("pnpm"))
    assert (work.lines(), work.guide().draft.overview) == (["pnpm only"], "")


def test_a_lesson_that_is_put_in_displaces_a_weaker_one_until_only_chosen_ones_are_left(work, owner):
    work.report(*(f"rule{number} short" for number in range(26)))
    room = len(work.lines())
    put_in(owner, work.lesson("rule25"))
    assert len(work.lines()) == room and work.lines()[-1] == "rule25 short"
    for number in range(room - 1):
        put_in(owner, work.lesson(f"rule{number}"))
    with pytest.raises(Conflict, match="30 lines and 1,000 tokens"):
        put_in(owner, work.lesson(f"rule{room - 1}"))
    assert work.lesson(f"rule{room - 1}").decision == ""


def test_a_direct_edit_holds_and_its_lessons_follow_it(work):
    work.report("pnpm is the only installer", "tabs here", "fix1 run make")
    work.edit(rules=["pnpm is the one installer.", "Be kind."])
    work.report("pnpm please", "tabs here", "fix1 run make twice", "fresh lesson")
    assert work.lines() == ["pnpm is the one installer.", "Be kind.", "fix1 run make"]
    assert {each.line: (each.in_guide, each.decision) for each in work.guide().lessons.all()} == {
        "pnpm is the one installer.": (True, ""),
        "tabs here": (False, "out"),
        "fix1 run make": (True, ""),
        "fresh lesson": (False, ""),
    }


def test_a_lesson_that_came_while_the_guide_was_being_read_is_suggested(work, owner):
    work.report("pnpm only")
    seen = work.guide()
    work.report("tabs here")
    publish(owner, seen.pk, seen.revision)
    assert [each["change"]["text"] for each in work.suggestions()] == ["tabs here"]


def test_only_an_editor_of_the_team_who_may_read_runs_decides(work, owner, outsider):
    work.report("pnpm only")
    lesson = work.lesson("pnpm")
    refused = {outsider: NotFound, replace(owner, team_role="viewer"): Forbidden}
    for actor, refusal in (refused | {replace(owner, reads_runs=False): Forbidden}).items():
        with pytest.raises(refusal):
            take_out(actor, lesson)
    for text in (" \n", "x" * 501, "a\0b"):
        with pytest.raises(Invalid):
            reword(owner, lesson, text)
    assert work.lines() == ["pnpm only"]
