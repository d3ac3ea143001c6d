"""The daily digest, for the webhooks that want one."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from orgchart.actor import operator
from orgchart.models import Team
from procedures_app import visibility
from procedures_app.events.announcing import queue_delivery
from procedures_app.library.change import lock_team
from procedures_app.models import ProcedureVersion, Webhook
from procedures_app.outcomes.suggestions.deciding import open_suggestions

_EVENT = "digest.daily"
_HOUR = 8  # In the server's time zone.


def queue_digests() -> None:
    """Queue today's digest for each webhook that has not had it. A team with nothing to report gets none."""
    now = timezone.localtime()
    due = Webhook.objects.filter(is_gone=False).exclude(digested_on=now.date())
    for webhook in due.select_related("team") if now.hour >= _HOUR else ():
        if _EVENT in webhook.events:
            counts = _counts(webhook.team)
            with transaction.atomic():
                lock_team(webhook.team_id)
                if due.filter(pk=webhook.pk).update(digested_on=now.date()) and any(counts.values()):
                    queue_delivery(webhook, _EVENT, counts)


def _counts(team: Team) -> dict[str, int]:
    actor, since = operator(team), timezone.now() - timedelta(days=1)
    return {
        "drafts_ready": visibility.ready_drafts(actor).count(),
        "approvals_waiting": visibility.waiting_approvals(actor).count(),
        "suggestions": open_suggestions(actor).count(),
        "runs": visibility.curated_runs(actor).filter(received_at__gte=since).count(),
        "published": ProcedureVersion.objects.filter(procedure__team=team, published_at__gte=since).count(),
    }
