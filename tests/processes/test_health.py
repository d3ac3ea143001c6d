from datetime import timedelta

from django.utils import timezone

from procedures_app import health, jobs
from procedures_app.models import Heartbeat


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
