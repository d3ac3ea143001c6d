from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from orgchart.admin.pages import url_of
from orgchart.templatetags.admin_parts import percent
from procedures_app import embeddings
from procedures_app.admin.outcomes.activity import activity
from procedures_app.models import Procedure, Run
from tests.admin.forms import fields_of
from tests.cast import published, republished
from tests.outcomes.conftest import BOTH, ProcedureInUse


@pytest.fixture
def in_use(owner, api):
    return ProcedureInUse(owner, api)


def tab(browser, in_use, query=""):
    in_use.stats()
    return browser.get(url_of(in_use.procedure, "outcomes") + query)


def test_a_rate_is_given_with_its_interval_only_from_enough_runs(browser, in_use):
    in_use.work(8)
    page = strip_tags(tab(browser, in_use).text)
    assert "Too few runs" in page and "8 of 8 succeeded" in page and "not an experiment" in page
    assert "Too few runs" in browser.get(url_of(Procedure)).text

    in_use.work(2, ["get_order"], success=False)
    page = tab(browser, in_use).text
    assert "(49% to 94%)" in page and "in 8 of 10 runs (80%)" in page and "Too few runs" not in page
    assert ">80%<" in browser.get(url_of(Procedure)).text


def test_self_reported_runs_are_shown_apart(browser, in_use):
    in_use.work(2)
    Run.objects.update(self_reported=True)
    chart, apart = tab(browser, in_use).text.split("What agents said of their own runs")
    assert "0 of 0" not in chart and "2 of 2 succeeded" in apart


def test_a_suggestion_links_to_its_runs_and_one_click_applies_it(browser, in_use):
    last = in_use.work(3, [*BOTH, "send_email"])
    page = tab(browser, in_use)
    assert url_of(Run.objects.get(run_id=last)) in page.text
    assert "suggestion to decide on" in browser.get("/admin/").text
    assert "Add a step for send_email" in browser.get("/admin/suggestions/").text

    sent = fields_of(page) | {"apply": "yes"}
    assert "Changed the draft" in browser.post(url_of(in_use.procedure, "decide"), sent, follow=True).text
    assert Procedure.objects.get(name="refund-order").draft.steps[-1].tools == ["send_email"]
    assert browser.post(url_of(in_use.procedure, "decide"), sent | {"form_id": "another tab"}).status_code == 404


def test_a_dismissed_suggestion_changes_nothing_and_stays_away(browser, in_use):
    in_use.work(3, [*BOTH, "send_email"])
    browser.post(url_of(in_use.procedure, "decide"), fields_of(tab(browser, in_use)))
    in_use.work(1, [*BOTH, "send_email"])
    assert in_use.kinds() == []
    assert not Procedure.objects.get(name="refund-order").has_unpublished_changes


def test_a_worse_version_is_rolled_back_from_its_suggestion(browser, in_use, owner):
    in_use.work(12)
    republished(owner, in_use.procedure, description="Refund it fast.")
    in_use.work(8, success=False)
    assert "step of version 1" in tab(browser, in_use, "?version=1").text
    sent = fields_of(tab(browser, in_use)) | {"apply": "yes"}
    assert "Agents now get version 1" in browser.post(url_of(in_use.procedure, "decide"), sent, follow=True).text
    assert in_use.invoke()["version"] == 1


def test_the_library_list_makes_as_many_queries_for_many_procedures_as_for_one(browser, in_use, owner):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert browser.get(url_of(Procedure)).status_code == 200
        return len(captured)

    in_use.work()
    in_use.stats()
    queries()  # A login's first page also stores its team in the session.
    for_one = queries()
    for number in range(20):
        published(owner, f"job-{number}")
    assert queries() == for_one


def test_the_home_charts_count_each_day_of_this_team_alone(in_use, owner, outsider):
    in_use.work(3)
    in_use.work(success=False)
    in_use.work(success=None)
    Run.objects.filter(run_id="r0").update(started_at=timezone.now() - timedelta(days=2))
    Run.objects.filter(run_id="r1").update(started_at=timezone.now() - timedelta(days=40))
    days = activity(owner)["days"]
    assert [(day["uses"], day["rate"]) for day in days[-3:]] == [(0, (1, 1)), (0, None), (5, (1, 2))]
    assert activity(owner)["rate"] == (2, 3)
    assert (activity(outsider)["uses"], activity(outsider)["rate"]) == (0, (0, 0))


def test_home_warns_when_the_embedding_model_cannot_load(browser, monkeypatch):
    assert "matched by their words" not in browser.get("/admin/").text
    monkeypatch.setattr(embeddings, "status", lambda: {"method": "words", "problem": "It could not be loaded."})
    assert "It could not be loaded. Meanwhile requests are matched by their words" in browser.get("/admin/").text


def test_rounding_never_claims_all_or_none():
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "1%", "50%", "99%", "100%"]
