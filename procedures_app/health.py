"""`/health`. It needs no token, so it says nothing about any team."""

from datetime import datetime
from typing import Any

from django.db import DatabaseError, InterfaceError, connection
from django.db.models import Count, Min
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from procedures_app import embeddings
from procedures_app.models import Heartbeat, Job

BEAT_SECONDS = 3
_SILENT_SECONDS = 15


def beat(*, broker_is_up: bool) -> None:
    row = Heartbeat(broker_is_up=broker_is_up, at=timezone.now())
    Heartbeat.objects.bulk_create([row], update_conflicts=True, update_fields=["at"], unique_fields=["broker_is_up"])


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Only the database makes it a 503: without a worker, agents are still served and their runs are still kept."""
    try:
        return JsonResponse(report())
    except (DatabaseError, InterfaceError):
        connection.close()
        return JsonResponse({"status": "down", "database": "down", "worker": None, "backlog": None}, status=503)


def report() -> dict[str, Any]:
    ages = {row.broker_is_up: _age(row.at) for row in Heartbeat.objects.all()}
    recent = {broker_is_up for broker_is_up, age in ages.items() if age <= _SILENT_SECONDS}
    worker = "ok" if True in recent else "no_broker" if recent else "down"
    due = Job.objects.filter(due_at__lte=timezone.now()).aggregate(jobs=Count("pk"), oldest=Min("due_at"))
    return {
        "status": "ok" if worker == "ok" else "degraded",
        "database": "ok",
        "worker": {"status": worker, "last_seen_seconds": min(ages.values(), default=None)},
        "matching": embeddings.status(),
        "backlog": {"jobs": due["jobs"], "oldest_seconds": _age(due["oldest"]) if due["oldest"] else 0},
    }


def _age(moment: datetime) -> float:
    return round((timezone.now() - moment).total_seconds(), 1)
