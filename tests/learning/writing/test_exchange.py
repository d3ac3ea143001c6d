import json

import pytest
from django.contrib.auth.models import User

from orgchart.actor import operator
from orgchart.admin.pages import url_of
from orgchart.curators import add_curator, set_least_role_for_runs
from procedures_app import tasks
from procedures_app.core.writer_briefs.instructions import PROMPT_MARK
from procedures_app.lifecycle.dismiss import dismiss
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Evidence, Procedure
from tests.backups.everything import tables_holding
from tests.cast import published
from tests.learning.writing.job import GOOD, PITFALL, cites, reading_of, release, rows_under

INVENTED = "`npm ci` fails with `EBADENGINE`. Run `npm doctor --zqinvented` first."


def with_pitfall(text, **draft):
    citations = [*GOOD["citations"], *cites("pitfalls.1", 1, 2)]
    return {"draft": GOOD["draft"] | {"pitfalls": [PITFALL, text], **draft}, "citations": citations}


def test_a_raw_reply_becomes_the_draft_and_is_then_read_against_only_what_it_cites(job):
    question = job.question()
    reply = f'<think>Perhaps {{"draft": {{}}}}? \x00</think>Here it is:\n```json\n{json.dumps(GOOD)}\n```\nUse {{n}}.'
    taken = job.answer(question, reply).json()
    prompt = taken["next"]["prompt"]
    assert (taken["status"], job.procedure.draft.pitfalls) == ("applied", [PITFALL])
    assert all(each.startswith(PROMPT_MARK) for each in (question["prompt"], prompt))
    excerpts = {each["excerpt"]: each["call"] for each in rows_under("Excerpts", prompt)}
    (pitfall,) = [each for each in rows_under("Claims", prompt) if each["kind"] == "pitfall"]
    assert [excerpts[number] for number in pitfall["cites"]] == [1, 2]
    assert rows_under("Runs", prompt)[0]["request"] == "Release the shop package"
    assert not any(each in prompt.lower() for each in ("timed out", "zofia"))
    taken = job.answer(taken["next"], reading_of(taken["next"])).json()
    writing = job.evidence()["writing"]
    assert (taken["status"], taken["next"], writing["unread"], writing["held"], job.pending()) == (
        "applied",
        None,
        0,
        5,
        [],
    )


def test_a_failed_claim_is_dropped_unless_the_procedure_needs_it(job, owner, client):
    prose = {"overview": "Releases take a week.", "description": "Release it within a week."}
    job.write(with_pitfall("`npm ci` gives `EBADENGINE` once a week.", **prose), ["week", "Install"], "No sign of it.")
    job.report(2)
    draft, evidence = job.procedure.draft, job.evidence()
    assert (draft.pitfalls, draft.overview, len(draft.steps)) == ([PITFALL], "", 3)
    assert [step["reading"] for step in evidence["steps"]] == ["held", "failed", "held"]
    assert [each["place"] for each in evidence["writing"]["failed"]] == ["What it does", "Steps, number 2"]
    assert [each["place"] for each in evidence["writing"]["dropped"]] == ["Overview", "Pitfalls"]
    client.force_login(owner.user)
    assert all("No sign of it." in client.get(url_of(job.procedure, page)).text for page in ("review", "publish"))


def test_a_command_that_gives_one_answer_to_every_prompt_is_applied_and_marked_as_unread(job, owner, client):
    taken = job.answer(job.answer(job.question(), GOOD).json()["next"], GOOD).json()
    assert (taken["status"], taken["next"], job.pending()) == ("applied", None, [])
    assert (job.evidence()["writing"]["unread"], job.evidence()["pitfalls"][0]["reading"]) == (5, "none")
    client.force_login(owner.user)
    assert all("had no second reading" in client.get(url_of(job.procedure, p)).text for p in ("review", "publish"))


def test_a_claim_that_a_reading_passes_over_stays_unread(job):
    question = job.answer(job.question(), GOOD).json()["next"]
    readings = [{"claim": 1, "holds": True}, {"claim": 2, "holds": "no"}, {"claim": 99, "holds": False}, 7]
    job.answer(question, {"readings": readings})
    assert (job.evidence()["writing"]["held"], job.evidence()["writing"]["unread"]) == (1, 4)


def test_an_exchange_that_was_interrupted_goes_on_with_its_second_reading(job):
    question = job.answer(job.question(), GOOD).json()["next"]
    assert (job.pending(), job.question()) == ([job.procedure.pk], question)
    assert [job.answer(question, reading_of(question)).status_code for _ in range(2)] == [200, 409]


def test_a_reading_leaves_a_draft_alone_that_a_person_has_edited_meanwhile(job, owner):
    question = job.answer(job.question(), GOOD).json()["next"]
    edit(owner, job.procedure.pk, job.procedure.revision, {"description": "Ours."})
    job.answer(question, reading_of(question, ["EBADENGINE"]))
    assert (job.procedure.draft.pitfalls, job.evidence()["pitfalls"][0]["reading"]) == ([PITFALL], "failed")


def test_a_bad_claim_gets_one_more_try_and_is_then_all_that_is_lost(job):
    taken = job.answer(job.question(), with_pitfall(INVENTED)).json()
    assert (taken["status"], job.procedure.draft.name != GOOD["draft"]["name"]) == ("refused", True)
    assert all(each in taken["next"]["prompt"] for each in (taken["message"], "npm publish --access public"))
    assert job.answer(taken["next"], with_pitfall(INVENTED)).json()["status"] == "applied"
    assert (job.procedure.draft.pitfalls, tables_holding("zqinvented")) == ([PITFALL], [])
    assert [each["place"] for each in job.evidence()["writing"]["dropped"]] == ["Pitfalls"]


