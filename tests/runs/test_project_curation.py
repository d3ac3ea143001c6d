from dataclasses import replace

import pytest

from orgchart.errors import Conflict, Forbidden, Invalid, NotFound
from procedures_app import tasks
from procedures_app.lifecycle.create import create
from procedures_app.models import Procedure, Project
from procedures_app.project_curation.merge import merge_projects
from procedures_app.project_curation.rename import rename_project
from procedures_app.projects.names import project_named
from tests.cast import document, published
from tests.core.transcripts.logs import push, session
from tests.runs.sending import projects, send


@pytest.fixture
def shop(team):
    return project_named(team.pk, "shop")


@pytest.fixture
def store(team):
    return project_named(team.pk, "store")


def test_later_runs_and_callers_follow_a_rename(owner, shop, api):
    published(owner, project="shop")
    client = api()
    assert client.names(X_Proclib_Project="fares") == []
    rename_project(owner, shop, "Fares")
    send(owner, session("a"), session("b", commands=[push("acme/shop", moved_to="acme/store")]))
    assert projects() == {"a": "fares", "b": "fares"}
    assert client.names(X_Proclib_Project="fares") == client.names(X_Proclib_Project="shop") == ["refund-order"]


def test_a_merge_learns_the_two_projects_as_one_and_later_runs_follow(owner, shop, store):
    send(owner, session("a"), session("b", "/w/store", [("make build", "built"), ("make deploy", "ok")]), success=True)
    merge_projects(owner, shop, store)
    tasks.run_due_jobs()
    assert Procedure.objects.get(kind="workflow").totals.runs == 2
    send(owner, session("c"), session("d", "/w/other", [push("acme/shop")]))
    assert (set(projects().values()), Project.objects.count()) == ({"store"}, 1)


def test_in_a_clash_the_published_procedure_keeps_the_name_and_the_draft_is_numbered(owner, shop, store, api):
    live, draft = published(owner, project="shop"), create(owner, document(), project="store")
    merge_projects(owner, shop, store)
    assert dict(store.procedures.values_list("pk", "name")) == {live.pk: "refund-order", draft.pk: "refund-order-2"}
    assert api().names(X_Proclib_Project="store") == ["refund-order"]


def test_of_two_published_namesakes_one_is_served_and_nothing_of_the_other_is_lost(owner, shop, store, api):
    other, kept = published(owner, project="shop", description="By hand."), published(owner, project="store")
    merge_projects(owner, shop, store)
    assert store.procedures.get(state="published") == kept
    assert store.procedures.get(pk=other.pk, state="dismissed").versions.count() == 1
    assert store.procedures.get(name="refund-order-2", state="draft").draft.description == "By hand."
    assert api().names(X_Proclib_Project="shop") == ["refund-order"]


def test_a_taken_name_an_editor_another_team_and_a_merge_with_itself_are_refused(owner, outsider, shop, store):
    with pytest.raises(Conflict, match="Merge the two"):
        rename_project(owner, shop, "STORE")
    with pytest.raises(Invalid):
        merge_projects(owner, shop, shop)
    for actor, refusal in ((replace(owner, team_role="editor"), Forbidden), (outsider, NotFound)):
        with pytest.raises(refusal):
            rename_project(actor, shop, "fares")
        with pytest.raises(refusal):
            merge_projects(actor, shop, store)
    assert [each.name for each in Project.objects.all()] == ["shop", "store"]
