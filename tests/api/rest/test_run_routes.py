import json

import pytest

from orgchart.actor import operator
from orgchart.admin.pages import url_of
from orgchart.agents import create_agent
from procedures_app.core.transcripts.reading import read_report
from procedures_app.models import Job, Run, RunContent
from procedures_app.runs.intake import report_run
from procedures_app.tasks import run_due_jobs
from tests.cast import run
from tests.core.transcripts.test_real_life import INPUTS


def test_a_repeat_or_a_continuation_counts_once_and_anything_else_conflicts(api):
    reporter = api("report")
    longer = run(tools=["get_order", "cancel_order", "notify"])
    answers = [reporter.post("/runs", each) for each in (run(), run(), longer, run(), run(tools=["x", "y", "z", "w"]))]
    assert [each.status_code for each in answers] == [202, 200, 200, 409, 409]
    assert (Run.objects.get().steps, Job.objects.filter(kind="learn").count()) == (LONGER, 1)


@pytest.mark.parametrize("change", [{"success": False}, {"request": "Something else"}])
def test_the_same_calls_with_another_story_conflict(api, change):
    reporter = api("report")
    assert [reporter.post("/runs", each).status_code for each in (run(), run() | change)] == [202, 409]


def test_a_run_without_an_id_gets_one_from_its_content(api):
    reporter = api("report")
    ids = [reporter.post("/runs", each).json()["id"] for each in (run(None), run(None), run(None, request="Other"))]
    assert ids[0] == ids[1] != ids[2]


def test_a_late_retry_does_not_undo_a_corrected_outcome(api):
    reporter = api("report")
    assert reporter.post("/runs", run(success=None)).json()["status"] == "waiting"
    assert reporter.post("/runs", run()).json()["status"] == "pending"
    reporter.post("/runs/run-1/outcome", {"success": False})
    assert reporter.post("/runs", run()).status_code == 200
    assert Run.objects.get().success is False


@pytest.mark.parametrize("other", [{}, {"person": "kim@example.com"}, {"agent": "sales"}])
def test_only_a_runs_own_person_and_agent_reach_it(owner, api, other):
    create_agent(owner, "sales")
    own, stranger = api("report", person="kim@example.com", agent="sales"), api("report", **other)
    own.post("/runs", run())
    assert stranger.get("/runs/run-1").status_code == 404
    assert stranger.post("/runs/run-1/outcome", {"success": False}).status_code == 404
    assert stranger.post("/runs", run(tools=["get_order", "cancel_order", "more"])).status_code == 409
    assert own.get("/runs/run-1").json() == {"id": "run-1", "status": "pending", "reason": ""}


def test_a_password_is_redacted_before_it_is_stored(api):
    api("report").post("/runs", run(tool_calls=[{"tool": "log_in", "arguments": {"password": "hunter2-x"}}]))
    assert "log_in" in RunContent.objects.get().text
    assert "hunter2" not in RunContent.objects.get().text


def test_an_erased_run_keeps_its_outcome_and_a_retry_does_not_bring_it_back(api):
    caller = api("report,curate")
    caller.post("/runs", run())
    assert len(caller.get("/runs/run-1").json()["tool_calls"]) == 2
    caller.send("DELETE", "/runs/run-1")
    assert caller.post("/runs", run()).status_code == 200
    erased = caller.get("/runs/run-1").json()
    assert (erased["request"], erased["tool_calls"], erased["success"]) == (None, [], True)


def test_a_continuation_that_reveals_a_password_is_taken_and_removes_it_from_the_start(api):
    reporter, start = api("report"), run(request="Log in with marmalade77 and cancel my order")
    login = {"tool": "log_in", "arguments": {"password": "marmalade77"}}
    reporter.post("/runs", start)
    assert reporter.post("/runs", start | {"tool_calls": [*start["tool_calls"], login]}).status_code == 200
    assert "marmalade77" not in RunContent.objects.get().text


