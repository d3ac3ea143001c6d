import pytest

from orgchart.actor import operator
from orgchart.errors import Conflict, Invalid
from procedures_app import tasks
from procedures_app.core.transcripts.reading import read_report
from procedures_app.learning.workflows.merge import merge_into
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.move import move_to
from procedures_app.models import Evidence, Procedure, Run
from procedures_app.projects.names import find_project
from procedures_app.runs.intake import report_run
from tests.cast import document, published, run
from tests.learning.workflows.runs import refund
from tests.learning.workflows.sessions import chore_then_commit, session

REFUND_STEPS = [{"title": "Look it up", "tools": ["get_order"]}, {"title": "Refund", "tools": ["refund_order"]}]


@pytest.fixture
def report(team):
    def report(*runs):
        for data in runs:
            report_run(operator(team), read_report(data))
        tasks.run_due_jobs()
        workflows = Procedure.objects.filter(kind="workflow")
        return sorted(
            (project or "", runs or 0) for project, runs in workflows.values_list("project__name", "totals__runs")
        )

    return report


def refunds(project, count, first=0):
    return [refund(f"{project}{n}", project=project) for n in range(first, first + count)]


def releases(project, *commands):
    return [session(f"{project}{n}", (f"Cut release {n} of the library", commands), project=project) for n in range(3)]


def test_two_projects_that_release_differently_keep_a_draft_each_under_one_name(report):
    web, api = releases("web", "git tag v1", "npm publish"), releases("api", "git tag v1", "cargo publish")
    assert report(*web, *api) == [("api", 3), ("web", 3)]
    drafts = Procedure.objects.filter(kind="workflow")
    assert len({each.name for each in drafts}) == 1
    assert "cargo" not in drafts.get(project__name="web").draft_text


def test_a_workflow_that_recurs_in_two_projects_becomes_one_draft_that_takes_any_projects_runs(report, owner):
    assert report(*refunds("shop", 2), *refunds("outlet", 1)) == [("outlet", 1), ("shop", 2)]
    assert report(*refunds("outlet", 1, first=1)) == [("", 4)]
    assert report(*refunds("kiosk", 1), *refunds("shop", 1, first=2), refund("none")) == [("", 7)]
    relearn(owner)
    assert report() == [("", 7)]


def test_a_routine_that_two_projects_share_is_one_draft(report):
    runs = [
        {**chore_then_commit(n), "id": f"{name}{n}", "project": name}
        for name, first in (("web", 0), ("api", 3))
        for n in range(first, first + 3)
    ]
    assert report(*runs) == [("", 6)]
    assert report({**chore_then_commit(5), "id": "later", "project": "web"})[0] == ("", 7)


def test_a_shared_draft_goes_back_when_its_projects_turn_out_to_be_one(report, team, owner):
    report(*refunds("shop", 2), *refunds("store", 2))
    for table in (Run, Evidence):
        table.objects.update(project=find_project(team.pk, "shop"))
    relearn(owner)
    assert report() == [("shop", 4)]


def test_an_edited_draft_stays_in_its_project(report, owner):
    report(*refunds("shop", 2))
    draft = Procedure.objects.get(kind="workflow")
    edit(owner, draft.pk, draft.revision, {"description": "Ours."})
    assert report(*refunds("outlet", 2)) == [("outlet", 2), ("shop", 2)]


def test_an_untouched_draft_with_no_project_takes_no_projects_runs(report):
    assert report(refund("a"), refund("b"), *refunds("shop", 2)) == [("", 2), ("shop", 2)]


@pytest.mark.parametrize("decision", ["edited", "dismissed"])
def test_a_projects_runs_count_for_a_decided_draft_with_no_project(report, owner, decision):
    report(refund("a"))
    draft = Procedure.objects.get(kind="workflow")
    edit(owner, draft.pk, draft.revision, {"description": "Ours."}) if decision == "edited" else delete(owner, draft.pk)
    assert report(*refunds("shop", 2)) == [("", 3)]


def test_a_run_counts_for_its_projects_procedure_before_one_with_no_project(report, owner):
    published(owner, steps=REFUND_STEPS)
    move_to(owner, published(owner, "money-back", steps=REFUND_STEPS).pk, {"project": "shop"})
    assert report(*refunds("shop", 2), *refunds("outlet", 1)) == [("", 1), ("shop", 2)]


def test_a_run_whose_project_changes_leaves_its_draft(report, team, owner):
    report(*refunds("shop", 2), run("other", project="outlet"))
    Run.objects.filter(run_id="shop1").update(project=find_project(team.pk, "outlet"))
    relearn(owner)
    assert report() == [("outlet", 1), ("outlet", 1), ("shop", 1)]


def test_a_draft_is_not_merged_into_another_projects(report, owner):
    report(*refunds("shop", 1), run("other", project="outlet"))
    with pytest.raises(Invalid, match="another project"):
        merge_into(owner, *Procedure.objects.filter(kind="workflow").values_list("pk", flat=True))


def test_a_guide_takes_no_runs_and_is_not_merged(report, owner):
    guide = create(owner, document("shop-guide", steps=REFUND_STEPS), project="shop", kind="guide")
    assert report(*refunds("shop", 2)) == [("shop", 2)]
    relearn(owner)
    report()
    assert not Evidence.objects.filter(procedure=guide).exists()
    with pytest.raises(Conflict, match="guide"):
        merge_into(owner, Procedure.objects.get(kind="workflow").pk, guide.pk)
