"""Who sees what, the same on every interface."""

import pytest

from orgchart.agents import create_agent, update_agent
from orgchart.models import OrgChartRow
from orgchart.tokens import revoke_token
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Procedure, Use
from tests.cast import document, published, republished
from tests.contract.interfaces import Refused, Rest

SCOPES = {"refund": "team", "payroll": "org", "appraisal": "role:Manager", "budget": "role:VP"}


def refusal(ask, *arguments, **keywords):
    with pytest.raises(Refused) as caught:
        ask(*arguments, **keywords)
    return caught.value


@pytest.fixture
def library(team, owner):
    for person, role in {"ic": "IC", "manager": "Manager", "vp": "VP", "blank": ""}.items():
        OrgChartRow.objects.create(team=team, email=f"{person}@example.com", role=role)
    for name, scope in SCOPES.items():
        published(owner, name, scope=scope, description=f"Handle the {name}.")


@pytest.mark.parametrize(
    ("person", "seen"),
    [
        (None, ["refund"]),
        ("stranger@example.com", ["refund"]),
        ("blank@example.com", ["payroll", "refund"]),
        ("ic@example.com", ["payroll", "refund"]),
        ("Manager@Example.com", ["appraisal", "payroll", "refund"]),
        ("vp@example.com", ["budget", "payroll", "refund"]),
    ],
)
def test_what_is_listed_can_be_loaded_and_the_rest_looks_missing(library, owner, caller, person, seen):
    agent = caller(person=person)
    assert agent.names() == seen
    assert agent.index() == Rest(owner, person=person).index()
    for name in SCOPES:
        found = [each["name"] for each in agent.match(f"Handle the {name}")["matches"]]
        assert (name in found) == (name in seen)
        for load in (agent.fetch, lambda name: agent.invoke(name)["prompt"]):
            if name in seen:
                assert f"Handle the {name}." in load(name)
            else:
                assert str(refusal(load, name)) == str(refusal(load, "no-such-thing"))
                assert refusal(load, name).code == "not_found"


def test_an_agents_own_procedure_is_its_alone_and_hides_a_shared_one(owner, caller):
    create_agent(owner, "sales")
    create_agent(owner, "support")
    published(owner, description="For all.")
    published(owner, agent="sales", description="For sales.")
    published(owner, "quote", agent="sales")
    sales = caller(agent="sales")
    assert sales.names() == ["quote", "refund-order"]
    assert "For sales." in sales.fetch("refund-order")
    for other in (caller(agent="support"), caller()):
        assert other.names() == ["refund-order"]
        assert "For all." in other.invoke("refund-order")["prompt"]
        assert refusal(other.invoke, "quote").code == "not_found"


def test_an_own_procedure_that_the_person_cannot_see_hides_nothing(owner, caller):
    create_agent(owner, "sales")
    published(owner, description="For all.")
    published(owner, agent="sales", description="For VPs.", scope="role:VP")
    assert "For all." in caller(agent="sales").fetch("refund-order")


def test_only_a_delegating_token_may_name_its_person(library, caller):
    headers = {"X-Proclib-Person": "vp@example.com"}
    assert "budget" in caller("use,delegate", headers=headers).names()
    assert refusal(caller("use", headers=headers).names).code == "forbidden"
    assert refusal(caller("use,delegate", headers=headers, person="ic@example.com").names).code == "forbidden"
    assert refusal(caller("use,delegate", headers={"X-Proclib-Agent": "nobody"}).names).code == "forbidden"


def test_a_role_change_a_deactivation_and_a_revocation_act_on_the_next_request(library, owner, caller):
    create_agent(owner, "sales")
    agent = caller(person="vp@example.com", agent="sales")
    assert "budget" in agent.names()
    OrgChartRow.objects.filter(email="vp@example.com").update(role="IC")
    assert agent.names() == ["payroll", "refund"]
    assert refusal(agent.fetch, "budget").code == "not_found"
    update_agent(owner, "sales", description="", is_active=False)
    assert refusal(agent.names).code == "forbidden"
    revoke_token(owner, agent.key)
    assert refusal(agent.names).code == "unauthenticated"


