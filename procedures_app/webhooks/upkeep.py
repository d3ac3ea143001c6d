"""Periodic care of deliveries. Every worker loads this, so it does without the HTTP client."""

from datetime import timedelta

from django.utils import timezone

from procedures_app import jobs
from procedures_app.models import Job, WebhookDelivery

_KEPT_FOR = timedelta(days=30)


def resume_deliveries() -> None:
    """Requeue delivery jobs that were given up after the worker died three times: their events must still be sent."""
    for team_id, webhook_id in Job.objects.filter(kind="deliver", is_given_up=True).values_list("team_id", "subject"):
        jobs.enqueue(team_id, "deliver", webhook_id)


def delete_old_deliveries() -> None:
    old = WebhookDelivery.objects.filter(created_at__lt=timezone.now() - _KEPT_FOR)
    if (ended := old.exclude(state=WebhookDelivery.State.PENDING)).exists():
        ended.delete()
