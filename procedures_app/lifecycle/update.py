from collections.abc import Mapping
from typing import Any

from orgchart.actor import Actor
from orgchart.errors import Invalid
from procedures_app import visibility
from procedures_app.library import change
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.move import move_to
from procedures_app.lifecycle.pin import pin
from procedures_app.models import Procedure


def update(actor: Actor, procedure_id: int, changes: Mapping[str, Any]) -> Procedure:
    """Edit, move and pin, all or nothing. The keys are `revision`, `draft`, `agent`, `project` and `pinned`."""
    with change.changing(actor, procedure_id) as procedure:
        revision, draft = changes.get("revision"), changes.get("draft")
        if draft is not None and revision is None:
            raise Invalid.at("revision", "Name the revision that this edit started from.")
        if draft is not None and revision is not None:
            edit(actor, procedure_id, revision, draft)
        elif revision is not None:
            change.draft_as_seen(procedure, revision)
        if place := {key: changes[key] for key in ("agent", "project") if key in changes}:
            move_to(actor, procedure_id, place)
        if changes.get("pinned") is not None:
            pin(actor, procedure_id, changes["pinned"])
        return visibility.curated_procedure(actor, procedure_id)
