"""Recording uses, in batches, so that an invoke never waits for the write lock."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain
from typing import Any, NamedTuple

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from orgchart.actor import Actor
from orgchart.batches import batches
from orgchart.deferred_writes import DeferredWrites
from orgchart.lasting_writes import LastingWrites
from procedures_app import jobs
from procedures_app.core.run_ids import check_run_id
from procedures_app.models import Run, RunTrace, Trial, Use
from procedures_app.visibility.published_cache import Listing

# For this long after a run arrives, a use without a `run_id` may still be joined to it.
LATE_USE = timedelta(minutes=10)
# Raw SQL, because making a model instance for each use would take a fifth of an invoke's time.
_ADD_USES = """
    INSERT INTO procedures_app_use
        (at, team_id, version_id, run_id, person, agent_id, by_curator, trial_id, arm, held_out) VALUES
"""
# The ORM has no upsert that adds.
_ADD_TO_USAGE = """
    INSERT INTO procedures_app_usage AS earlier (procedure_id, uses, last_used_at, ranked_uses) VALUES (%s, %s, %s, 0)
    ON CONFLICT (procedure_id) DO UPDATE SET uses = earlier.uses + excluded.uses, last_used_at =
        CASE WHEN earlier.last_used_at > excluded.last_used_at THEN earlier.last_used_at ELSE excluded.last_used_at END
"""
_ADD_TO_DAY = """
    INSERT INTO procedures_app_dailyuses AS earlier (version_id, uses, day) VALUES (%s, %s, %s)
    ON CONFLICT (version_id, day) DO UPDATE SET uses = earlier.uses + excluded.uses
"""


class InTrial(NamedTuple):
    """The columns of a `Use` that say which trial and arm it was in."""

    trial_id: int | None = None
    arm: str = ""
    held_out: bool = False


NO_TRIAL = InTrial()


class _PendingUse(NamedTuple):
    """A use's procedure, and then the columns of `_ADD_USES`."""

    procedure_id: int
    at: datetime
    team_id: int
    version_id: int
    run_id: str
    person: str
    agent_id: int | None
    by_curator: bool
    trial_id: int | None
    arm: str
    held_out: bool


def _pending(actor: Actor, listing: Listing, run_id: str, in_trial: InTrial) -> _PendingUse:
    caller = actor.person or "", actor.agent_id, "curate" in actor.permissions
    trial = in_trial.trial_id, str(in_trial.arm), in_trial.held_out
    return _PendingUse(listing.procedure_id, timezone.now(), actor.team_id, listing.version_id, run_id, *caller, *trial)


def record(actor: Actor, listing: Listing, run_id: str | None, in_trial: InTrial = NO_TRIAL) -> None:
    if run_id is not None:
        check_run_id(run_id, "run_id")
    _batch.add(_pending(actor, listing, run_id or "", in_trial))


def record_skills(actor: Actor, listings: list[Listing], run_id: str) -> None:
    """Record that a run loaded these skills. The uses are stored at once, because the caller is writing anyway."""
    places = [InTrial(each.trial.id, Use.Arm.SKILL) if each.trial else NO_TRIAL for each in listings]
    if listings:
        _store([_pending(actor, each, run_id, place) for each, place in zip(listings, places, strict=True)])


def note_fetch(trial_id: int) -> None:
    _fetches.add(trial_id)


def uses_naming(run: Run) -> QuerySet[Use]:
    """Return the uses that carry the run's id or one of its trace ids.

    Only uses by the run's own person and agent, or by a curator, count.
    """
    may = Q(person=run.person, agent=run.agent_id) | Q(by_curator=True)
    ids = [run.run_id, *run.traces.values_list("trace_id", flat=True)]
    return Use.objects.filter(may, team_id=run.team_id, run_id__in=ids).exclude(run_id="")


def named_in_uses(runs: list[Run]) -> list[Run]:
    """Return the runs for which `uses_naming` may find a use. All of `runs` must belong to one team."""
    ids = [run.run_id for run in runs]
    named = set(Use.objects.filter(team_id=runs[0].team_id, run_id__in=ids).values_list("run_id")) if runs else set()
    naming = Use.objects.filter(team=OuterRef("team"), run_id=OuterRef("trace_id"))
    by_trace = set(RunTrace.objects.filter(Exists(naming), run__in=runs).values_list("run", flat=True))
    return [run for run in runs if (run.run_id,) in named or run.pk in by_trace]


