"""What a trial means for suggestions, imports and other pages."""

from orgchart.admin.pages import url_of
from procedures_app.core.formats.proc_writing import proc_text
from procedures_app.models import Procedure, Run, Use
from procedures_app.outcomes.suggestions.refreshing import refresh_suggestions
from procedures_app.transfer.importing import import_uploads
from procedures_app.trials.forecast import forecast_for
from tests.admin.conftest import logged_in
from tests.cast import run


def suggested(desk):
    refresh_suggestions(desk.procedure.pk)
    return list(desk.procedure.suggestions.values_list("kind", flat=True))


def import_version(desk, number):
    text = proc_text(desk.procedure.versions.get(number=number).document)
    return import_uploads(desk.owner, [("a.proc", text.encode())], publish=True).results[0]


def test_a_winner_is_not_to_be_rolled_back_for_an_easier_week_before(desk):
    desk.work(150)
    desk.start()
    desk.work(20, control=False, trial=False)
    assert desk.work(60, control=False)["verdict"] == "better"
    desk.curator.post(f"{desk.address}/trial/promote")
    desk.work(15, control=False)
    assert "rollback" not in suggested(desk)


def test_held_out_runs_are_no_sign_that_agents_miss_the_procedure(desk):
    desk.start("holdout", 1)
    desk.work(6, trial={"tools": ["get_order", "issue_refund"], "request": "Refund my order"})
    assert "add_examples" not in suggested(desk)


def test_new_examples_alone_make_no_canary(desk):
    desk.edit(description="Refund an order.", examples=["Money back"])
    assert "nothing to compare" in desk.start().text


def test_an_unchanged_repository_leaves_a_canary_alone_and_does_not_undo_its_promotion(desk):
    desk.start()
    assert import_version(desk, 1).status == "unchanged"
    assert (Procedure.objects.get().draft.description, desk.result()["state"]) == ("The newer text.", "running")
    desk.curator.post(f"{desk.address}/trial/promote")
    assert import_version(desk, 1).held and desk.versions_given() == {2}


def test_publishing_a_text_that_lost_says_so(desk):
    desk.start()
    summary = desk.work(30, trial=False)["summary"]
    for page in ("detail", "publish", "canary"):
        assert summary in logged_in(desk.owner).get(url_of(desk.procedure, page)).text
    assert import_version(desk, 2).held and desk.versions_given() == {1}


def test_a_publish_that_changes_nothing_leaves_a_holdout_running(desk):
    desk.edit(description="Refund an order.")
    desk.start("holdout")
    desk.curator.post(f"{desk.address}/publish", {"revision": desk.procedure.revision})
    assert desk.result()["state"] == "running"


def test_an_outcome_from_before_the_trial_does_not_count(desk):
    desk.agent.post("/runs", run("old", success=False))
    desk.start(share=1)
    desk.invoke("old")
    result = desk.result()
    assert (result["arms"][1]["runs"], result["warnings"][0]["code"]) == (0, "empty_arm")


def test_a_run_that_got_both_arms_under_several_ids_counts_once_and_warns(desk):
    desk.start()
    assert {desk.invoke(run_id)["arm"] for run_id in "abcdef"} == {"control", "trial"}
    desk.agent.post("/runs", run("a"))
    Use.objects.update(joined=Run.objects.get())  # As the traces of one conversation are joined.
    result = desk.result()
    assert sorted((arm["assigned"], arm["runs"]) for arm in result["arms"]) == [(0, 0), (1, 1)]
    assert [each["code"] for each in result["warnings"]] == ["mixed_runs"]


def test_the_forecast_counts_only_callers_whom_the_canary_would_reach(desk):
    desk.work(3)
    assert [forecast_for(desk.procedure, scope).runs_a_day for scope in ("team", "role:Exec")] == [3, 0]
