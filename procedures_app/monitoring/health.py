"""The `/health` endpoint. It needs no token, so it says nothing about any team."""

import threading
from datetime import datetime
from typing import Any

from django.db import DatabaseError, InterfaceError, connection
from django.db.models import Count, Min, Q
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from procedures_app import disk, embeddings
from procedures_app.models import Heartbeat, Job

BEAT_SECONDS = 3
_HEARTBEAT_TIMEOUTS = {"ok": 15, "no_broker": 15, "starting": 60}  # A heartbeat older than this is ignored.
_second_process_is_up: threading.Event | None = None  # Only the web processes of `serve` have one.


def watch_second_process(is_up: threading.Event) -> None:
    global _second_process_is_up
    _second_process_is_up = is_up


def beat(*, broker_is_up: bool, is_starting: bool = False) -> None:
    row = Heartbeat(broker_is_up=broker_is_up, at=timezone.now(), is_starting=is_starting)
    fields = ["at", "is_starting"]
    Heartbeat.objects.bulk_create([row], update_conflicts=True, update_fields=fields, unique_fields=["broker_is_up"])
    if not is_starting:
        Heartbeat.objects.filter(is_starting=True).delete()


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Report the server's health.

    It is a 503 without the database or the second process. Without a worker, agents are served and runs are stored.
    """
    try:
        found = report()
    except (DatabaseError, InterfaceError) as error:
        connection.close()
        space = "full" if disk.is_disk_full(error) else "ok"
        found = {"status": "down", "database": "down", "disk": space, "worker": None, "backlog": None}
    if _second_process_is_up is not None:
        is_up = _second_process_is_up.is_set()
        found |= {"second_process": "ok"} if is_up else {"second_process": "down", "status": "down"}
    if found["status"] == "down":
        return JsonResponse(found, status=503, headers={"Retry-After": "5"})
    return JsonResponse(found)


def report() -> dict[str, Any]:
    ages = {_state(row): _age(row.at) for row in Heartbeat.objects.all()}
    worker = next((state for state, most in _HEARTBEAT_TIMEOUTS.items() if ages.get(state, most) < most), "down")
    is_due = Q(due_at__lte=timezone.now(), is_given_up=False)
    counts = Job.objects.aggregate(
        jobs=Count("pk", filter=is_due), oldest=Min("due_at", filter=is_due), failed=Count("failed_at")
    )
    has_room, oldest = disk.has_room(), counts.pop("oldest")
    return {
        "status": "ok" if worker == "ok" and has_room else "degraded",
        "database": "ok",
        "disk": "ok" if has_room else "full",
        "worker": {"status": worker, "last_seen_seconds": min(ages.values(), default=None)},
        "matching": embeddings.status(),
        "backlog": {**counts, "oldest_seconds": _age(oldest) if oldest else 0},
    }


def _state(row: Heartbeat) -> str:
    return "starting" if row.is_starting else "ok" if row.broker_is_up else "no_broker"


def _age(moment: datetime) -> float:
    return round((timezone.now() - moment).total_seconds(), 1)
