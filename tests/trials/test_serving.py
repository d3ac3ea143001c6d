"""Who gets what during a trial."""

import pytest

from orgchart.actor import operator
from orgchart.errors import Invalid
from orgchart.models import Team
from orgchart.people.changing import add_person
from procedures_app.core.documents.document import parse_document
from procedures_app.serving.invoke import invoke
from procedures_app.team_settings import change_settings
from tests.cast import attached, published, run
from tests.contract.interfaces import GraphQL, Mcp, Rest

NAME = "refund-order"


@pytest.mark.parametrize("kind", ["canary", "holdout"])
def test_a_run_stays_in_its_arm_on_every_interface(desk, owner, kind):
    desk.start(kind, 0.3)
    callers = [each(owner) for each in (Rest, GraphQL, Mcp)]
    answers = [{each.invoke(NAME, run_id=f"r{n}")["prompt"] for each in callers} for n in range(40)]
    assert {len(each) for each in answers} == {1}
    mark = "The newer text." if kind == "canary" else "Go on without a procedure."
    in_trial = sum(mark in each.pop() for each in answers)
    assert 6 <= in_trial <= 18
    arms = [(arm["name"], arm["uses"], arm["assigned"]) for arm in desk.result()["arms"]]
    assert arms == [("control", 3 * (40 - in_trial), 40 - in_trial), ("trial", 3 * in_trial, in_trial)]


def test_a_held_out_answer_has_the_usual_shape_and_is_no_use_of_the_version(desk, owner):
    usual = desk.invoke("before")
    desk.start("holdout", 1)
    answer = desk.invoke("r")
    assert answer.keys() == usual.keys() and (usual["held_out"], answer["held_out"]) == (False, True)
    assert "issue_refund" not in str(answer) and parse_document(answer["document"]).name == NAME
    assert Mcp(owner).invoke(NAME, run_id="r")["held_out"] is True
    assert GraphQL(owner).field("invokeProcedure", "{ heldOut }", name=NAME, runId="r") == {"heldOut": True}
    desk.agent.post("/runs", run("r", ["invoke_procedure", "get_order"]))
    desk.result()
    stats = desk.curator.get(f"{desk.address}/stats").json()
    assert (stats["versions"][0]["uses"], stats["versions"][0]["runs"], stats["without_procedure"]["runs"]) == (1, 0, 1)


def test_no_run_id_a_fetch_and_a_skill_get_the_control_and_are_in_neither_arm(desk):
    desk.start(share=1)
    assert desk.invoke()["version"] == desk.agent.get(f"/procedures/{NAME}").json()["version"] == 1
    assert desk.agent.get("/skills").json()["results"][0]["version"] == 1
    desk.agent.post("/runs", run(tool_calls=[{"tool": "Skill", "arguments": {"skill": NAME}, "result": "ok"}]))
    result = desk.result()
    assert result["outside"] == {"no_run_id": 1, "fetch": 1, "skill": 1, "out_of_scope": 0}
    assert [(arm["uses"], arm["runs"]) for arm in result["arms"]] == [(0, 0), (0, 0)]


@pytest.mark.parametrize(("published_to", "others_get"), [("team", 1), ("role:VP", None)])
def test_a_canary_reaches_only_those_in_both_scopes(desk, owner, api, published_to, others_get):
    add_person(owner, "vp@example.com", role="VP")
    desk.edit(scope=published_to)
    desk.curator.post(f"{desk.address}/publish", {"revision": desk.procedure.revision})
    desk.edit(scope="role:VP" if published_to == "team" else "team")
    desk.start(share=1)
    vp = api(person="vp@example.com").post(f"/procedures/{NAME}/invoke", {"run_id": "r"}).json()
    assert (vp["version"], desk.invoke("other").get("version")) == (3, others_get and 2)
    assert desk.result()["outside"]["out_of_scope"] == bool(others_get)


def test_the_index_keeps_its_bytes_even_over_its_budget(desk, owner):
    for name in ("a-job", "b-job", "c-job"):
        published(owner, name, trigger="Some long words about when to use it. " * 3)
    change_settings(owner, index_budget=100)
    desk.edit(trigger="Another trigger.")
    before = desk.agent.get("/index")
    assert before.json()["omitted"]
    desk.agent.post("/procedures/c-job/invoke")
    desk.start()
    during = desk.agent.get("/index")
    desk.curator.post(f"{desk.address}/trial/stop")
    assert before.content == during.content == desk.agent.get("/index").content


def test_a_file_that_a_canary_adds_is_served_until_it_stops(desk, owner):
    desk.edit(files=[attached(owner, "new.txt", b"New.")])
    desk.start()
    assert desk.agent.get(f"/procedures/{NAME}/files/new.txt").content == b"New."
    desk.curator.post(f"{desk.address}/trial/stop")
    assert desk.agent.get(f"/procedures/{NAME}/files/new.txt").status_code == 404


@pytest.mark.parametrize("run_id", ["", "a/b", "\ud83d", "x" * 129])
def test_a_bad_run_id_is_refused_during_a_trial_too(desk, owner, run_id):
    desk.start()
    with pytest.raises(Invalid, match="run_id"):
        invoke(operator(Team.objects.get(pk=owner.team_id)), NAME, run_id=run_id)
    assert [arm["uses"] for arm in desk.result()["arms"]] == [0, 0]
