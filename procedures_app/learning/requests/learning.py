"""Keeps learned requests up to date with runs. Learning from a run twice is safe."""

import time
from collections import Counter
from collections.abc import Collection
from typing import Any

from django.conf import settings as django_settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Length

from procedures_app import jobs
from procedures_app.core.ranking.learned import checksum_of, requests_to_learn, searchable
from procedures_app.core.ranking.terms import terms_of
from procedures_app.learning.requests.embedding import queue_embedding
from procedures_app.library.change import lock_team
from procedures_app.library.learned_requests import delete_learned, note_change
from procedures_app.models import LearnedRequest, Procedure, RemovedRequest, Run, TeamSettings, Use
from procedures_app.runs.outcome_sources import outcome_of_episode

MOST_PER_PROCEDURE, MOST_PER_TOKEN, MOST_PER_SENDER = 300, 60, 20
_JOB = "learn_requests"
_SHARE_OF_THE_LEASE = 0.25


def queue_runs(team_id: int, run_pks: Collection[int]) -> None:
    """Queue a job for each of these runs that may add a learned request, or has one that it may lose."""
    has_one = Exists(LearnedRequest.objects.filter(run=OuterRef("pk")))
    may_add = Q(pk__in=_eligible_runs(TeamSettings.of(team_id)).filter(pk__in=run_pks).values("pk"))
    if due := list(Run.objects.filter(may_add | has_one, pk__in=run_pks).values_list("pk", flat=True)):
        jobs.enqueue_many(team_id, _JOB, due)


def follow_settings(settings: TeamSettings) -> None:
    """Learn or delete the team's requests after learning is turned on or off. The caller holds the team's lock."""
    if settings.learns_requests:
        jobs.enqueue_many(settings.team_id, _JOB, _eligible_runs(settings).values_list("pk", flat=True))
    else:
        delete_learned(settings.team_id, LearnedRequest.objects.filter(procedure__team_id=settings.team_id))


def learn_requests(run_pks: Collection[int]) -> list[int]:
    """Learn requests from runs that all belong to one team. Return the keys of those that there was no time for.

    Each run is read without a lock, and saved in its own transaction.
    """
    team_id = Run.objects.filter(pk__in=run_pks).values_list("team_id", flat=True).first()
    if team_id is None:
        return []
    left = sorted(run_pks)
    deadline = time.monotonic() + _SHARE_OF_THE_LEASE * django_settings.PROCLIB_JOB_LEASE_SECONDS
    while left:
        _learn_from(team_id, left.pop(0))
        if time.monotonic() > deadline:
            break
    queue_embedding(team_id)
    return left


def _learn_from(team_id: int, run_pk: int) -> None:
    state = _state_of(team_id, run_pk)
    wanted = _read(run_pk) if state else []
    if wanted or LearnedRequest.objects.filter(run=run_pk).exists():
        with transaction.atomic():
            lock_team(team_id)
            # Whatever changed the run meanwhile has queued it again.
            _save(team_id, run_pk, wanted if state == _state_of(team_id, run_pk) else [])


def _eligible_runs(settings: TeamSettings) -> QuerySet[Run]:
    """Return the runs to learn requests from: unexpired successes, not self-reported, that loaded a procedure."""
    if not settings.learns_requests:
        return Run.objects.none()
    loaded = Exists(
        Use.objects.filter(joined=OuterRef("pk"), held_out=False, version__procedure__kind=Procedure.Kind.WORKFLOW)
    )
    runs = Run.objects.filter(loaded, team_id=settings.team_id, success=True, self_reported=False)
    return runs.filter(content__isnull=False).exclude(confidence__lt=settings.min_confidence, is_labelled=False)


def _state_of(team_id: int, run_pk: int) -> tuple[Any, ...] | None:
    """Return a value that changes when the run is continued, scrubbed or labelled, or None if it is not eligible."""
    run = _eligible_runs(TeamSettings.of(team_id)).filter(pk=run_pk)
    return run.values_list("content__stored_at", "content__request", Length("content__text"), "episode_labels").first()


