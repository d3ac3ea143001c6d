"""The worker as a writer, against a local stand-in for the model."""

import json

import pytest
from django.utils import timezone

from procedures_app import jobs, tasks
from procedures_app.job_kinds import MODEL
from procedures_app.language_model import allowance
from procedures_app.learning.guides import rebuilding
from procedures_app.learning.writing import exchange
from procedures_app.models import Job, Lesson
from procedures_app.team_settings import change_settings
from tests.learning.writing.job import GOOD, PITFALL, cites
from tests.model_endpoint import completion, is_reading, model_endpoint, reading

REPLY = json.dumps(GOOD)
FALSE = json.dumps({"draft": {"pitfalls": ["Pass `--zqforce`."]}, "citations": cites("pitfalls.0", 1)})


@pytest.fixture
def model(settings, owner):
    """`writes` answers a prompt for a proposal, and `reads` one for a second reading."""
    with model_endpoint(lambda prompt: (server.reads if is_reading(prompt) else server.writes)(prompt)) as server:
        server.writes, server.reads = lambda prompt: completion(REPLY), reading
        settings.PROCLIB_LLM_BASE_URL, settings.PROCLIB_LLM_MODEL = server.url, "any"
        change_settings(owner, send_runs_to_model=True)
        yield server


@pytest.fixture
def unlearned(unlearned, monkeypatch):
    """Its runs make a workflow, and no guide."""
    monkeypatch.setattr(rebuilding, "find_lessons", lambda runs: [])
    return unlearned


def steps(model):
    return ["read" if is_reading(asked["messages"][1]["content"]) else "write" for asked in model.asked]


def in_turn(*answers):
    waiting = list(answers)
    return lambda prompt: waiting.pop(0)


def problem(job):
    return job.curator.get(f"{job.address}/evidence").json()["writing"]["problem"]


def without_waiting():
    Job.objects.update(due_at=timezone.now())
    tasks.run_due_jobs()


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>It wants {{json}}.</think>\nHere it is:\n```\n{REPLY}\n```\nDone.",
        [{"type": "thinking"}, {"type": "text", "text": REPLY}],
    ],
    ids=range(2),
)
def test_the_model_writes_the_draft_however_it_wraps_its_answer(model, unlearned, team, reply):
    model.writes = lambda prompt: completion(reply)
    unlearned.report(3)
    assert (unlearned.procedure.draft.pitfalls, unlearned.procedure.changed_by) == ([PITFALL], "the model any")
    assert steps(model) == ["write", "read"]
    asked = model.asked[0]
    assert asked["response_format"]["json_schema"]["strict"] is True
    assert "nvm use" in str(asked) and "zofia" not in str(model.asked).lower()
    assert allowance.tokens_used(team.pk) == 2_000


def test_no_run_leaves_the_server_until_the_team_turns_it_on(model, unlearned, owner):
    change_settings(owner, send_runs_to_model=False)
    unlearned.report(3)
    assert model.asked == []
    change_settings(owner, send_runs_to_model=True)
    tasks.run_due_jobs()
    assert unlearned.procedure.draft.pitfalls == [PITFALL]


def test_a_refused_proposal_is_mended_once_and_read_even_past_the_cap(model, unlearned, owner):
    change_settings(owner, daily_model_tokens=1)
    model.writes = in_turn(completion(FALSE), completion(REPLY))
    unlearned.report(3)
    assert "pitfalls.0: '--zqforce' is in none" in model.asked[1]["messages"][1]["content"]
    assert steps(model) == ["write", "write", "read"]
    assert (unlearned.procedure.draft.pitfalls, problem(unlearned)) == ([PITFALL], "")


@pytest.mark.parametrize(
    ("answer", "asked", "reason"),
    [
        (completion(FALSE), 2, "do not bear out: pitfalls.0"),
        (completion("I cannot."), 2, "not JSON"),
        ((413, {}), 1, "PROCLIB_BRIEF_SIZE"),
        (None, 1, "did not answer within"),
    ],
)
def test_after_a_lasting_fault_the_outline_stands_and_the_model_is_left_alone(
    model, unlearned, settings, answer, asked, reason
):
    model.writes, settings.PROCLIB_LLM_TIMEOUT = lambda prompt: answer, 60 if answer else 0.3
    unlearned.report(3)
    unlearned.report(1)
    assert (len(model.asked), Job.objects.count(), unlearned.procedure.changed_by) == (asked, 0, "worker")
    assert reason in problem(unlearned)
    assert unlearned.pending()  # Another writer may still take it.


