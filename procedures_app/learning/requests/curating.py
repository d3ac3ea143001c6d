"""Seeing, confirming and removing a procedure's learned requests."""

from collections.abc import Collection
from typing import Any

from django.db.models import F, QuerySet, TextField, Value

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Forbidden, NotFound
from procedures_app import visibility
from procedures_app.library import change
from procedures_app.library.learned_requests import delete_learned, note_change
from procedures_app.models import LearnedRequest, Procedure, RemovedRequest


def learned_requests(actor: Actor, procedure_id: int) -> QuerySet[Any]:
    """Return a procedure's learned requests. Each has a `request` text, or None if the actor may not read runs."""
    rows = visibility.curated_procedure(actor, procedure_id).learned_requests.defer("text", "vector")
    request = F("text") if actor.reads_runs else Value(None, TextField())
    return rows.select_related("run", "agent").annotate(request=request).order_by("-pk")


def confirm_learned_requests(actor: Actor, procedure_id: int, request_ids: Collection[int]) -> None:
    """Let learned requests count for every token. This changes matching at once, so it needs a publisher."""
    with change.changing(actor, procedure_id, role="publisher") as procedure:
        if not actor.reads_runs:
            raise Forbidden("Runs are withheld from your role, so you cannot read what you would confirm.")
        runs = [row.run.run_id for row in _chosen(procedure, request_ids)]
        procedure.learned_requests.filter(pk__in=request_ids).update(is_confirmed=True)
        note_change(actor.team_id, [procedure.pk])
        audit.record(actor, "learned_requests.confirm", procedure.audit_target, procedure=procedure.pk, runs=runs)


def remove_learned_requests(actor: Actor, procedure_id: int, request_ids: Collection[int]) -> None:
    """Remove learned requests permanently. This changes matching for agents at once, so it needs a publisher."""
    with change.changing(actor, procedure_id, put_away_too=True, role="publisher") as procedure:
        chosen = _chosen(procedure, request_ids)
        RemovedRequest.objects.bulk_create(
            RemovedRequest(procedure=procedure, run=row.run, checksum=row.checksum) for row in chosen
        )
        # Other tokens, agents and scopes may have learned the same one.
        delete_learned(actor.team_id, procedure.learned_requests.filter(checksum__in=[row.checksum for row in chosen]))
        runs = [row.run.run_id for row in chosen]
        audit.record(actor, "learned_requests.remove", procedure.audit_target, procedure=procedure.pk, runs=runs)


def _chosen(procedure: Procedure, request_ids: Collection[int]) -> list[LearnedRequest]:
    chosen = list(procedure.learned_requests.filter(pk__in=request_ids).select_related("run"))
    if not chosen or len(chosen) < len(set(request_ids)):
        raise NotFound(f"{procedure.name} has no such learned request. It may have just been removed.")
    return chosen