def _read(run_pk: int) -> list[LearnedRequest]:
    run = Run.objects.get(pk=run_pk)
    # A guide is loaded for every task, so the request says nothing about it.
    of_workflows = run.uses.filter(version__procedure__kind=Procedure.Kind.WORKFLOW).select_related(
        "version__procedure"
    )
    uses = {use.version.procedure_id: use for use in of_workflows.order_by("at", "pk")}
    loaded = {pk: document for pk, use in uses.items() if not use.held_out and (document := use.version.document)}
    # A busy procedure's list is soon full, and its later runs need not be read.
    if all(_room_for(run, pk) is None for pk in loaded) or (transcript := run.transcript()) is None:
        return []
    requests = requests_to_learn(transcript, loaded, lambda first: bool(outcome_of_episode(run, first).success))
    return [
        LearnedRequest(
            procedure_id=pk,
            run=run,
            scope=uses[pk].version.scope,
            agent_id=run.agent_id or uses[pk].agent_id or uses[pk].version.procedure.agent_id,
            token=run.token,
            is_confirmed=run.token == Run.FROM_THE_OPERATOR,
            text=text,
            checksum=checksum_of(text),
        )
        for pk, text in requests.items()
    ]


def _save(team_id: int, run_pk: int, wanted: list[LearnedRequest]) -> None:
    stored = {_key(row): row for row in LearnedRequest.objects.filter(run=run_pk).defer("vector")}
    outdated = [stored[key].pk for key in stored.keys() - set(map(_key, wanted))]
    delete_learned(team_id, LearnedRequest.objects.filter(pk__in=outdated))
    for row in wanted:
        row.is_confirmed |= any(_confirms(old, row) for old in stored.values())
        if _key(row) not in stored and _is_new(row) and (evicted := _room_for(row.run, row.procedure_id)) is not None:
            LearnedRequest.objects.filter(pk__in=evicted).delete()
            row.save()
            note_change(team_id, [row.procedure_id])


def _confirms(old: LearnedRequest, new: LearnedRequest) -> bool:
    """Whether a curator's confirmation outlives a new reading of the run. It does unless that adds a word."""
    has_no_new_word = set(terms_of(searchable(new.text))) <= set(terms_of(searchable(old.text)))
    return old.is_confirmed and old.procedure_id == new.procedure_id and has_no_new_word


def _key(row: LearnedRequest) -> tuple[Any, ...]:
    return row.procedure_id, row.scope, row.agent_id, row.token, row.text, row.checksum


def _is_new(row: LearnedRequest) -> bool:
    same = Q(procedure=row.procedure_id, checksum=row.checksum)
    was_removed = RemovedRequest.objects.filter(same | Q(procedure=row.procedure_id, run=row.run_id)).exists()
    # The same words from another token are kept, because they bear the first out.
    adds_nothing = Q(is_confirmed=True) | Q(token=row.token)
    known = LearnedRequest.objects.filter(same, adds_nothing, scope=row.scope, agent=row.agent_id)
    return not was_removed and not known.exists()


def _room_for(run: Run, procedure_id: int) -> list[int] | None:
    """The learned requests that must go to make room for this run's, or None if it gets no place.

    Earlier requests stay, so that matching is stable. But when a token's share is full, its sender with the most
    requests gives up a place to one with fewer. No token displaces another's request, or a confirmed one.
    """
    rows = LearnedRequest.objects.filter(procedure=procedure_id).exclude(run=run).order_by("pk")
    stored = list(rows.values_list("pk", "token", "is_confirmed", "run__person", "run__agent"))
    senders = {pk: (person, agent) for pk, token, _, person, agent in stored if token == run.token}
    shares: Counter[tuple[str, int | None]] = Counter(senders.values())
    own = shares[run.person, run.agent_id]
    if own >= MOST_PER_SENDER:
        return None
    if len(senders) < MOST_PER_TOKEN and len(stored) < MOST_PER_PROCEDURE:
        return []
    for largest, share in shares.most_common(1):
        if share > own + 1:
            return [pk for pk, _, is_kept, *_ in stored if senders.get(pk) == largest and not is_kept][:1] or None
    return None
