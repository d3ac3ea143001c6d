"""What a run's pages say came of it."""

import pytest

from orgchart.admin.pages import url_of
from procedures_app import tasks
from procedures_app.models import Evidence, Procedure, Run
from tests.learning.workflows.runs import refund
from tests.learning.workflows.sessions import ROUTINE, chore_then_commit, session


@pytest.fixture
def report(api):
    def report(*runs):
        reporter = api("report")
        assert {reporter.post("/runs", each).status_code for each in runs} == {202}
        tasks.run_due_jobs()
        return Run.objects.get(run_id=runs[-1]["id"])

    return report


def test_sessions_behind_a_routine_say_that_they_are_evidence_for_it(browser, report):
    first = report(chore_then_commit(0))
    assert "has not come up in another run yet" in browser.get(url_of(first)).text
    report(*map(chore_then_commit, range(1, 6)))
    link = f'href="{url_of(Procedure.objects.get(kind="workflow"))}"'
    page, listed = browser.get(url_of(first)).text, browser.get(url_of(Run)).text
    assert f'Evidence for <a class="pl-link" {link}' in page and listed.count(link) == 6
    assert "another run" not in page + listed


@pytest.mark.parametrize("reported", [True, False, None])
def test_marking_a_run_as_succeeded_overrules_its_low_confidence(browser, report, reported):
    run = report(refund("unsure", success=reported, confidence=0.3))
    assert run.status != "learned" and "Mark as succeeded" in browser.get(url_of(run)).text
    browser.post(url_of(run, "label"), {"success": "yes"})
    tasks.run_due_jobs()
    page = browser.get(url_of(run)).text
    assert (Run.objects.get().status, "onfidence" in page, "Mark as succeeded" in page) == ("learned", False, False)


def test_marking_an_episode_overrules_the_low_confidence_for_that_episode_alone(browser, report):
    run = report(
        session(
            "unsure", ("Ship it", ROUTINE), ("Boot the sandbox", ["make build", "docker compose up -d"]), confidence=0.3
        )
    )
    browser.post(url_of(run, "label"), {"success": "yes", "first_call": 0})
    tasks.run_due_jobs()
    assert Run.objects.get().status == "learned"
    assert list(Evidence.objects.order_by("first_call").values_list("counts", flat=True)) == [True, False]
