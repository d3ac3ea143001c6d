from datetime import timedelta

import pytest
from django.utils import timezone

from procedures_app import jobs
from procedures_app.models import Heartbeat
from procedures_app.monitoring import health
from tests.admin.conftest import logged_in
from tests.live import wait_for


def test_health_follows_the_workers_heartbeat_and_names_no_team(client, team):
    def worker():
        answer = client.get("/health")
        assert answer.status_code == 200
        assert b"acme" not in answer.content
        return answer.json()["status"], answer.json()["worker"]["status"]

    assert worker() == ("degraded", "down")
    health.beat(broker_is_up=False)
    assert worker() == ("degraded", "no_broker")
    health.beat(broker_is_up=True)
    assert worker() == ("ok", "ok")
    Heartbeat.objects.update(at=timezone.now() - timedelta(minutes=1))
    assert worker() == ("degraded", "down")


def test_the_backlog_is_the_work_that_is_due(client, team):
    jobs.enqueue(team.pk, "learn", 1, delay=-100)
    jobs.enqueue(team.pk, "learn", 2, delay=100)
    backlog = client.get("/health").json()["backlog"]
    assert backlog["jobs"] == 1
    assert backlog["oldest_seconds"] >= 100


def test_a_worker_that_is_being_started_is_not_called_stopped(client, owner):
    health.beat(broker_is_up=False, is_starting=True)
    assert client.get("/health").json()["worker"]["status"] == "starting"
    home = logged_in(owner).get("/admin/").text
    assert "Starting" in home and "No worker is running" not in home


@pytest.mark.one_database
def test_from_the_moment_that_serve_answers_its_worker_is_starting_or_running(live):
    client, seen = live.serve().client(), set()
    wait_for(lambda: seen.add(client.get("/health").json()["worker"]["status"]) or "ok" in seen)
    assert seen <= {"starting", "ok"}
