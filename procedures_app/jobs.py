"""The queue of background jobs, which workers claim with leases.

No embedded broker redelivers a task whose worker was killed, and sending can hang while a broker is down. So a request
only writes a row, in its own transaction. The worker sends due rows' ids to Celery, claims each with a lease, and sends
again whatever was lost.
"""

import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from orgchart import audit
from orgchart.actor import Actor
from procedures_app.models import Job

_LONGEST_LEASE_SECONDS = 45  # So that a job whose worker died is tried again within a minute.
# Django's own upsert cannot add to a column.
_ENQUEUE = """
    INSERT INTO procedures_app_job AS job (team_id, kind, subject, due_at, requests, attempts, problem, is_given_up)
    VALUES (%s, %s, %s, %s, 1, 0, '', false)
    ON CONFLICT (kind, subject) DO UPDATE SET requests = job.requests + 1, attempts = 0, is_given_up = false
"""


def enqueue(team_id: int, kind: str, subject: int, *, delay: float = 0, postpone: bool = True) -> None:
    """Queue a job, whose `kind` is one of those in `job_kinds.py`.

    If the job is already queued, its due time is moved, unless `postpone` is false.
    """
    due_at = connection.ops.adapt_datetimefield_value(timezone.now() + timedelta(seconds=delay))
    with connection.cursor() as cursor:
        cursor.execute(_ENQUEUE + (", due_at = excluded.due_at" if postpone else ""), [team_id, kind, subject, due_at])


def enqueue_once(team_id: int, kind: str, subject: int) -> None:
    """Like `enqueue`, but a job that is already queued keeps its due time and its count of failed attempts."""
    if not Job.objects.filter(kind=kind, subject=subject).update(requests=F("requests") + 1):
        enqueue(team_id, kind, subject, postpone=False)


def enqueue_many(team_id: int, kind: str, subjects: Iterable[int]) -> None:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    if rows := [(team_id, kind, subject, now) for subject in sorted(set(subjects))]:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(_ENQUEUE, rows)


def hold(kind: str, subject: int) -> None:
    """Lock a job's row, so that nobody else can enqueue that job until this transaction ends."""
    Job.objects.select_for_update().filter(kind=kind, subject=subject).first()


def due() -> QuerySet[Job]:
    now = timezone.now()
    return Job.objects.filter(Q(leased_until=None) | Q(leased_until__lt=now), due_at__lte=now, is_given_up=False)


def queued(kind: str, subjects: Collection[int]) -> set[int]:
    """Return those of these subjects whose job is still to be done, or is being done."""
    return set(Job.objects.filter(kind=kind, subject__in=subjects, is_given_up=False).values_list("subject", flat=True))


def are_waiting(team_id: int, kind: str) -> bool:
    return due().filter(team_id=team_id, kind=kind).exists()


@transaction.atomic
def claim(job_id: int) -> Job | None:
    """Lease a job and return it, or None if it is done, not due, or leased to another worker.

    The attempt is counted now, so that it counts even if it kills the worker.
    """
    lease = timezone.now() + _lease()
    if not due().filter(pk=job_id).update(leased_until=lease, sent_until=None, attempts=F("attempts") + 1):
        return None
    return Job.objects.get(pk=job_id)


@transaction.atomic
def claim_more_like(job: Job, most: int) -> list[Job]:
    """Claim more of the team's jobs of the same kind, under the same lease. A job being retried always runs alone."""
    if job.attempts > 1:
        return []
    untried = due().filter(team_id=job.team_id, kind=job.kind, attempts=0).order_by("due_at", "id")
    more = list(untried.select_for_update(skip_locked=True).only("team", "kind", "subject", "requests")[:most])
    Job.objects.filter(pk__in=[each.pk for each in more]).update(
        leased_until=job.leased_until, sent_until=None, attempts=1
    )
    for each in more:
        each.leased_until, each.attempts = job.leased_until, 1
    return more


@transaction.atomic
def finish(*done: Job) -> None:
    """Delete finished jobs that share one lease. A job that was enqueued again meanwhile goes to the back."""
    deleted = 0
    for requests in {job.requests for job in done}:
        deleted += (
            _still_leased(*(job for job in done if job.requests == requests)).filter(requests=requests).delete()[0]
        )
    if deleted < len(done):
        _still_leased(*done).update(leased_until=None, due_at=Greatest("due_at", timezone.now()))


def keep_as_failed(job: Job, problem: str) -> None:
    _still_leased(job).update(leased_until=None, failed_at=timezone.now(), problem=problem, is_given_up=True)


def failed_jobs(actor: Actor) -> QuerySet[Job]:
    actor.require("curate")
    return Job.objects.filter(team_id=actor.team_id, failed_at__isnull=False).order_by("-failed_at")


@transaction.atomic
def retry_failed_jobs(actor: Actor) -> int:
    """Queue the team's failed jobs again, and return how many. A job that fails again is shown as failed again."""
    actor.require_role("editor")
    afresh = {"requests": F("requests") + 1, "attempts": 0, "is_given_up": False}
    count = failed_jobs(actor).update(**afresh, due_at=timezone.now(), failed_at=None, problem="")
    if count:
        audit.record(actor, "jobs.retry", "failed background work", jobs=count)
    return count


def put_back(*undone: Job) -> None:
    """Release claimed jobs that a batch had no time for, so that they can be claimed again."""
    if undone:
        _still_leased(*undone).update(leased_until=None, attempts=0)


@contextmanager
def renewing(*held: Job) -> Iterator[None]:
    """Keep renewing the lease that these jobs share while the block runs. If the process dies, the lease ends."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(_lease().total_seconds() / 4):
            lease = timezone.now() + _lease()
            with suppress(OperationalError, InterfaceError):
                if _still_leased(*held).update(leased_until=lease):
                    for job in held:
                        job.leased_until = lease
            connection.close()

    thread = threading.Thread(target=renew, name="lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def retry_later(job: Job, *, count_attempt: bool = True, seconds: float | None = None) -> None:
    pause = max(2**job.attempts, seconds or 0)
    retry = {"leased_until": None, "due_at": timezone.now() + timedelta(seconds=pause)}
    _still_leased(job).update(**retry, attempts=F("attempts") if count_attempt else job.attempts - 1)


def _lease() -> timedelta:
    return timedelta(seconds=min(settings.PROCLIB_JOB_LEASE_SECONDS, _LONGEST_LEASE_SECONDS))


def _still_leased(*held: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk__in=[job.pk for job in held], leased_until=held[0].leased_until)