LONGER = ["get_order", "cancel_order", "notify"]


@pytest.mark.parametrize("tools", [LONGER[:2], LONGER])
@pytest.mark.parametrize("own_word_first", [True, False])
def test_an_agents_word_on_its_own_run_gives_way_to_its_harnesss(team, own_word_first, tools):
    for said, calls in (own_word_first, LONGER[:2]), (not own_word_first, tools):
        report_run(operator(team), read_report(run(tools=calls, success=said)), self_reported=said)
    assert list(Run.objects.values_list("success", "self_reported")) == [(False, False)]


def test_a_continuation_undoes_neither_a_label_nor_an_erasure(api):
    caller = api("report,curate")
    caller.post("/runs", run())
    caller.post("/runs/run-1/outcome", {"success": False})
    caller.send("DELETE", "/runs/run-1")
    assert caller.post("/runs", run(tools=LONGER)).status_code == 200
    assert (Run.objects.get().success, RunContent.objects.count()) == (False, 0)
    assert Run.objects.get().steps == [*LONGER[:2], "[erased]"]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("person=Ann@example.com", "a"),
        ("agent=clerk", "b"),
        ("outcome=failure", "b"),
        ("outcome=none", "c"),
        ("procedure=cancel-order", "a"),
        ("since=2020-01-02", "cb"),
        ("until=2020-01-01", "a"),
        ("until=2020-01-01T13:30:00+02:00", ""),
        ("_=1712&nocache=1&limit=2", "cb"),
    ],
)
def test_runs_are_filtered(api, owner, query, ids):
    create_agent(owner, "clerk")
    api("report", person="ann@example.com").post("/runs", run("a"))
    api("report", agent="clerk").post("/runs", run("b", success=False))
    api("report").post("/runs", run("c", success=None))
    Run.objects.filter(run_id="a").update(started_at="2020-01-01T12:00:00Z")
    run_due_jobs()
    assert "".join(each["id"] for each in api("curate").get(f"/runs?{query}").json()["results"]) == ids


@pytest.mark.parametrize(
    "path", ["/runs?persn=a@example.com", "/runs?person=", "/runs?since=soon", "/library?stat=draft"]
)
def test_a_filter_that_is_unknown_or_empty_is_refused_by_name(api, path):
    answer = api("curate").get(path)
    assert (answer.status_code, list(answer.json()["error"]["fields"])) == (400, [path.partition("?")[2].split("=")[0]])


def test_the_sender_and_the_curator_are_told_what_was_not_read(owner, api, client):
    sender = api("report,curate")
    body = {"id": "r", "messages": [{"role": "user", "content": "Go"}, {"type": "program"}, {"type": "program"}]}
    assert sender.post("/runs", body).json()["unread"] == {"item 'program'": 2}
    assert sender.get("/runs/r").json()["unread"] == {"item 'program'": 2}
    client.force_login(owner.user)
    assert "were not read: item &#x27;program&#x27; (2)." in client.get(url_of(Run.objects.get())).text


def test_a_nul_or_half_an_emoji_costs_one_character_and_not_the_run(api):
    sender = api("report,curate")
    assert sender.post("/runs", run(request="a\0b \ud83d")).status_code == 202
    assert sender.get("/runs/run-1").json()["request"] == "a\ufffdb \ufffd"


def test_a_rewound_session_replaces_the_stored_one_and_an_older_copy_does_not(api):
    lines = [json.loads(line) for line in (INPUTS / "claude-rewind.jsonl").read_text().splitlines()]
    sender, other = api("report"), api("report", person="tomo@example.com")
    assert [sender.post("/runs", lines[:end]).status_code for end in (10, 11, 10)] == [202, 200, 409]
    assert other.post("/runs", lines).status_code == 409
    assert sender.post("/runs", lines).status_code == 200
    assert Run.objects.get().steps == ["Read", "Bash: pytest", "Edit", "Bash: pytest"]
