import json

import pytest

from orgchart.agents import create_agent
from procedures_app import tasks
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.writer_briefs.runs import shown_run, size_of
from procedures_app.lifecycle.edit import edit
from tests.cast import run
from tests.core.fake_secrets import PASSWORD
from tests.learning.writing.job import bash, release


def test_a_brief_has_the_shortest_whole_success_a_recovery_and_a_failure_without_personal_data(job):
    calls = release(0)["tool_calls"]
    job.report(1, tool_calls=[calls[0], calls[2], calls[3], calls[5]])
    job.report(1, success=False, tool_calls=calls[:5])
    job.report(4)
    brief = job.writer.get(f"/briefs/{job.procedure.pk}").json()
    main, *others = brief["runs"]
    assert (len(main["tool_calls"]), main["request"]) == (4, "Release the shop package")
    assert (sorted(each["success"] for each in others), brief["revision"]) == (
        [False, *[True] * 3],
        job.procedure.revision,
    )
    assert "EBADENGINE" in others[0]["tool_calls"][0]["error"]
    assert others[0]["tool_calls"][1] == {
        "call": 2,
        "tool": "Bash",
        "arguments": {"command": "cd <home>/shop && nvm use && npm ci"},
        "result": "added 212 packages\nSee UPGRADING.md for more",
        "error": None,
    }
    assert not [word for word in ("zofia", "wrzesniak", "t-10") if word in json.dumps(brief).lower()]


def test_one_id_has_one_placeholder_throughout_a_run():
    calls = [
        {"tool": "list_cards", "result": {"cards": [{"card_id": "c-11111"}, {"card_id": "c-22222"}]}},
        {"tool": "charge", "arguments": {"card_id": "c-22222"}, "error": "c-22222 has expired"},
    ]
    charge = shown_run(read_report({"tool_calls": calls}).transcript, 5_000)["tool_calls"][1]
    assert (charge["arguments"], charge["error"]) == ({"card_id": "<card_id_2>"}, "<card_id_2> has expired")


@pytest.mark.parametrize("size", [2_500, 20_000])
def test_a_long_run_is_cut_to_size_and_keeps_its_ends_and_its_failure(size):
    calls = [
        bash(f"make part{n} " + "word " * 400, "line\n" * 2_000, "No rule" if n == 150 else None) for n in range(300)
    ]
    shown = shown_run(read_report({"request": "Build " * 5_000, "tool_calls": calls}).transcript, size)
    assert size_of(shown) <= size
    assert {150, 151} <= {each["call"] for each in shown["tool_calls"]}


def test_a_brief_stays_within_the_stated_size(job, settings):
    settings.PROCLIB_BRIEF_SIZE = 8_000
    job.report(3, request="Release the shop package. " + "It is urgent. " * 900)
    brief = job.writer.get(f"/briefs/{job.procedure.pk}").json()
    assert brief["runs"] and size_of(brief) <= 8_000


def test_a_brief_waits_from_two_runs_and_again_once_they_have_grown_by_half(unlearned):
    waits = []
    for count in (1, 3, 0, 1, 1):
        unlearned.report(count) if count else unlearned.propose()
        waits.append(bool(unlearned.pending()))
    assert waits == [False, True, False, False, True]


def test_a_writer_bound_to_an_agent_gets_no_other_agents_briefs(owner, api):
    ours, theirs = (create_agent(owner, name).name for name in ("ours", "theirs"))
    for number in range(2):
        api("report", agent=theirs).post("/runs", run(f"r{number}"))
    tasks.run_due_jobs()
    (pending,) = api("propose").get("/briefs").json()["results"]
    assert api("propose", agent=ours).get("/briefs").json() == {"results": [], "count": 0}
    assert api("propose", agent=ours).get(f"/briefs/{pending['id']}").status_code == 404


def test_a_propose_token_can_do_nothing_else(job):
    paths = ("/index", "/library", "/runs", "/runs/r0", job.address)
    assert {job.writer.get(path).status_code for path in paths} == {403}


def test_codes_and_accounts_that_only_talk_or_plain_text_shows_are_left_out():
    said = "My booking is 4WQ150, on the card ending in 7334. Use SHA256."
    calls = [bash("gh pr list", 'Found: {"login": "zqoctocat"} and')]
    shown = shown_run(read_report({"request": said, "tool_calls": calls}).transcript, 5_000)
    assert shown["request"] == "My booking is <code>, on the card ending in <digits>. Use SHA256."
    assert "zqoctocat" not in json.dumps(shown)


def test_a_request_or_a_reply_that_is_json_stays_text():
    messages = [
        {"role": role, "content": json.dumps({"email": "a@example.com", "by": role})} for role in ("user", "assistant")
    ]
    shown = shown_run(read_report(messages).transcript, 5_000)
    assert shown["request"] == '{"email": "<email>", "by": "user"}'
    assert shown["conversation"][0]["text"] == '{"email": "<email>", "by": "assistant"}'


def test_a_secret_in_a_persons_draft_is_not_in_its_brief(job, owner):
    edit(owner, job.procedure.pk, job.procedure.revision, {"overview": f"Use postgres://admin:{PASSWORD}@db/shop."})
    assert "admin:[REDACTED]@db" in job.writer.get(f"/briefs/{job.procedure.pk}").json()["draft"]["overview"]
