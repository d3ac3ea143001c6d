"""What each verb does to what agents get, the same on every interface."""

import pytest

from orgchart.agents import create_agent
from tests.cast import document
from tests.contract.test_visibility import refusal

NAME = "refund-order"


@pytest.fixture
def curator(caller):
    return caller("curate")


@pytest.fixture
def agent(caller):
    return caller("use")


@pytest.fixture
def id(curator):
    """Of a procedure at version 1."""
    entry = curator.create(document(description="First."))
    return curator.do("publish", entry["id"], revision=entry["revision"], note="To begin.")["id"]


def publish_again(curator, id, **changes):
    edited = curator.update(id, revision=curator.entry(id)["revision"], draft=changes)
    return curator.do("publish", id, revision=edited["revision"])


def statuses(curator, id):
    return [version["status"] for version in curator.versions(id)]


def is_withdrawn(agent):
    loads = {refusal(load, NAME).code for load in (agent.fetch, agent.invoke)}
    return (loads, agent.names(), agent.index(), agent.match("refund order")["matches"]) == ({"not_found"}, [], "", [])


def test_a_draft_reaches_agents_only_when_published(curator, agent):
    entry = curator.create(document())
    assert (entry["state"], entry["canonical_version"]) == ("draft", None)
    assert is_withdrawn(agent)
    entry = curator.do("publish", entry["id"], revision=entry["revision"], note="Reviewed.")
    assert (entry["state"], entry["canonical_version"]) == ("published", 1)
    assert agent.invoke(NAME)["version"] == 1
    assert curator.versions(entry["id"])[0]["note"] == "Reviewed."


def test_an_edit_changes_nothing_for_agents_and_keeps_the_other_keys(curator, agent, id):
    before = agent.index(), agent.fetch(NAME)
    assert curator.update(id, revision=1, draft={"scope": "org"})["draft"]["description"] == "First."
    assert (agent.index(), agent.fetch(NAME)) == before


def test_publishing_makes_a_version_only_of_a_changed_draft(curator, agent, id):
    assert curator.do("publish", id, revision=1)["canonical_version"] == 1
    assert publish_again(curator, id, description="Second.")["canonical_version"] == 2
    assert "Second." in agent.fetch(NAME)
    assert "Second." in agent.index()
    assert statuses(curator, id) == ["previous", "canonical"]
    assert curator.version(id, 1)["document"]["description"] == "First."


def test_a_stale_revision_is_a_conflict(curator, agent, id):
    curator.update(id, revision=1, draft={"description": "Second."})
    assert refusal(curator.update, id, revision=1, draft={"description": "Lost."}).code == "stale_revision"
    assert refusal(curator.do, "publish", id, revision=1).code == "stale_revision"
    assert list(refusal(curator.update, id, draft={"description": "Lost."}).fields) == ["revision"]
    assert "First." in agent.fetch(NAME)


def test_unpublishing_serves_neither_the_draft_nor_an_older_version(curator, agent, id):
    publish_again(curator, id, description="Second.")
    assert agent.names() == [NAME]
    assert curator.do("unpublish", id)["state"] == "unpublished"
    assert is_withdrawn(agent)


def test_a_rollback_brings_back_its_scope_and_leaves_the_draft(curator, agent, id):
    publish_again(curator, id, description="Second.", scope="role:VP")
    assert is_withdrawn(agent)
    assert curator.do("rollback", id, version=1)["draft"]["description"] == "Second."
    assert "First." in agent.fetch(NAME)
    assert statuses(curator, id) == ["canonical", "superseded"]
    curator.do("rollback", id, version=2)
    assert statuses(curator, id) == ["previous", "canonical"]
    assert is_withdrawn(agent)
    assert refusal(curator.do, "rollback", id, version=3).code == "not_found"


def test_deleting_archives_a_published_procedure_and_restoring_does_not_publish_it(curator, agent, id):
    curator.delete(id)
    assert (curator.library(), curator.entry(id)["state"], statuses(curator, id)) == ([], "archived", ["previous"])
    assert is_withdrawn(agent)
    assert refusal(curator.do, "publish", id, revision=1).code == "archived"
    assert curator.do("restore", id)["state"] == "unpublished"
    assert is_withdrawn(agent)


def test_deleting_removes_a_draft_that_was_never_published(curator):
    id = curator.create(document())["id"]
    curator.delete(id)
    assert refusal(curator.entry, id).code == "not_found"


def test_a_procedure_moves_only_when_an_agent_is_named(owner, caller, curator, agent, id):
    create_agent(owner, "sales")
    curator.update(id, agent="sales")
    assert curator.update(id, pinned=True)["agent"] == "sales"
    assert is_withdrawn(agent)
    assert caller(agent="sales").names() == [NAME]
    assert curator.update(id, agent=None)["agent"] is None
    assert agent.names() == [NAME]


def test_a_bad_document_is_refused_by_its_field(curator, id):
    assert refusal(curator.create, document()).code == "name_taken"
    assert list(refusal(curator.create, document("Bad Name")).fields) == ["draft.name"]
    assert list(refusal(curator.create, document("a", steps=[{"title": " "}])).fields) == ["draft.steps.0.title"]
    assert list(refusal(curator.update, id, revision=1, draft={"name": "renamed"}).fields) == ["draft.name"]
