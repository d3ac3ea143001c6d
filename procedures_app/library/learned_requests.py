"""Deletes learned requests and request vectors, and tells every process of changes. Callers hold the team's lock."""

from collections.abc import Collection, Iterable

from django.db.models import Max, QuerySet

from orgchart.batches import batches
from procedures_app.core.documents.scrubbing import Scrubber
from procedures_app.models import LearnedRequest, LearnedRequestsChange, RequestVector


def note_change(team_id: int, procedure_ids: Iterable[int]) -> None:
    """Tell every process that these procedures' learned requests have changed. Call it after any such change."""
    if procedure_ids := sorted(set(procedure_ids)):
        last = LearnedRequestsChange.objects.filter(team_id=team_id).aggregate(last=Max("edition"))["last"] or 0
        rows = [LearnedRequestsChange(procedure_id=pk, team_id=team_id, edition=last + 1) for pk in procedure_ids]
        LearnedRequestsChange.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["procedure"], update_fields=["edition"]
        )


def delete_learned(team_id: int, rows: QuerySet[LearnedRequest]) -> None:
    if procedure_ids := set(rows.values_list("procedure", flat=True)):
        rows.delete()
        note_change(team_id, procedure_ids)


def forget_requests_of(team_id: int, run_pks: Collection[int]) -> None:
    """Delete the learned requests and vectors of runs whose contents were erased or scrubbed, or have expired."""
    delete_learned(team_id, LearnedRequest.objects.filter(run__in=run_pks))
    RequestVector.objects.filter(run__in=run_pks).delete()


def forget_requests_holding(team_id: int, scrubber: Scrubber) -> None:
    rows = LearnedRequest.objects.filter(procedure__team_id=team_id).values_list("run", "text")
    for batch in batches([run_pk for run_pk, text in rows.iterator() if scrubber.finds_in_any_case(text)]):
        forget_requests_of(team_id, batch)
