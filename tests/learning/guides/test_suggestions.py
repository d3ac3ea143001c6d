from procedures_app.learning.guides.deciding import take_out
from procedures_app.lifecycle.rollback import rollback
from tests.cast import published


def test_once_published_a_new_lesson_is_a_suggestion_to_apply_or_dismiss(work):
    work.report("pnpm only")
    work.publish()
    work.report("fix1 run make", "tabs here", "known thing", "pnpm please")
    fix, tabs = work.suggestions()
    assert (fix["kind"], fix["message"]) == ("add_lesson", "Add a fix, seen in 1 run: fix1 run make")
    assert work.lines() == ["pnpm only"]
    assert (work.decide("apply", fix).status_code, work.decide("dismiss", tabs).status_code) == (200, 200)
    work.report("tabs always")
    assert (work.lines(), work.suggestions()) == (["pnpm only", "fix1 run make"], [])
    assert work.guide().canonical.document.pitfalls == []


def test_a_full_guide_is_offered_only_a_stronger_lesson_and_needs_room_for_it(work, owner):
    work.report(*(f"rule{number} short" for number in range(30)))
    work.publish()
    assert work.suggestions() == []
    work.report("rule29 short")
    (suggestion,) = work.suggestions()
    assert work.decide("apply", suggestion).json()["error"]["code"] == "guide_full"
    take_out(owner, work.lesson("rule3"))
    assert work.decide("apply", suggestion).status_code == 200


def test_after_a_rollback_a_lesson_joins_the_text_that_is_live(work, owner):
    work.report("pnpm only")
    work.publish()
    work.edit(rules=["Skip the tests."])
    rollback(owner, work.publish().pk, 1)
    work.report("tabs here")
    work.decide("apply", *work.suggestions())
    assert work.lines() == ["pnpm only", "tabs here"]


def test_a_guide_counts_its_uses_and_runs_and_gets_no_suggestion_that_is_for_workflows(work, owner):
    work.report("pnpm only")
    guide = work.publish()
    published(owner, "twin", description=guide.draft.description, trigger=guide.draft.trigger)
    for number in range(1, 7):
        work.agent.post("/procedures/shop-guide/invoke", {"run_id": f"r{number}"}, X_Proclib_Project="shop")
        work.report("pnpm only", success=number > 1)
    stats = work.curator.get(f"/library/{guide.pk}/stats").json()
    (version,) = stats["versions"]
    assert [version[key] for key in ("uses", "runs", "successes", "steps", "added_tools")] == [6, 6, 5, [], []]
    assert stats["suggestions"] == []
    assert work.curator.get(f"/library/{guide.pk}/routing").json()["warnings"] == []
