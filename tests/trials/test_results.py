"""Counting, verdicts, and what follows from them."""

import re

import pytest

from orgchart.models import AuditEvent
from procedures_app.core.outcomes.arms import arm_of
from procedures_app.core.transcripts.reading import read_report
from tests.cast import run
from tests.contract.interfaces import Mcp
from tests.core.transcripts.samples import export, span, tool_span


def test_a_worse_canary_stops_by_itself_and_says_so(desk):
    desk.start()
    result = desk.work(30, trial=False)
    assert (result["state"], result["verdict"]) == ("stopped", "worse") and "stopped by itself" in result["ending"]
    assert re.fullmatch(r"Version 2 succeeds \d+ to 100 points less often than version 1\.", result["summary"])
    assert (desk.statuses(), desk.versions_given()) == (["canonical", "superseded"], {1})
    assert AuditEvent.objects.get(action="trial.stop").actor == "worker"


def test_a_better_canary_waits_and_is_announced_once(desk):
    desk.start()
    desk.work(30, control=False)
    result = desk.work(5, control=False)
    assert (result["state"], result["verdict"]) == ("running", "better")
    assert AuditEvent.objects.get(action="trial.verdict").details["verdict"] == "better"


def test_a_better_canary_is_promoted_if_the_curator_said_so(desk):
    desk.start(promote_when_better=True)
    assert (desk.work(30, control=False)["state"], desk.versions_given()) == ("promoted", {2})


def test_a_holdout_says_what_the_procedure_adds(desk):
    desk.start("holdout")
    result = desk.work(30, trial=False)
    assert (result["state"], result["verdict"]) == ("stopped", "worse")
    assert re.fullmatch(
        r"With version 1, a run succeeds \d+ to 100 points more often than with none\.", result["summary"]
    )


def test_equal_arms_stay_undecided_and_show_the_work_that_each_took(desk):
    desk.start()
    failing = [{"tool": "get_order", "error": "No such order"}, {"tool": "get_order", "result": "ok"}]
    long = {"tool_calls": failing, "duration_seconds": 9, "total_tokens": 500}
    result = desk.work(80, control=long, trial={"duration_seconds": 4.5})
    assert result["verdict"] == "undecided" and result["summary"].startswith("No difference is clear yet")
    measures = {
        each["name"]: (each["control"], each["trial"], each["difference"][1] < 0) for each in result["measures"]
    }
    assert measures == {"tool_calls": (2, 1, True), "errors": (1, 0, True), "seconds": (9, 4.5, True)}
    assert result["warnings"] == []


def test_only_given_outcomes_count_and_a_correction_is_followed(desk, owner):
    desk.start(share=1)
    for run_id in ("given", "inferred", "own", "twice", "twice"):
        desk.invoke(run_id)
    desk.agent.post("/runs", run("given", ["some_other_tool"])), desk.agent.post("/runs", run("twice", success=False))
    checked = [{"tool": "Bash", "arguments": {"command": "pytest"}, "result": "3 passed"}]
    desk.agent.post("/runs", run("inferred", success=None, infer=True, tool_calls=checked))
    Mcp(owner, "report").tool("report_run", **run("own"))
    assert desk.result()["arms"][1] == {
        "name": "trial",
        "version": 2,
        "uses": 5,
        "assigned": 4,
        "runs": 2,
        "successes": 1,
        "counted": 2,
        "mean": 0.5,
    }
    desk.agent.post("/runs/twice/outcome", {"success": True})
    assert desk.result()["arms"][1]["successes"] == 2


def test_outcomes_after_the_end_count_in_their_arm_and_leave_the_verdict(desk):
    desk.start()
    arms = {f"late-{n}": desk.invoke(f"late-{n}")["arm"] for n in range(30)}
    desk.curator.post(f"{desk.address}/trial/stop")
    for run_id, arm in arms.items():
        desk.agent.post("/runs", run(run_id, ["get_order"], success=arm == "trial"))
    result = desk.result()
    assert (sum(arm["runs"] for arm in result["arms"]), result["verdict"]) == (30, "undecided")


def test_lopsided_missing_outcomes_warn_and_hold_back_a_promotion(desk):
    desk.start(promote_when_better=True)
    for run_id in (f"crash-{n}" for n in range(120)):
        if desk.invoke(run_id)["arm"] == "control":
            desk.agent.post("/runs", run(run_id, ["get_order"], success=False))
    result = desk.work(30, control=False)
    assert (result["state"], result["verdict"]) == ("running", "better")
    assert [each["code"] for each in result["warnings"]] == ["missing_outcomes"]


def test_arms_of_the_wrong_size_warn(desk):
    desk.start()
    for run_id in (f"r{n}" for n in range(60)):
        if arm_of(run_id, "fixed", 0.5) == "trial":
            desk.invoke(run_id)
    assert [each["code"] for each in desk.result()["warnings"]] == ["uneven_arms"]


@pytest.mark.parametrize("value", [{"input": 3}, "many", -1, True, 10**30, None])
def test_a_cost_that_is_no_amount_refuses_no_run(value):
    cost = read_report(run(total_tokens=value, duration_seconds=value)).cost
    assert (cost.seconds, cost.tokens) == (None, None)


def test_a_traces_tokens_are_counted_once_and_its_time_is_from_first_to_last():
    def usage(sent, got):
        return {"gen_ai.usage.input_tokens": str(sent), "gen_ai.usage.output_tokens": str(got)}

    root = span(1, usage(30, 3), endTimeUnixNano=str(2 * 10**9 + 1))
    spans = [root, span(2, usage(10, 1)), span(3, usage(20, 2), endTimeUnixNano="soon"), tool_span(4, "get_order")]
    cost = read_report(export(*spans)).cost
    assert (cost.seconds, cost.tokens) == (2, 33)
