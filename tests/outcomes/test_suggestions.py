from datetime import timedelta

import pytest
from django.utils import timezone

from procedures_app import tasks
from procedures_app.core.transcripts.fingerprint import digest
from procedures_app.lifecycle.unpublish import unpublish
from tests.cast import published, republished, run

WITH_A_CHECK = ("get_order", "check_policy", "issue_refund")


def test_a_step_is_suggested_once_three_runs_agree_and_applying_it_changes_only_the_draft(in_use):
    in_use.work(2, WITH_A_CHECK)
    assert in_use.kinds() == []
    in_use.work(1, WITH_A_CHECK)
    assert len(in_use.stats()["suggestions"][0]["evidence"]["links"]) == 3
    entry = in_use.decide("apply", "add_step")
    assert [step["tools"] for step in entry["draft"]["steps"]] == [[tool] for tool in WITH_A_CHECK]
    assert (len(in_use.invoke()["document"]["steps"]), in_use.kinds()) == (2, [])


def test_a_dismissed_suggestion_stays_dismissed(owner, in_use):
    in_use.work(3, WITH_A_CHECK)
    in_use.decide("dismiss", "add_step")
    republished(owner, in_use.procedure, description="Second.")
    in_use.work(4, WITH_A_CHECK)
    assert in_use.kinds() == []


def test_a_suggestion_goes_away_when_it_no_longer_applies(in_use):
    in_use.work(3, WITH_A_CHECK)
    assert in_use.kinds() == ["add_step"]
    in_use.work(6)
    assert in_use.kinds() == []


def test_a_step_is_made_optional_only_if_runs_do_well_without_it(in_use):
    in_use.work(2)
    in_use.work(3, ["issue_refund"])
    assert in_use.kinds() == ["make_optional"]
    in_use.work(4, ["issue_refund"], success=False)
    assert "make_optional" not in in_use.kinds()
    in_use.work(9)
    in_use.work(40, ["issue_refund"])
    assert in_use.decide("apply", "make_optional")["draft"]["steps"][0]["optional"] is True


def test_a_recurring_error_becomes_a_pitfall(in_use):
    refused = {"tool": "issue_refund", "arguments": {"order_id": "W1"}, "error": "a reason is required"}
    mended = {"tool": "issue_refund", "arguments": {"order_id": "W1", "reason": "late"}, "result": "ok"}
    in_use.work(3, tool_calls=[*run(tools=["get_order"])["tool_calls"], refused, mended])
    assert "a reason is required" in in_use.decide("apply", "add_pitfall")["draft"]["pitfalls"][0]
    assert "add_pitfall" not in in_use.kinds()


def test_a_pitfall_that_was_dismissed_in_the_first_release_stays_dismissed(in_use):
    key = digest(["add_pitfall", '`issue_refund` can fail with "a reason is required"'])
    refused = {"tool": "issue_refund", "arguments": {"order_id": "W1"}, "error": "A reason is required"}
    mended = {"tool": "issue_refund", "arguments": {"order_id": "W1", "reason": "late"}, "result": "ok"}
    in_use.work(3, tool_calls=[*run(tools=["get_order"])["tool_calls"], refused, mended])
    assert "add_pitfall" in in_use.kinds()
    in_use.procedure.suggestions.all().delete()
    in_use.procedure.suggestions.create(kind="add_pitfall", key=key, dismissed=True)
    in_use.work(1, tool_calls=[*run(tools=["get_order"])["tool_calls"], refused, mended])
    assert "add_pitfall" not in in_use.kinds()


def test_a_clearly_worse_version_is_rolled_back_in_one_click(owner, in_use):
    in_use.work(12)
    republished(owner, in_use.procedure, description="Second.")
    in_use.work(2, success=False)
    assert "rollback" not in in_use.kinds()
    in_use.work(4, success=False)
    assert (in_use.kinds()[0], in_use.invoke()["version"]) == ("rollback", 2)
    in_use.decide("apply", "rollback")
    assert (in_use.invoke()["version"], "rollback" in in_use.kinds()) == (1, False)


def test_a_tool_that_agents_no_longer_have_is_noticed(in_use):
    def having(*names):
        in_use.work(5, ["a", "b"], loads=False, request="Other", tool_definitions=[{"name": name} for name in names])
        return in_use.kinds()

    assert having("mcp__shop__get_order", "issue_refund") == []
    assert having("issue_refund") == ["missing_tool"]
    assert having("get_order", "issue_refund") == []
    having("issue_refund")
    assert [step["title"] for step in in_use.decide("apply", "missing_tool")["draft"]["steps"]] == ["Refund it"]


def test_requests_that_keep_missing_it_become_examples_with_placeholders(in_use):
    in_use.work(3, loads=False, request="Refund order W1001 to kim@example.com")
    (example,) = in_use.decide("apply", "add_examples")["draft"]["examples"]
    assert example.startswith("Refund order <") and "W1001" not in example and "kim" not in example
    assert in_use.kinds() == []


def test_near_duplicates_are_flagged_until_one_is_withdrawn(owner, in_use):
    published(owner, "reset-password", description="Help someone to log in.")
    assert in_use.kinds() == []
    twin = published(owner, "refund-orders", description="Refunds the order.")
    assert in_use.stats()["suggestions"][0]["evidence"]["other"] == "refund-orders"
    unpublish(owner, twin.pk)
    assert in_use.kinds() == []


def test_a_procedure_unused_for_sixty_days_is_flagged(in_use, monkeypatch):
    now = timezone.now()
    for days, kinds in (59, []), (61, ["unused"]):
        monkeypatch.setattr(timezone, "now", lambda days=days: now + timedelta(days=days))
        tasks.queue_upkeep()
        assert in_use.kinds() == kinds
    assert in_use.decide("apply", "unused")["state"] == "unpublished"


@pytest.mark.parametrize("which", [0, -1])
def test_added_steps_keep_their_order_whichever_is_applied_first_and_make_no_twin_draft(in_use, which):
    tools = ["get_order", "stop_shipment", "update_stock", "create_label", "issue_refund"]
    in_use.work(3, tools)
    for _ in range(3):
        suggestion = in_use.stats()["suggestions"][which]
        entry = in_use.curator.post(f"{in_use.address}/suggestions/{suggestion['id']}/apply").json()
    assert [step["tools"] for step in entry["draft"]["steps"]] == [[tool] for tool in tools]
    assert [each["evidence_runs"] for each in in_use.curator.get("/library").json()["results"]] == [3]


def test_tools_named_only_in_text_or_in_the_list_are_not_suggested_as_steps(owner, in_use):
    steps = [{"title": "Look", "details": "Call `get_order`."}, {"title": "Pay"}]
    republished(owner, in_use.procedure, steps=steps, tools_used=["issue_refund"])
    in_use.work(3)
    assert in_use.kinds() == []


def test_a_procedures_only_step_stays_when_its_tool_is_taken_out(owner, in_use):
    in_use.work(3, ["a", "b"], loads=False, request="Other", tool_definitions=[{"name": "get_order"}])
    republished(owner, in_use.procedure, steps=[{"title": "Look", "tools": ["get_order"]}])
    in_use.work(5, ["a", "b"], loads=False, request="Other", tool_definitions=[{"name": "a"}])
    assert [step["tools"] for step in in_use.decide("apply", "missing_tool")["draft"]["steps"]] == [[]]
