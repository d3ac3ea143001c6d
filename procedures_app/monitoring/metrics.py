"""The metrics that the database holds. Every label comes from a fixed list, so none holds a user's text."""

from collections.abc import Iterator

from django.db import DatabaseError, InterfaceError, connection
from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from orgchart.models import Team
from procedures_app.models import MetricCount, Run, WebhookDelivery
from procedures_app.monitoring import health

_COUNTS = {
    "webhook_tries": ("Tries at delivering a webhook's event.", ("delivered", "retried", "failed")),
    "model_calls": ("Questions to the language model.", ("answered", "failed", "unavailable")),
}


class DatabaseCollector(Collector):
    """Collects the metrics that are read from the database, and so are the same on every machine.

    If the database is down they are left out, and the request metrics are still served.
    """

    def collect(self) -> Iterator[Metric]:
        try:
            found = [*_worker_metrics(), *_webhook_metrics(), *_counted()]
        except (DatabaseError, InterfaceError):
            connection.close()
            found = []
        yield GaugeMetricFamily("proclib_database_up", "Whether the database answers.", bool(found))
        yield from found


def _worker_metrics() -> Iterator[Metric]:
    report = health.report()
    backlog, is_up = report["backlog"], report["worker"]["status"] == "ok"
    yield GaugeMetricFamily("proclib_worker_up", "Whether a worker is running and reaches its broker.", is_up)
    yield GaugeMetricFamily("proclib_backlog_jobs", "Background jobs that are due.", backlog["jobs"])
    yield GaugeMetricFamily("proclib_backlog_age_seconds", "The oldest one's wait.", backlog["oldest_seconds"])
    yield GaugeMetricFamily("proclib_failed_jobs", "Background jobs that the worker gave up on.", backlog["failed"])
    failed_runs = Run.objects.filter(team__in=Team.objects.all(), status=Run.Status.FAILED).count()
    yield GaugeMetricFamily("proclib_failed_runs", "Runs that could not be learned from.", failed_runs)


def _webhook_metrics() -> Iterator[Metric]:
    pending = WebhookDelivery.objects.filter(state=WebhookDelivery.State.PENDING)
    found = pending.aggregate(count=Count("pk"), oldest=Min("created_at"))
    age = (timezone.now() - found["oldest"]).total_seconds() if found["oldest"] else 0
    yield GaugeMetricFamily("proclib_webhook_pending_deliveries", "Events not yet delivered.", found["count"])
    yield GaugeMetricFamily("proclib_webhook_pending_age_seconds", "The oldest one's wait.", age)


def _counted() -> Iterator[Metric]:
    counts = {(row.name, row.result): row.count for row in MetricCount.objects.all()}
    for name, (meaning, results) in _COUNTS.items():
        family = CounterMetricFamily(f"proclib_{name}", meaning, labels=["result"])
        for result in results:
            family.add_metric([result], counts.get((name, result), 0))
        yield family
