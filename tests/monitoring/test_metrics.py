"""`/metrics`, as Prometheus's own parser reads it."""

import re
from datetime import timedelta

import pytest
import yaml
from django.db import OperationalError
from django.utils import timezone

from procedures_app.models import Job, MetricCount, Run
from procedures_app.monitoring import health
from proclib.request_metrics import with_metrics
from tests.cast import run
from tests.monitoring.reading import SCRAPER, TOKEN, Metrics
from tests.needs import ROOT


@pytest.fixture
def scrape(db, client, settings):
    settings.PROCLIB_METRICS_TOKEN = TOKEN
    return lambda: Metrics(client.get("/metrics", headers=SCRAPER).text)


def test_it_is_off_without_a_token(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_it_answers_only_to_its_own_bearer_token(scrape, client, api):
    for wrong in ("", "Bearer", f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é", f"Bearer {api('curate').token}"):
        refused = client.get("/metrics", headers={"Authorization": wrong})
        assert (refused.status_code, "proclib_" in refused.text) == (401, False)
    assert scrape().total("database_up") == 1


def test_the_backlog_its_age_failures_and_the_workers_counts_come_from_the_database(scrape, api):
    for name in ("one", "two"):
        api("report").post("/runs", run(name))
    Job.objects.update(due_at=timezone.now() - timedelta(hours=1))
    waiting = scrape()
    assert (waiting.total("worker_up"), waiting.total("backlog_jobs")) == (0, Job.objects.count())
    assert waiting.total("backlog_age_seconds") >= 3_600

    Job.objects.update(is_given_up=True, failed_at=timezone.now())
    Run.objects.filter(run_id="one").update(status=Run.Status.FAILED)
    MetricCount.add("model_calls", "answered", 3)
    MetricCount.add("webhook_tries", "retried")
    after = scrape()
    assert [after.total(name) for name in ("backlog_jobs", "failed_jobs", "failed_runs")] == [0, Job.objects.count(), 1]
    assert after.total("model_calls_total", result="answered") == 3
    assert after.total("webhook_tries_total", result="retried") == 1


def test_it_still_answers_while_the_database_is_away(scrape, monkeypatch):
    def away():
        raise OperationalError

    monkeypatch.setattr(health, "report", away)
    # The connection holds the test's transaction.
    monkeypatch.setattr("procedures_app.monitoring.metrics.connection.close", lambda: None)
    assert scrape().total("database_up") == 0


def test_the_manual_names_every_metric_and_the_alerts_name_no_other(scrape):
    application = with_metrics(lambda environ, start_response: start_response("200 OK", []))
    application({"PATH_INFO": "/health", "REQUEST_METHOD": "GET"}, lambda *_: None)
    given = {each.name for each in scrape().samples if re.fullmatch(r"proclib_\w+(?<!_created)", each.name)}
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert [name for name in given if f"`{re.sub('_(bucket|count|sum)$', '', name)}`" not in manual] == []
    [group] = yaml.safe_load((ROOT / "docs/alerts.yaml").read_text())["groups"]
    assert {name for rule in group["rules"] for name in re.findall(r"proclib_\w+", rule["expr"])} <= given