def test_no_other_permission_implies_use(library, caller):
    other = caller("report,curate,delegate")
    for ask, arguments in [(other.names, []), (other.invoke, ["refund"]), (other.match, ["refund"])]:
        assert refusal(ask, *arguments).code == "forbidden"
    assert b"Handle the" not in other.heard


def test_no_answer_to_use_holds_examples(owner, caller):
    published(owner, examples=["The zebra wants its money back"])
    agent = caller("use,curate")
    assert agent.match("The zebra wants its money back")["best"] == "refund-order"
    assert all([agent.index(), agent.names(), agent.fetch("refund-order"), agent.invoke("refund-order")])
    assert b"zebra" not in agent.heard
    assert b"examples" not in agent.heard


def test_an_invoke_warns_of_inputs_and_is_a_use_while_a_fetch_is_not(owner, caller):
    published(owner, inputs=[{"name": "order_id"}, {"name": "amount", "type": "number"}])
    agent = caller()
    agent.fetch("refund-order")
    assert not Use.objects.exists()
    answer = agent.invoke("refund-order", inputs={"amount": "ten", "colour": "red"}, run_id="run-7")
    assert [each["code"] for each in answer["warnings"]] == ["missing_input", "mistyped_input", "unknown_input"]
    assert answer["inputs"] == {"amount": "ten", "colour": "red"}
    assert [use.run_id for use in Use.objects.all()] == ["run-7"]
    assert list(refusal(agent.invoke, "refund-order", run_id="a b").fields) == ["run_id"]


def test_an_outsider_is_served_nothing(interface, owner, outsider, caller):
    published(owner, description="Refund, the Acme way.")
    assert "Acme" in caller().fetch("refund-order")  # Also fills every cache.
    stranger = interface(outsider, "use,report,curate")
    assert (stranger.index(), stranger.names(), stranger.library()) == ("", [], [])
    assert stranger.match("Refund an order")["matches"] == []
    assert refusal(stranger.fetch, "refund-order").code == refusal(stranger.invoke, "refund-order").code == "not_found"
    published(outsider, description="Refund, our own way.")
    assert "our own" in stranger.fetch("refund-order")
    assert stranger.names() == ["refund-order"]
    assert b"Acme" not in stranger.heard


CURATING = {
    "entry": lambda who, id: who.entry(id),
    "versions": lambda who, id: who.versions(id),
    "version": lambda who, id: who.version(id, 1),
    "update": lambda who, id: who.update(id, pinned=True),
    "delete": lambda who, id: who.delete(id),
    "publish": lambda who, id: who.do("publish", id, revision=3),
    "unpublish": lambda who, id: who.do("unpublish", id),
    "rollback": lambda who, id: who.do("rollback", id, version=1),
    "restore": lambda who, id: who.do("restore", id),
}


@pytest.mark.parametrize("verb", CURATING)
def test_only_the_teams_own_curator_reaches_a_procedure(interface, owner, outsider, caller, verb):
    procedure = republished(owner, published(owner), description="Second.")
    edit(owner, procedure.pk, 2, {"description": "Third."})
    before = list(Procedure.objects.values())
    assert refusal(CURATING[verb], interface(outsider, "use,report,curate"), procedure.pk).code == "not_found"
    assert refusal(CURATING[verb], caller("use,report,delegate"), procedure.pk).code == "forbidden"
    assert list(Procedure.objects.values()) == before
    CURATING[verb](caller("curate"), procedure.pk)


def test_use_neither_lists_drafts_nor_makes_them(owner, caller):
    create(owner, document())
    assert refusal(caller().library).code == refusal(caller().create, document("another")).code == "forbidden"
    assert len(caller("curate").library()) == 1
