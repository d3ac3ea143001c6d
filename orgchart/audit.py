from typing import Any

from orgchart.actor import Actor
from orgchart.models import AuditEvent


def record(actor: Actor, action: str, target: object, /, **details: Any) -> None:
    """Call it inside the transaction that makes the change."""
    AuditEvent.objects.create(
        team_id=actor.team_id, actor=actor.label, action=action, target=str(target)[:300], details=details
    )
