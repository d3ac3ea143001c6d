import math
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Invalid
from procedures_app import jobs
from procedures_app.events.announcing import announce_for_team
from procedures_app.learning.requests.learning import follow_settings
from procedures_app.library import change
from procedures_app.models import TeamSettings
from procedures_app.runs.outcome import queue_waiting_runs


@transaction.atomic
def change_settings(actor: Actor, **values: Any) -> TeamSettings:
    actor.require_role("owner")
    change.lock_team(actor.team_id)
    settings = TeamSettings.of(actor.team_id)
    changed = {name: value for name, value in values.items() if getattr(settings, name) != value}
    was = {name: getattr(settings, name) for name in changed}
    for name, value in changed.items():
        if isinstance(value, float) and math.isnan(value):  # It would pass every comparison.
            raise Invalid.at(name, "Enter a number.")
        setattr(settings, name, value)
    try:
        settings.clean_fields()
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), fields=error.message_dict) from None
    settings.save()
    if "index_budget" in changed:
        change.next_generation(actor.team_id)
        announce_for_team("index.budget_changed", actor.team_id, by=actor.label, budget=settings.index_budget)
    if changed.keys() & {"learn_requests", "extraction_enabled"}:
        follow_settings(settings)
    if changed.get("infer_outcomes"):
        queue_waiting_runs(actor.team_id)
    if changed.get("send_runs_to_model"):
        jobs.enqueue(actor.team_id, "write", actor.team_id)
    if changed:
        audit.record(actor, "team.settings", "settings", **changed, was=was)
    return settings
