"""Recording an event for each webhook that wants it. Call these inside the transaction that makes the change."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from orgchart.actor import Actor
from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.events.messages import body_of, data_about
from procedures_app.models import Procedure, Suggestion, Webhook, WebhookDelivery


def announce(event: str, procedure: Procedure, *, by: Actor | None = None, **data: Any) -> None:
    """Queue an event about a procedure. `data` must hold nothing from a run, and nothing that a curator typed."""
    for webhook in _subscribed_webhooks(event, procedure.team_id):
        queue_delivery(webhook, event, data_about(event, procedure) | ({"by": by.label} if by else {}) | data)


def announce_for_team(event: str, team_id: int, **data: Any) -> None:
    for webhook in _subscribed_webhooks(event, team_id):
        queue_delivery(webhook, event, data)


def announce_suggestion(suggestion: Suggestion) -> None:
    """Announce a new suggestion, without its message, which may quote a run."""
    announce("suggestion.created", suggestion.procedure, suggestion=suggestion.pk, kind=suggestion.kind)


def announce_ready_drafts(ready_ids: Iterable[int]) -> None:
    """Each draft is announced once. The caller holds the team's lock."""
    for batch in batches(ready_ids):
        new = Procedure.objects.filter(pk__in=batch, state=Procedure.State.DRAFT, was_ready=False)
        if drafts := list(new.select_related("totals")):
            new.update(was_ready=True)
        for draft in drafts:
            announce("draft.ready", draft, runs=draft.totals.runs)


def queue_delivery(webhook: Webhook, event: str, data: dict[str, Any]) -> WebhookDelivery:
    due = max(filter(None, (timezone.now(), webhook.paused_until)))
    delivery = webhook.deliveries.create(event=event, body=body_of(webhook, event, data), next_try_at=due)
    jobs.enqueue(webhook.team_id, "deliver", webhook.pk)
    return delivery


def _subscribed_webhooks(event: str, team_id: int) -> list[Webhook]:
    webhooks = Webhook.objects.filter(team_id=team_id, is_gone=False).select_related("team")
    return [webhook for webhook in webhooks if event in webhook.events]
