"""Computes the home page's charts of a team's daily uses and outcomes. Every coordinate is a percentage."""

from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import Any

from django.db.models import Case, Count, Q, Sum, When
from django.utils import timezone

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.core.outcomes.rates import Rate

_DAYS = 30


def activity(actor: Actor) -> dict[str, Any]:
    dates = [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(_DAYS))]
    counted = visibility.curated_daily_uses(actor).filter(day__range=(dates[0], dates[-1]))
    uses = dict(counted.values_list("day").annotate(Sum("uses")))
    rates = _rates(actor, [timezone.make_aware(datetime.combine(date, time.min)) for date in dates])
    most = max(uses.values(), default=1)
    top = most + most % 2  # So that the middle line is at a whole number.
    days = [
        {
            "date": date,
            "x": 100 * (place + 0.5) / _DAYS,
            "uses": uses.get(date, 0),
            "height": 100 * uses.get(date, 0) / top,
            "rate": rates.get(place),
            "y": _y(_total(rates, range(place, place + 1))),
            # One day's few runs jump about; the week up to it shows the trend.
            "week_y": _y(_total(rates, range(place - 6, place + 1))),
        }
        for place, date in enumerate(dates)
    ]
    return {
        "days": days,
        "lines": list(pairwise(day for day in days if day["rate"])),
        "top": top,
        "uses": sum(uses.values()),
        "rate": _total(rates, range(_DAYS)),
    }


def _total(rates: dict[int, Rate], places: range) -> Rate:
    within = [rates[place] for place in places if place in rates]
    return Rate(sum(rate.successes for rate in within), sum(rate.runs for rate in within))


def _y(rate: Rate) -> float:
    return round(100 - 100 * rate.share, 1)


def _rates(actor: Actor, midnights: list[datetime]) -> dict[int, Rate]:
    runs = visibility.curated_runs(actor).filter(started_at__gte=midnights[0], self_reported=False)
    # Not TruncDate: on SQLite that calls Python for each run.
    day = Case(*[When(started_at__gte=start, then=place) for place, start in reversed(list(enumerate(midnights)))])
    rows = runs.exclude(success=None).order_by().values_list(day)
    counts = rows.annotate(successes=Count("pk", filter=Q(success=True)), runs=Count("pk"))
    return {place: Rate(successes, total) for place, successes, total in counts}
