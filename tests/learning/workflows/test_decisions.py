"""What a curator decided holds against later runs, whoever reports them, and against relearning."""

import pytest

from orgchart.models import Agent
from procedures_app import tasks
from procedures_app.learning.workflows.merge import merge_into
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.restore import restore
from procedures_app.models import EvidenceTotals, Procedure, Run, RunContent
from tests.cast import document, run
from tests.commands.calling import proclib
from tests.learning.workflows.runs import refund

REFUND_STEPS = [{"title": "Look it up", "tools": ["get_order"]}, {"title": "Refund", "tools": ["refund_order"]}]


@pytest.fixture
def as_clerk(api, team):
    Agent.objects.create(team=team, name="clerk")
    client = api("report", agent="clerk")

    def report(data):
        client.post("/runs", data)
        tasks.run_due_jobs()
        return Run.objects.get(run_id=data["id"]).evidence_for

    return report


def library():
    return sorted(
        (name, state, runs or 0) for name, state, runs in Procedure.objects.values_list("name", "state", "totals__runs")
    )


def test_a_dismissal_holds_for_runs_from_an_agents_token(learn, owner, as_clerk):
    delete(owner, learn(refund("a")).evidence_for_id)
    as_clerk(refund("b"))
    assert library() == [("refund-order", "dismissed", 2)]


def test_a_merge_holds_for_runs_from_an_agents_token(learn, owner, as_clerk):
    source, target = learn(run("a")).evidence_for, learn(refund("b")).evidence_for
    merge_into(owner, source.pk, target.pk)
    assert as_clerk(run("c")) == target
    assert Procedure.objects.count() == 2


def test_undoing_a_merge_gives_back_its_runs_and_those_that_came_since(learn, owner, api):
    source, target = learn(run("a")).evidence_for, learn(refund("b")).evidence_for
    merge_into(owner, source.pk, target.pk)
    learn(run("c"))
    shown = [api("curate").get(f"/library/{each.pk}").json() for each in (source, target)]
    assert [(each["merged_into"], each["merged_from"]) for each in shown] == [(target.pk, []), (None, [source.pk])]
    restore(owner, source.pk)
    tasks.run_due_jobs()
    assert library() == [("cancel-order", "draft", 2), ("refund-order", "draft", 1)]
    assert learn(run("d")).evidence_for == source


def test_deleting_a_hand_written_draft_frees_its_runs(learn, owner):
    written = create(owner, document("money-back", steps=REFUND_STEPS))
    assert [learn(refund(id)).evidence_for for id in "ab"] == [written, written]
    delete(owner, written.pk)
    tasks.run_due_jobs()
    assert library() == [("refund-order", "draft", 2)]


def test_relearning_keeps_decisions_texts_and_the_counts_of_expired_runs(learn, owner):
    jobs = {"cancel": "cancel_order", "ship": "ship_order", "gift": "wrap_order", "move": "move_order"}
    drafts = {
        word: learn(run(f"{word}{n}", ["get_order", tool], request=f"Please {word} it")).evidence_for
        for word, tool in jobs.items()
        for n in range(2)
    }
    drafts["cancel"].refresh_from_db()
    edit(owner, drafts["cancel"].pk, drafts["cancel"].revision, {"description": "Ours."})
    delete(owner, drafts["ship"].pk)
    merge_into(owner, drafts["gift"].pk, drafts["cancel"].pk)
    RunContent.objects.filter(run__run_id__in=["ship0", "gift0", "move0"]).delete()
    tasks.run_due_jobs()
    before = library()
    assert "Runs read again: 5" in proclib("relearn", "--team", "acme")
    assert library() == before and [runs for *_, runs in before] == [4, 2, 2, 0]
    assert Procedure.objects.get(pk=drafts["cancel"].pk).draft.description == "Ours."


def test_relearning_that_is_interrupted_loses_nothing_and_can_be_taken_up_at_once(learn, owner, monkeypatch):
    learn(refund("a")), learn(refund("b"))
    relearn(owner)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("procedures_app.learning.workflows.recording.note_evidence_change", _interrupt)
        tasks.run_due_jobs()
    assert EvidenceTotals.objects.get().runs == 2
    proclib("relearn", "--team", "acme")
    assert library() == [("refund-order", "draft", 2)]


def _interrupt(team_id):
    raise KeyboardInterrupt
