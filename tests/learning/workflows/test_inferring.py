"""Inferred outcomes, from a report to drafts, statistics and corrections."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orgchart.models import AuditEvent
from procedures_app import tasks
from procedures_app.erasing.contents import erase_expired
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.models import Evidence, EvidenceTotals, Procedure, Run, RunContent, RunScore
from procedures_app.team_settings import change_settings
from tests.backups.everything import tables_holding
from tests.cast import published, republished
from tests.core.outcome_inference.talk import BAD, EDIT, FAILS, GOOD, LOOKUP, PASSES, REFUND, UNCLEAR, agent, call, talk

CONFIRMED = ["Refund order W1", LOOKUP, REFUND, agent("Refunded."), "That worked!"]


class Desk:
    def __init__(self, api):
        self.api = api("use,report,curate")

    def report(self, *parts, id="r", **keys):
        assert self.api.post("/runs", {"id": id, "infer": True, "messages": talk(*parts), **keys}).status_code < 300
        return self.shown(id)

    def label(self, success, id="r", **keys):
        assert self.api.post(f"/runs/{id}/outcome", {"success": success, **keys}).status_code == 200
        return self.shown(id)

    def shown(self, id="r"):
        tasks.run_due_jobs()
        return self.api.get(f"/runs/{id}").json()


@pytest.fixture
def desk(api):
    return Desk(api)


def state(shown):
    return shown["status"], shown["success"], shown["outcome_source"]


def by_episode(shown):
    return [(each["success"], each["outcome_source"]) for each in shown["episodes"]]


def test_nothing_is_inferred_until_the_sender_asks(desk):
    assert state(desk.report(*GOOD, infer=None)) == ("waiting", None, None)
    shown = desk.report(*GOOD)
    assert state(shown) == ("learned", True, "inferred")
    assert "checks passed" in shown["outcome_reason"] and shown["outcome_call"] == 2
    assert shown["evidence_for"]["id"] == Procedure.objects.get().pk


def test_infer_must_be_true_or_false(desk):
    refused = desk.api.post("/runs", {"infer": "yes", "messages": talk(*GOOD)})
    assert refused.status_code == 400 and "infer" in refused.json()["error"]["message"]


def test_the_teams_setting_covers_waiting_and_new_runs_and_relearning_follows_it(desk, owner):
    desk.report(*GOOD, infer=None)
    change_settings(owner, infer_outcomes=True)
    assert state(desk.shown()) == state(desk.report(*CONFIRMED, id="new", infer=None)) == ("learned", True, "inferred")
    change_settings(owner, infer_outcomes=False)
    assert desk.shown()["success"] is True
    relearn(owner)
    assert state(desk.shown()) == ("waiting", None, None)
    assert not Procedure.objects.exists()


def test_an_unclear_run_waits_says_why_and_is_evidence_of_nothing(desk):
    for parts, why in (UNCLEAR, "No check, error or word"), (["Hello", agent("Hi.")], "no tool calls"):
        shown = desk.report(*parts, id=str(len(parts)))
        assert state(shown) == ("waiting", None, None)
        assert why in shown["outcome_reason"] and why in shown["reason"]
    assert not Evidence.objects.exists()


def test_a_given_outcome_wins_whenever_it_comes(desk):
    assert state(desk.report(*GOOD, id="first", success=False)) == ("skipped", False, "given")
    desk.report(*GOOD)
    assert state(desk.report(*GOOD, success=False)) == ("skipped", False, "given")
    assert state(desk.report(*GOOD, "Perfect.")) == ("skipped", False, "given")
    assert EvidenceTotals.objects.get().runs == 0


def test_a_growing_session_is_inferred_again_and_its_draft_goes_with_its_success(desk):
    desk.report(*GOOD)
    assert Procedure.objects.count() == 1
    assert state(desk.report(*GOOD, "go on", EDIT, infer=None)) == ("waiting", None, None)
    assert not Procedure.objects.exists()
    assert state(desk.report(*GOOD, "go on", EDIT, PASSES)) == ("learned", True, "inferred")
    assert state(desk.report(*GOOD, "go on", EDIT, PASSES, "That's wrong.")) == ("skipped", False, "inferred")


def test_only_the_episodes_that_succeeded_make_drafts(desk):
    for id in "ab":
        shown = desk.report(*GOOD, *BAD, *UNCLEAR, id=id)
    assert by_episode(shown) == [(True, "inferred"), (False, "inferred"), (None, None)]
    assert [bool(each["evidence_for"]) for each in shown["episodes"]] == [True, False, False]
    assert state(shown) == ("learned", True, "inferred") and Procedure.objects.count() == 1


def test_a_session_that_fails_at_a_job_and_then_does_it_counts_as_doing_it(desk):
    for id in "ab":
        shown = desk.report(*GOOD[:-2], FAILS, *GOOD, id=id)
    assert by_episode(shown) == [(False, "inferred"), (True, "inferred")]
    evidence = desk.api.get(f"/library/{Procedure.objects.get().pk}/evidence").json()
    assert (evidence["runs"], evidence["failed_runs"]) == (2, 0)
    assert {link["call"] >= 3 for step in evidence["steps"] for link in step["links"]} == {True}


def test_an_episodes_label_outlasts_growth_and_relearning_until_the_run_is_labelled(desk, owner):
    desk.report(*GOOD, *BAD)
    assert desk.label(False, first_call=0)["success"] is False
    assert AuditEvent.objects.filter(action="run.label").count() == 1
    desk.report(*GOOD, *BAD, *UNCLEAR)
    relearn(owner)
    assert by_episode(desk.label(True, first_call=5)) == [(False, "given"), (False, "inferred"), (True, "given")]
    assert list(Evidence.objects.order_by("first_call").values_list("succeeded", flat=True)) == [False, False, True]
    assert [each[0] for each in by_episode(desk.report(*GOOD, *BAD, *UNCLEAR, success=True))] == [False, True, True]
    assert by_episode(desk.label(True)) == [(True, "given")] * 3


def test_a_label_names_an_episode_that_exists_and_a_runs_only_episode_is_the_run(desk):
    desk.report(*GOOD)
    refused = desk.api.post("/runs/r/outcome", {"success": True, "first_call": 1})
    assert refused.status_code == 400 and "They start at 0." in refused.json()["error"]["message"]
    assert state(desk.label(False, first_call=0)) == ("skipped", False, "given")


def test_an_episodes_label_goes_when_its_work_is_rewound(desk):
    def send(*chains):
        lines = {}
        for name, parts, parent in chains:
            for number, message in enumerate(talk(*parts)):
                line = {"type": message["role"], "sessionId": "r", "uuid": f"{name}{number}", "parentUuid": parent}
                lines[parent := line["uuid"]] = line | {"message": message}
        assert desk.api.post("/runs", {"infer": True, "messages": list(lines.values())}).status_code < 300
        return desk.shown()

    start, end = ("a", GOOD, None), f"a{len(talk(*GOOD)) - 1}"
    send(start, ("b", BAD, end))
    desk.label(False, first_call=0)
    desk.label(True, first_call=3)
    assert by_episode(send(start, ("b", BAD, end), ("c", UNCLEAR, end))) == [(False, "given"), (None, None)]


def test_inferred_outcomes_never_count_for_a_version_but_a_correction_does(desk, owner):
    def use(id, *parts, **keys):
        desk.api.post("/procedures/refund-order/invoke", {"run_id": id})
        return desk.report(*parts, id=id, **keys)

    def stats():
        shown = desk.api.get(f"/library/{procedure.pk}/stats").json()
        kinds = [each["kind"] for each in shown["suggestions"]]
        return sorted((each["runs"], each["successes"]) for each in shown["versions"]), kinds

    procedure = published(owner)
    good = ["Refund order W1", LOOKUP, call("issue_refund", order_id="W1")]
    bad = [*good, "That's wrong."]
    for number in range(20):
        use(f"old{number}", *good, success=True)
    republished(owner, procedure, description="Refund any order.")
    assert use("confirmed", *good, "That worked!")["success"] is True
    assert {use(f"new{number}", *bad)["success"] for number in range(20)} == {False}
    assert stats() == ([(0, 0), (20, 20)], []) and RunScore.objects.count() == 20
    for number in range(20):
        desk.label(False, id=f"new{number}")
    counts, kinds = stats()
    assert counts == [(20, 0), (20, 20)] and "rollback" in kinds


def test_runs_are_listed_by_their_outcome_and_its_source(desk):
    def ids(query):
        return sorted(each["id"] for each in desk.api.get(f"/runs?{query}").json()["results"])

    for id, parts, success in ("given", BAD, True), ("good", GOOD, None), ("bad", BAD, None), ("open", UNCLEAR, None):
        desk.report(*parts, id=id, success=success)
    assert [ids(f"outcome={each}") for each in ("success", "failure", "none")] == [["given", "good"], ["bad"], ["open"]]
    assert [ids(f"outcome_source={each}") for each in ("given", "inferred")] == [["given"], ["bad", "good"]]


@pytest.mark.parametrize("how", ["erased", "expired"])
def test_a_reason_outlives_the_runs_words_without_holding_any(desk, team, how):
    before = desk.report(*CONFIRMED[:-1], "That worked. Thanks, from all of us in Zanzibar!")
    if how == "erased":
        desk.api.send("DELETE", "/runs/r")
    else:
        RunContent.objects.update(stored_at=timezone.now() - timedelta(days=400))
        erase_expired(team.pk)
    shown = desk.shown()
    assert (shown["request"], shown["success"], shown["outcome_reason"]) == (None, True, before["outcome_reason"])
    assert tables_holding("Zanzibar") == []
    assert desk.label(False)["outcome_source"] == "given" and Run.objects.get().inferred_success is None