def test_a_429_is_waited_out_for_as_long_as_the_endpoint_asks(model, unlearned):
    model.writes = in_turn((429, {}, {"Retry-After": "600"}), (503, {}), completion(REPLY))
    unlearned.report(3)
    assert (Job.objects.get().due_at - timezone.now()).total_seconds() > 300
    assert "429" in problem(unlearned)
    without_waiting()
    without_waiting()
    assert (unlearned.procedure.draft.pitfalls, problem(unlearned)) == ([PITFALL], "")


def test_a_wrong_key_shows_as_failed_work_and_uses_up_no_brief(model, unlearned, owner):
    model.writes = lambda prompt: (401, {}, {"Retry-After": "0"})
    unlearned.report(3)
    assert len(model.asked) == 1
    for _ in range(MODEL.most_attempts):
        unlearned.report(1)
        without_waiting()
    assert "PROCLIB_LLM_API_KEY" in jobs.failed_jobs(owner).get().problem
    model.writes = lambda prompt: completion(json.dumps({"draft": {"description": "Ship it."}}))
    jobs.retry_failed_jobs(owner)
    tasks.run_due_jobs()
    assert unlearned.procedure.draft.description == "Ship it."


def test_past_the_daily_cap_the_work_waits_and_the_settings_show_what_was_used(model, unlearned, owner, client):
    change_settings(owner, daily_model_tokens=1_000)
    unlearned.report(3)
    unlearned.report(3)
    assert (len(model.asked), "daily cap" in problem(unlearned), Job.objects.get().attempts) == (2, True, 0)
    client.force_login(owner.user)
    assert "used 2,000 tokens today" in client.get("/admin/settings/").text
    change_settings(owner, daily_model_tokens=3_000)
    model.writes = lambda prompt: completion(REPLY.replace(PITFALL, f"{PITFALL} Do so first."))
    without_waiting()
    assert steps(model) == ["write", "read"] * 2


def test_a_claim_that_fails_the_second_reading_is_dropped(model, unlearned):
    model.reads = lambda prompt: reading(prompt, failing="EBADENGINE")
    unlearned.report(3)
    assert (unlearned.procedure.draft.name, unlearned.procedure.draft.pitfalls) == ("release-the-package", [])


def test_a_second_reading_that_must_wait_does_not_pay_for_the_proposal_again(model, unlearned):
    model.reads = lambda prompt: (503, {})
    unlearned.report(3)
    model.reads = reading
    without_waiting()
    assert (steps(model), unlearned.pending(), problem(unlearned)) == (["write", "read", "read"], [], "")


def test_a_second_reading_that_cannot_be_had_is_left_to_another_writer(model, unlearned):
    model.reads = lambda prompt: (413, {})
    unlearned.report(3)
    assert (steps(model), Job.objects.count(), len(unlearned.pending())) == (["write", "read"], 0, 1)
    assert "too long" in problem(unlearned)


def test_nothing_more_is_sent_once_the_team_turns_it_off(model, unlearned, owner, monkeypatch):
    def take_then_turn_off(*answer, take=exchange.take_answer):
        change_settings(owner, send_runs_to_model=False)
        return take(*answer)

    monkeypatch.setattr(exchange, "take_answer", take_then_turn_off)
    unlearned.report(3)
    without_waiting()
    assert (steps(model), Job.objects.count()) == (["write"], 0)


def test_the_model_writes_and_reads_a_guide(model, api):
    line = "Write commit messages in English."
    cited = [{"path": "rules.0", "run": "g", "call": None, "turn": 2}]
    model.writes = lambda prompt: completion(json.dumps({"draft": {"rules": [line]}, "citations": cited}))
    said = ["Fix the cart.", "Done.", "From now on, always write commit messages in English.", "I will."]
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    api("report").post("/runs", {"id": "g", "project": "shop", "messages": messages})
    tasks.run_due_jobs()
    assert steps(model) == ["write", "read"]
    assert Lesson.objects.get(text=line).guide.draft.rules == [line]
