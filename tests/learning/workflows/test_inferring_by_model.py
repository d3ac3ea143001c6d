"""Asking a model where the rules abstain, against a local server that speaks the chat completions protocol."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.utils import timezone

from procedures_app import tasks
from procedures_app.models import Job, Run, RunScore
from procedures_app.runs.outcome import retry_run
from procedures_app.team_settings import change_settings
from tests.backups.everything import tables_holding
from tests.core.outcome_inference.talk import BAD, GOOD, UNCLEAR, agent, call, talk
from tests.learning.workflows.test_inferring import Desk, by_episode, state


@pytest.fixture
def model(settings, owner):
    """`replies` are given in turn, and then the last one again. A number is an HTTP status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = 400  # For the worker's other questions.
            if "outcome" in body["response_format"]["json_schema"]["schema"]["properties"]:
                server.asked.append(body["messages"][1]["content"])
                reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
            self.send_response(reply if isinstance(reply, int) else 200)
            self.end_headers()
            choice = {"finish_reason": "stop", "message": {"content": json.dumps(reply)}}
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.replies = [], [{"outcome": "request_met", "call": 1}]
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}).start()
    settings.PROCLIB_LLM_BASE_URL, settings.PROCLIB_LLM_MODEL = f"http://127.0.0.1:{server.server_port}/v1", "any"
    change_settings(owner, send_runs_to_model=True)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def desk(api):
    return Desk(api)


def test_the_model_decides_what_the_rules_cannot_and_none_of_its_words_are_kept(model, desk):
    model.replies = [{"outcome": "request_met", "call": 1, "why": "Zanzibar"}]
    shown = desk.report(*UNCLEAR)
    assert state(shown) == ("learned", True, "inferred") and shown["evidence_for"]
    assert shown["outcome_reason"].startswith("By the model") and shown["outcome_call"] == 1
    assert tables_holding("Zanzibar") == [] and not RunScore.objects.exists()


def test_no_run_is_sent_unless_the_team_allows_it_and_asks_for_inference(model, desk, owner):
    desk.report(*UNCLEAR, id="not-asked", infer=None)
    desk.report(*UNCLEAR, id="given", success=True)
    change_settings(owner, send_runs_to_model=False)
    assert state(desk.report(*UNCLEAR)) == ("waiting", None, None)
    assert model.asked == []


def test_only_unclear_episodes_are_sent_and_again_only_when_they_change(model, desk):
    model.replies = [{"outcome": "request_not_met", "call": None}]
    assert [each[0] for each in by_episode(desk.report(*UNCLEAR, *GOOD))] == [False, True]
    desk.report(*UNCLEAR, *GOOD, *BAD)
    (asked,) = model.asked
    assert "docker compose up" in asked and "pytest" not in asked
    desk.report(*UNCLEAR, id="grows")
    desk.report(*UNCLEAR, "Hm, I see.", id="grows")
    assert len(model.asked) == 3 and len(Run.objects.get(run_id="grows").model_verdicts) == 1


def test_personal_data_is_not_sent(model, desk):
    desk.report("Mail ilse@example.com", call("find_user", email="ilse@example.com"), call("send_mail"), agent("Sent."))
    assert "send_mail" in model.asked[0] and "ilse@" not in model.asked[0]


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        ({"outcome": "unsure", "call": None}, "could not tell either"),
        ({"outcome": "request_met", "call": 7}, "could not tell either"),
        ({"outcome": "user_approved", "call": None}, "could not tell either"),
        ({"outcome": "ended_on_error", "call": 1}, "could not tell either"),
        ({"outcome": ["request_met"]}, "not in the form"),
        ({"outcome": "checks_passed", "call": 1}, "not in the form"),
        (400, "400"),
    ],
)
def test_a_reply_that_is_unsure_unfounded_or_broken_leaves_the_run_waiting(model, desk, reply, says):
    model.replies = [reply]
    shown = desk.report(*UNCLEAR)
    assert state(shown) == ("waiting", None, None) and says in shown["outcome_reason"]
    assert len(model.asked) == 1 and not Job.objects.filter(kind="infer").exists()


def test_retrying_a_run_asks_again_where_there_was_no_answer(model, desk, owner):
    model.replies.insert(0, 400)
    desk.report(*UNCLEAR)
    retry_run(owner, "r")
    assert desk.shown()["success"] is True


def test_a_429_costs_no_earlier_answer_and_holds_up_no_learning(model, desk):
    model.replies = [{"outcome": "request_met", "call": 1}, 429, {"outcome": "request_met", "call": 6}]
    assert [each[0] for each in by_episode(desk.report(*UNCLEAR, *GOOD, *UNCLEAR))] == [True, True, None]
    Job.objects.filter(kind="infer").update(due_at=timezone.now())
    assert [each[0] for each in by_episode(desk.shown())] == [True, True, True]
    assert len(model.asked) == 3


@pytest.mark.parametrize("meanwhile", ["erased", "labelled", "forbidden"])
def test_a_question_that_waits_is_dropped_when_it_is_no_longer_wanted(model, desk, owner, meanwhile):
    desk.api.post("/runs", {"id": "r", "infer": True, "messages": talk(*UNCLEAR)})
    tasks.run_job(Job.objects.get(kind="learn").pk)
    assert Job.objects.filter(kind="infer").exists()
    if meanwhile == "erased":
        desk.api.send("DELETE", "/runs/r")
    elif meanwhile == "labelled":
        desk.api.post("/runs/r/outcome", {"success": False})
    else:
        change_settings(owner, send_runs_to_model=False)
    assert desk.shown()["success"] is not True and model.asked == []
