import pytest

from procedures_app.learning.guides.deciding import put_in, reword, take_out
from procedures_app.lifecycle.delete import delete
from procedures_app.models import Procedure
from procedures_app.project_curation.merge import merge_projects
from procedures_app.project_curation.rename import rename_project
from procedures_app.projects.names import find_project


@pytest.fixture
def merge(owner):
    def merge():
        merge_projects(owner, find_project(owner.team_id, "old"), find_project(owner.team_id, "shop"))

    return merge


@pytest.mark.parametrize("is_published", [False, True])
def test_merged_projects_have_one_guide_with_the_decisions_of_both(work, owner, merge, is_published):
    work.report("pnpm only", "tabs here", "known thing", project="old")
    work.report("fix1 run make", "fix2 wait")
    put_in(owner, work.lesson("known", "old"))
    take_out(owner, work.lesson("tabs", "old"))
    reword(owner, work.lesson("pnpm", "old"), "Use pnpm.")
    take_out(owner, work.lesson("fix2"))
    kept = work.publish() if is_published else work.guide()
    merge()
    work.report("tabs here", "fix2 wait", project="old")
    assert work.guide().pk == kept.pk == Procedure.objects.get().pk
    assert sorted(work.lines()) == ["Use pnpm.", "fix1 run make", "known thing"]
    assert work.lesson("tabs").runs == 2


def test_a_published_guide_outlasts_the_other_projects_draft(work, merge):
    work.report("pnpm only", project="old")
    work.report("tabs here")
    kept = work.publish("old")
    merge()
    assert (work.guide().pk, work.lines()) == (kept.pk, ["pnpm only"])
    assert [each["change"]["text"] for each in work.suggestions()] == ["tabs here"]


def test_two_published_guides_both_stay(work, merge):
    work.report("pnpm only", project="old")
    work.report("tabs here")
    work.publish("old"), work.publish()
    merge()
    assert [each.canonical.document.rules for each in work.guides()] == [["pnpm only"], ["tabs here"]]


def test_a_dismissal_holds_through_a_merge(work, owner, merge):
    work.report("pnpm only", project="old")
    work.report("tabs here")
    delete(owner, work.guide().pk)
    merge()
    assert work.guide().state == "dismissed"


def test_an_unedited_guide_takes_its_projects_new_name(work, owner):
    work.report("pnpm only")
    rename_project(owner, find_project(owner.team_id, "shop"), "Web Store")
    assert work.guide("web store").name == "web-store-guide"
