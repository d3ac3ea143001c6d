"""The Celery task that runs and retries every kind of background job, and periodic upkeep."""

import logging
import traceback
from collections.abc import Callable, Collection

from celery import shared_task
from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import Q
from django.utils.module_loading import import_string

from orgchart.models import Team
from procedures_app import jobs, uses
from procedures_app.disk import is_disk_full
from procedures_app.erasing.contents import has_expired_runs
from procedures_app.job_kinds import KINDS, MODEL, MOST_ATTEMPTS, RECEIVER, kinds_waiting_on
from procedures_app.language_model import TryLater
from procedures_app.learning.guides.reading import queue_unread_runs
from procedures_app.learning.requests.embedding import has_requests_to_embed, queue_embedding
from procedures_app.learning.workflows.drafting import refresh_drafts
from procedures_app.learning.workflows.learn import learn_from_runs
from procedures_app.learning.workflows.relearn import queue_relearning_after_an_upgrade
from procedures_app.models import Job, Run
from procedures_app.outcomes.digest import queue_digests
from procedures_app.outcomes.rehearsal.by_model import queue_rehearsals
from procedures_app.outcomes.scoring import score_runs
from procedures_app.outcomes.suggestions.refreshing import teams_due_for_review
from procedures_app.runs.outcome import mark_failed
from procedures_app.runs.search.indexing import queue_unindexed_runs
from procedures_app.webhooks.upkeep import delete_old_deliveries, resume_deliveries

_JOBS_PER_BATCH = 100
_log = logging.getLogger(__name__)


@shared_task(name="proclib.run_job", ignore_result=True)
def run_job(job_id: int) -> None:
    _run_in_batch(job_id)


def _run_in_batch(job_id: int) -> list[Job]:
    """Claim and run a job, in a batch with others of its kind if possible. Return the jobs that were attempted."""
    job = jobs.claim(job_id)
    if job is None:
        return []
    if (kind := KINDS.get(job.kind)) is None:
        jobs.keep_as_failed(job, "The worker does not know this kind of job. It may be of another version.")
    elif job.attempts > kind.most_attempts:
        _give_up(job, kind.most_attempts, "it stopped or timed out each time")
    else:
        return _attempt([job, *jobs.claim_more_like(job, _JOBS_PER_BATCH - 1)] if kind.is_batched else [job])
    return [job]


def _attempt(batch: list[Job]) -> list[Job]:
    job = batch[0]
    try:
        with jobs.renewing(*batch):
            left = _handle(job.kind, [each.subject for each in batch])
    except TryLater as pause:
        if pause.counts_as_attempt and job.attempts >= KINDS[job.kind].most_attempts:
            jobs.keep_as_failed(job, f"The worker gave up after {job.attempts} tries. {pause}")
        else:
            jobs.retry_later(job, count_attempt=pause.counts_as_attempt, seconds=pause.seconds)
    except (OperationalError, InterfaceError) as error:
        cause = "a full disk" if is_disk_full(error) else "a busy or absent database"
        _log.warning("Job %s %s met %s, and will be tried again.", job.kind, job.subject, cause)
        for each in batch:
            jobs.retry_later(each, count_attempt=False)
    except KeyboardInterrupt:  # Release the jobs, or a restarted command would wait for their lease to end.
        jobs.put_back(*batch)
        raise
    except Exception as error:
        if len(batch) > 1:  # The fault may be one run's, and must not hold up the others.
            half = len(batch) // 2
            return [*_attempt(batch[:half]), *_attempt(batch[half:])]
        # The error's own message may quote a run, so only its type and place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Job %s %s raised %s\n%s", job.kind, job.subject, type(error).__name__, place)
        if job.attempts < MOST_ATTEMPTS:
            jobs.retry_later(job)
        else:
            _give_up(job, job.attempts, f"it raised {type(error).__name__}")
    else:
        jobs.put_back(*(each for each in batch if each.subject in left))
        batch = [each for each in batch if each.subject not in left]
        jobs.finish(*batch)
    return batch


def _handle(kind: str, subjects: list[int]) -> list[int]:
    handler = import_string(f"procedures_app.{KINDS[kind].handler}")
    if KINDS[kind].is_batched:
        return handler(subjects) or []
    handler(*subjects)
    return []


def _give_up(job: Job, tries: int, why: str) -> None:
    reason = f"The worker gave up after {tries} tries: {why}."
    if job.kind == "learn":  # Its run shows the failure, and is retried from there.
        mark_failed(job.subject, reason)
        jobs.finish(job)
    else:
        jobs.keep_as_failed(job, reason)


def run_due_jobs(
    team_id: int | None = None, after_each: Callable[[Job], object] = lambda job: None, *, leave: Collection[str] = ()
) -> None:
    """Run the due jobs in this process, except the kinds to `leave`. Leases make this safe beside a running worker.

    A command that works for one team leaves its webhooks to the worker, which has the settings for them.
    """
    scope = Q() if team_id is None else Q(team_id=team_id) & ~Q(kind__in=kinds_waiting_on(RECEIVER))
    scope &= ~Q(kind__in=leave)
    is_slow = Q(kind__in=kinds_waiting_on(MODEL))
    while job_id := _next(scope & ~is_slow) or _next(scope & is_slow):
        for job in _run_in_batch(job_id):
            after_each(job)


def _next(which: Q) -> int | None:
    return jobs.due().filter(which).order_by("due_at", "id").values_list("pk", flat=True).first()


def queue_upkeep() -> None:
    """Queue periodic jobs, such as expiry, reviews and digests. An error in one team does not stop the others."""
    uses.flush()  # Those that a killed web process left on this machine.
    for team_id in Team.objects.values_list("pk", flat=True):
        try:
            is_due = has_expired_runs(team_id)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            is_due = True  # Its job then fails in the same way, where the team's curators see it.
        if is_due:
            jobs.enqueue(team_id, "expire", team_id, postpone=False)
        if has_requests_to_embed(team_id):  # These come from runs with no outcome, or from a change of model.
            queue_embedding(team_id)
        queue_unread_runs(team_id)
        queue_unindexed_runs(team_id)
        queue_rehearsals(team_id)
    for team_id in teams_due_for_review():
        jobs.enqueue(team_id, "review", team_id, postpone=False)
    queue_relearning_after_an_upgrade()
    resume_deliveries()
    queue_digests()
    delete_old_deliveries()


def _learn(run_pks: list[int]) -> list[int]:
    left = learn_from_runs(run_pks)
    rows = list(Run.objects.filter(pk__in=set(run_pks) - set(left)).values_list("pk", "team_id", "awaits_use"))
    for pk, team_id, awaits_use in rows:
        if awaits_use:
            # The run's use may still be buffered in a web process. Scoring now could pick an older use instead.
            jobs.enqueue(team_id, "score", pk, delay=3 * settings.PROCLIB_USE_BATCH_SECONDS)
    score_runs([pk for pk, _, awaits_use in rows if not awaits_use])
    if rows:
        queue_embedding(rows[0][1])
    return left


def _draft(procedure_ids: list[int]) -> None:
    refresh_drafts(procedure_ids, even_if_current=True)
