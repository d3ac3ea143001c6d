"""Runs and uses with dates in the past. Reporting and invoking would date each of them today."""

from collections import Counter
from datetime import datetime
from typing import Any

from django.utils import timezone

from orgchart.actor import Actor
from procedures_app.core.transcripts.reading import read_report
from procedures_app.models import DailyUses, Procedure, Run, Use, UseTotals
from procedures_app.runs.intake import report_run


def report_at(actor: Actor, report: dict[str, Any], at: datetime) -> Run:
    run, _ = report_run(actor, read_report(report | {"started_at": at.isoformat()}))
    Run.objects.filter(pk=run.pk).update(received_at=at)
    return run


def store_uses(procedure: Procedure, uses: list[Use]) -> None:
    Use.objects.bulk_create(uses)
    UseTotals.objects.update_or_create(procedure=procedure, defaults={"uses": len(uses), "last_used_at": uses[-1].at})
    days = Counter((use.version_id, timezone.localdate(use.at)) for use in uses)
    DailyUses.objects.bulk_create(DailyUses(version_id=pk, day=day, uses=count) for (pk, day), count in days.items())
