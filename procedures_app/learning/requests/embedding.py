"""The vectors of learned requests and of recent requests. Only the worker makes them."""

from hashlib import sha256
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from orgchart.deferred_writes import DeferredWrites
from procedures_app import embeddings, jobs
from procedures_app.core.ranking.learned import searchable
from procedures_app.core.ranking.meaning import Vectors
from procedures_app.library.change import lock_team
from procedures_app.library.learned_requests import note_change
from procedures_app.models import LearnedRequest, RequestVector, Run, RunContent

RECENT_RUNS = 200
_REQUESTS_PER_JOB = 50


class StoredVectors(NamedTuple):
    by_request: dict[str, Vectors]
    missing: set[str]  # Requests that the worker has yet to embed.


def queue_embedding(team_id: int) -> None:
    if embeddings.configured():
        jobs.enqueue(team_id, "embed_requests", team_id, postpone=False)


def has_requests_to_embed(team_id: int) -> bool:
    model = embeddings.configured()
    if model is None:
        return False
    return _learned_to_embed(team_id, model).exists() or bool(_recent_to_embed(team_id, model))


def stored_vectors(team_id: int, requests: set[str]) -> StoredVectors:
    """Return the stored vectors of these recent requests, and ask the worker to make those that are missing."""
    model = embeddings.configured()
    if model is None or model.problem:
        return StoredVectors({}, set())
    stored = dict(RequestVector.objects.filter(team_id=team_id).values_list("checksum", "vector"))
    wanted = {request: stored.get(_checksum(model, request)) for request in requests}
    found = {request: np.frombuffer(vector, "<f4") for request, vector in wanted.items() if vector is not None}
    if missing := set(filter(model.understands, requests - found.keys())):
        _to_ask_for.add(team_id)
    return StoredVectors(found, missing)


def embed_requests(team_id: int) -> None:
    """Embed one batch of the team's requests, and queue this job again until none is left."""
    model = embeddings.configured()
    if model is None or not model.is_ready():
        return
    if _REQUESTS_PER_JOB in (_embed_learned(team_id, model), _embed_recent(team_id, model)):
        queue_embedding(team_id)


def _embed_learned(team_id: int, model: embeddings.Model) -> int:
    rows = list(_learned_to_embed(team_id, model).order_by("procedure")[:_REQUESTS_PER_JOB])
    for row in rows:
        text = searchable(row.text)
        row.embedded_by, row.vector = model.name, _as_bytes(model, text) if model.understands(text) else b""
    if rows:
        with transaction.atomic():
            lock_team(team_id)
            LearnedRequest.objects.bulk_update(rows, ["embedded_by", "vector"])
            note_change(team_id, (row.procedure_id for row in rows))
    return len(rows)


def _embed_recent(team_id: int, model: embeddings.Model) -> int:
    requests = dict(list(_recent_to_embed(team_id, model).items())[:_REQUESTS_PER_JOB])
    vectors = {request: _as_bytes(model, request) for request in set(requests.values())}
    if requests:
        with transaction.atomic():
            lock_team(team_id)
            held = RunContent.objects.filter(pk__in=requests).values_list("pk", "request")
            rows = [
                RequestVector(run_id=pk, team_id=team_id, checksum=_checksum(model, request), vector=vectors[request])
                for pk, request in held
                if request == requests[pk]  # It has not been erased or scrubbed meanwhile.
            ]
            RequestVector.objects.bulk_create(
                rows, update_conflicts=True, unique_fields=["run"], update_fields=["checksum", "vector"]
            )
            RequestVector.objects.filter(team_id=team_id).exclude(run__in=_recent(team_id).values("pk")).delete()
    return len(requests)


def _learned_to_embed(team_id: int, model: embeddings.Model) -> QuerySet[LearnedRequest]:
    return LearnedRequest.objects.filter(procedure__team_id=team_id).exclude(embedded_by=model.name)


def _recent_to_embed(team_id: int, model: embeddings.Model) -> dict[int, str]:
    stored = dict(RequestVector.objects.filter(team_id=team_id).values_list("run", "checksum"))
    recent = _recent(team_id).values_list("pk", "content__request")
    return {pk: text for pk, text in recent if stored.get(pk) != _checksum(model, text) and model.understands(text)}


def _recent(team_id: int) -> QuerySet[Run]:
    return Run.objects.filter(team_id=team_id, content__request__gt="")[:RECENT_RUNS]


def _checksum(model: embeddings.Model, request: str) -> str:
    return sha256(f"{model.name}\n{request}".encode()).hexdigest()


def _as_bytes(model: embeddings.Model, text: str) -> bytes:
    return bytes(model.embed([text])[0].astype("<f4").tobytes())


def _ask_the_worker(team_ids: list[int]) -> None:
    for team_id in set(team_ids):
        queue_embedding(team_id)


_to_ask_for = DeferredWrites(_ask_the_worker)