def _write(seen: list[_PendingUse]) -> None:
    _store(seen)
    # After the commit: a run that arrives from here on will find these uses by itself.
    with suppress(OperationalError, InterfaceError):  # Raising would have them stored again.
        for team_id in {each.team_id for each in seen}:
            _queue_scoring(team_id, [each for each in seen if each.team_id == team_id])


def _write_once(seen: list[_PendingUse]) -> None:
    """Write a file's uses, unless they were stored before a crash, or recovered from their runs since."""
    late = timezone.now() - LATE_USE
    seen = [each for each in seen if each.at > late or not _was_recovered(each)]
    if not all(map(_is_stored, seen)):
        _write(seen)


def _was_recovered(use: _PendingUse) -> bool:
    """Only a use that was recovered from a run has that run's very time."""
    recovered = Use.objects.filter(version_id=use.version_id, at=F("joined__received_at"), at__gte=use.at)
    named = Q(run_id=use.run_id) | Q(joined__traces__trace_id=use.run_id)
    return recovered.filter(named if use.run_id else Q(person=use.person, agent=use.agent_id)).exists()


def _is_stored(use: _PendingUse) -> bool:
    # With the version in the query, the database might read all of that version's uses.
    return (use.version_id,) in Use.objects.filter(team_id=use.team_id, run_id=use.run_id, at=use.at).values_list(
        "version"
    )


@transaction.atomic
def _store(seen: list[_PendingUse]) -> None:
    adapt = connection.ops.adapt_datetimefield_value
    rows: list[tuple[Any, ...]] = [(adapt(at), *columns) for _, at, *columns in seen]
    with connection.cursor() as cursor:
        for batch in batches(rows):
            values = ", ".join([f"({', '.join(['%s'] * len(rows[0]))})"] * len(batch))
            cursor.execute(_ADD_USES + values, list(chain.from_iterable(batch)))
    add_to_counts([(each.procedure_id, each.version_id) for each in seen if not each.held_out], seen[-1].at)


def add_to_counts(served: list[tuple[int, int]], now: datetime) -> None:
    """Count a use for each pair of a procedure's id and its version's."""
    adapt = connection.ops
    day, moment = adapt.adapt_datefield_value(timezone.localdate(now)), adapt.adapt_datetimefield_value(now)
    by_procedure, by_version = Counter(pk for pk, _ in served), Counter(pk for _, pk in served)
    with connection.cursor() as cursor:
        # In key order, so that two processes cannot deadlock.
        cursor.executemany(_ADD_TO_USAGE, [(pk, count, moment) for pk, count in sorted(by_procedure.items())])
        cursor.executemany(_ADD_TO_DAY, [(pk, count, day) for pk, count in sorted(by_version.items())])


def _queue_scoring(team_id: int, seen: list[_PendingUse]) -> None:
    """Have the worker look again at runs that came before their uses."""
    runs, run_ids = Run.objects.filter(team_id=team_id).order_by(), sorted({each.run_id for each in seen})
    waiting = set(runs.filter(awaits_use=True, received_at__gte=seen[0].at - LATE_USE).values_list("pk", flat=True))
    for batch in batches(run_ids):
        waiting |= set(runs.filter(run_id__in=batch).values_list("pk", flat=True))
        waiting |= set(RunTrace.objects.filter(team_id=team_id, trace_id__in=batch).values_list("run", flat=True))
    if waiting:
        jobs.enqueue_many(team_id, "score", waiting)


@transaction.atomic
def _count_fetches(trial_ids: list[int]) -> None:
    for pk, count in sorted(Counter(trial_ids).items()):
        Trial.objects.filter(pk=pk).update(fetches=F("fetches") + count)


_batch, _fetches = LastingWrites("uses", _PendingUse, _write, _write_once), DeferredWrites(_count_fetches)
flush = _batch.flush