@pytest.mark.parametrize("reply", ["I cannot.", '{"draft": {"steps": [', {"draft": GOOD["draft"], "citations": []}])
def test_a_reply_that_is_mostly_bad_twice_changes_nothing_and_the_reviewer_is_told(job, reply):
    before = job.procedure.draft
    assert (job.write(reply)["status"], job.procedure.draft) == ("refused", before)
    assert "refused twice" in job.evidence()["writing"]["problem"]


def test_a_step_that_no_question_gave_is_refused(job):
    assert "step" in job.answer({"step": "publish"}, GOOD).json()["error"]["fields"]


def test_a_verdict_is_shown_sorts_its_draft_last_and_gives_way_to_a_proposal(job, owner, client):
    other = published(owner, "ship-it")
    for number in range(2):
        calls = [
            {"tool": tool, "arguments": {"invoice": "x"}, "result": "ok"}
            for tool in ("get_bill", "pay_bill", "file_bill")
        ]
        job.curator.post("/runs", {"id": f"b{number}", "success": True, "request": "Pay a bill", "tool_calls": calls})
    tasks.run_due_jobs()
    client.force_login(owner.user)

    def inbox():
        return [each.pk for each in client.get("/admin/inbox/").context["page"] if not each.is_guide]

    assert (inbox()[0], len(inbox())) == (job.procedure.pk, 2)
    verdict = {"kind": "repeats", "reason": "Zofia Wrzesniak asks for the same there.", "of": "ship-it"}
    assert job.write({"verdict": verdict, "draft": {"description": ""}})["status"] == "declined"
    assert (inbox()[-1], job.procedure.pk in job.pending()) == (job.procedure.pk, False)
    page = client.get(url_of(job.procedure, "review")).text
    assert ("asks for the same there" in page, "Zofia" in page) == (True, False)
    assert (job.evidence()["writing"]["verdict"]["of"], job.curator.get(job.address).json()["verdict"]) == (
        other.pk,
        "repeats",
    )
    job.propose()
    assert inbox()[0] == job.procedure.pk


def test_the_inbox_says_which_drafts_are_outlines_and_how_to_have_them_written(job, owner, client):
    client.force_login(owner.user)
    dismiss(owner, set(Procedure.objects.filter(kind="guide").values_list("pk", flat=True)))
    for is_outline in (True, False):
        page = client.get("/admin/inbox/").text
        assert ["--writer claude-code" in page, "Outline" in page] == [is_outline] * 2
        assert job.curator.get(job.address).json()["outline"] is is_outline
        job.propose()


@pytest.mark.parametrize("answer", [GOOD, {"verdict": {"kind": "two_tasks", "reason": "zqreason"}}])
def test_what_a_model_said_of_a_draft_goes_with_its_runs(job, answer):
    job.write(answer, ["Install", "EBADENGINE"], "zqreason")
    assert tables_holding("zqreason")
    job.curator.send("DELETE", "/runs/r0")
    assert tables_holding("zqreason") == []


def test_a_verdict_on_a_guide_goes_with_the_runs_that_its_brief_showed(job):
    address = f"/briefs/{Procedure.objects.get(kind='guide').pk}"
    text = json.dumps({"verdict": {"kind": "worth_nothing", "reason": "zqreason, says zofia@example.com"}})
    job.writer.post(f"{address}/answers", {"step": job.writer.get(f"{address}/question").json()["step"], "text": text})
    assert (bool(tables_holding("zqreason")), tables_holding("says zofia")) == (True, [])
    job.curator.send("DELETE", "/runs/r2")
    assert tables_holding("zqreason") == []


def test_what_a_model_said_of_runs_is_withheld_with_them(job, owner, team, client):
    job.write(GOOD, ["Install", "EBADENGINE"], "zqreason")
    job.write({"verdict": {"kind": "two_tasks", "reason": "zqreason"}})
    publish(owner, job.procedure.pk, job.procedure.revision)
    set_least_role_for_runs(owner, "owner")
    add_curator(operator(team), "pat@example.org", "publisher")
    client.force_login(User.objects.get(username="pat@example.org"))
    for page in ("review", "publish"):
        text = client.get(url_of(job.procedure, page)).text
        assert ("failed the second reading" in text.lower(), "zqreason" in text) == (True, False)


def test_the_review_page_links_to_the_users_words_that_a_rule_cites(unlearned, owner, client):
    job, calls = unlearned, release(0)["tool_calls"]
    said = [{"role": "user", "content": "Release the shop package. Never publish from a branch other than main."}]
    for at, call in enumerate(calls):
        used = {"type": "tool_use", "id": f"c{at}", "name": call["tool"], "input": call["arguments"]}
        result = {"type": "tool_result", "tool_use_id": f"c{at}", "content": str(call["result"] or call["error"])}
        said += [{"role": "assistant", "content": [used]}, {"role": "user", "content": [result]}]
    for number in range(3):
        job.curator.post("/runs", {"id": f"r{number}", "success": True, "messages": said})
    tasks.run_due_jobs()
    rule = {"draft": {"rules": ["Publish only from the main branch."]}}
    assert job.write(rule | {"citations": [{"path": "rules.0", "run": "r0", "turn": 0}]})["status"] == "applied"
    assert job.evidence()["rules"][0]["cited"] == [{"run": "r0", "turn": 0}]
    client.force_login(owner.user)
    assert "?turn=1#turn-1" in client.get(url_of(job.procedure, "review")).text


def test_a_writers_own_session_teaches_nothing_and_its_text_is_not_kept(unlearned):
    unlearned.report(3, request=f"{PROMPT_MARK}\nzqquoted from another run")
    assert (Evidence.objects.filter(counts=True).count(), tables_holding("zqquoted")) == (0, [])
