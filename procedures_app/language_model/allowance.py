"""What a team lets the language model see, and how much it may spend on it."""

from datetime import datetime, time, timedelta
from typing import Any

from django.db.models import F, Sum
from django.utils import timezone

from procedures_app import language_model
from procedures_app.models import MetricCount, ModelUsage, TeamSettings

_RECHECK_SECONDS = 900  # A curator may raise the cap before the day ends.


def may_send_runs(team_id: int) -> bool:
    return language_model.is_configured() and TeamSettings.of(team_id).send_runs_to_model


def ask_for(
    team_id: int, instructions: str, material: str, reply_schema: dict[str, Any], *, is_follow_up: bool = False
) -> str:
    """Ask the model on a team's behalf, count the tokens, and return the reply's text.

    A question that starts under the daily cap may end over it, and so may its follow-ups.
    """
    if not is_follow_up and tokens_used(team_id) >= TeamSettings.of(team_id).daily_model_tokens:
        midnight = timezone.make_aware(datetime.combine(timezone.localdate() + timedelta(days=1), time()))
        seconds = min((midnight - timezone.now()).total_seconds(), _RECHECK_SECONDS)
        raise language_model.TryLater("The team's daily cap on tokens is reached.", seconds, counts_as_attempt=False)
    try:
        reply = language_model.ask(instructions, material, reply_schema)
    except language_model.NoAnswer as failure:
        _count(team_id, "failed", failure.tokens)
        raise
    except language_model.TryLater:
        MetricCount.add("model_calls", "unavailable")
        raise
    _count(team_id, "answered", reply.tokens)
    return reply.text


def tokens_used(team_id: int, days: int = 1) -> int:
    """Return the tokens that the team used in the last `days` days, including today."""
    recent = ModelUsage.objects.filter(team_id=team_id, day__gt=timezone.localdate() - timedelta(days=days))
    return recent.aggregate(total=Sum("tokens"))["total"] or 0


def _count(team_id: int, result: str, tokens: int) -> None:
    MetricCount.add("model_calls", result)
    today, _ = ModelUsage.objects.get_or_create(team_id=team_id, day=timezone.localdate())
    ModelUsage.objects.filter(pk=today.pk).update(tokens=F("tokens") + tokens)
