"""Runs background jobs: the handler for each kind, retries, and periodic upkeep."""

import logging
import traceback
from collections.abc import Callable
from contextlib import nullcontext

from celery import shared_task
from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import Q
from django.utils.module_loading import import_string

from orgchart.models import Team
from procedures_app import jobs
from procedures_app.disk import is_disk_full
from procedures_app.erasing.contents import has_expired_runs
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
from procedures_app.webhooks.delivering import delete_old_deliveries, resume_deliveries

RUN_JOB, RUN_MODEL_JOB = "proclib.run_job", "proclib.run_model_job"
_JOBS_PER_BATCH = 100
_IS_MODEL_JOB = Q(kind__in=jobs.MODEL_KINDS)

# Each handler takes the subjects of several jobs of one team, and may return those that it had no time for.
_BATCH_HANDLERS = {
    "learn": "procedures_app.tasks._learn",
    "relearn": "procedures_app.learning.workflows.relearn.reread_runs",
    "score": "procedures_app.outcomes.scoring.score_runs",
    "learn_requests": "procedures_app.learning.requests.learning.learn_requests",
    "forget": "procedures_app.erasing.forget.forget_runs",
    "draft": "procedures_app.tasks._draft",
    "guide": "procedures_app.learning.guides.reading.read_runs",
    "index": "procedures_app.runs.search.indexing.index_runs",
}
# Each handler takes one job's subject. Any handler may be called again for the same subject.
_HANDLERS = {
    "regroup": "procedures_app.learning.workflows.relearn.regroup_team",
    "share": "procedures_app.learning.workflows.across_projects.share_workflows",
    "routines": "procedures_app.learning.workflows.routines.refresh_routines",
    "guide_changed": "procedures_app.learning.guides.rebuilding.follow_change",
    "project_guide": "procedures_app.learning.guides.rebuilding.rebuild_for_project",
    "agent_guide": "procedures_app.learning.guides.rebuilding.rebuild_for_agent",
    "team_guide": "procedures_app.learning.guides.rebuilding.rebuild_for_team",
    "suggest": "procedures_app.outcomes.suggestions.refreshing.refresh_suggestions",
    "effect": "procedures_app.outcomes.effect.counting.count_effect",
    "uncovered": "procedures_app.outcomes.effect.uncovered.find_uncovered",
    "review": "procedures_app.outcomes.suggestions.refreshing.review_team",
    "embed": "procedures_app.serving.vectors.store_missing",
    "embed_requests": "procedures_app.learning.requests.embedding.embed_requests",
    "write": "procedures_app.learning.writing.by_model.write_next",
    "rehearse": "procedures_app.outcomes.rehearsal.by_model.rehearse_draft",
    "infer": "procedures_app.learning.workflows.inferring.ask_the_model",
    "trace": "procedures_app.runs.trace_runs.finish_trace",
    "expire": "procedures_app.erasing.contents.erase_expired",
    "compact": "procedures_app.runs.search.compacting.start_compacting",
    "compact_more": "procedures_app.runs.search.compacting.go_on_compacting",
    "deliver": "procedures_app.webhooks.delivering.deliver_due",
}
_log = logging.getLogger(__name__)


@shared_task(name=RUN_JOB, ignore_result=True)
def run_job(job_id: int) -> None:
    _run_in_batch(job_id)


@shared_task(name=RUN_MODEL_JOB, ignore_result=True)
def run_model_job() -> None:
    """Run the job that has waited longest for the model.

    The message names no job. It is sent again and again while the model is busy, and each copy would give that job's
    team another turn.
    """
    if job_id := _next(_IS_MODEL_JOB):
        _run_in_batch(job_id)


def _run_in_batch(job_id: int) -> list[Job]:
    """Claim and run a job, in a batch with others of its kind if possible. Return the jobs that were attempted."""
    job = jobs.claim(job_id)
    if job is None:
        return []
    if job.attempts > jobs.most_attempts(job):
        _give_up(job, "it stopped or timed out each time")
        return [job]
    batch = [job, *jobs.claim_more_like(job, _JOBS_PER_BATCH - 1)] if job.kind in _BATCH_HANDLERS else [job]
    return _attempt(batch)


def _attempt(batch: list[Job]) -> list[Job]:
    job = batch[0]
    try:
        with jobs.renewing(job) if job.kind in jobs.MODEL_KINDS else nullcontext():
            left = _handle(job.kind, [each.subject for each in batch])
    except TryLater as pause:
        if pause.counts_as_attempt and job.attempts >= jobs.MOST_MODEL_ATTEMPTS:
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
        if job.attempts < jobs.MOST_ATTEMPTS:
            jobs.retry_later(job)
        else:
            _give_up(job, f"it raised {type(error).__name__}")
    else:
        jobs.put_back(*(each for each in batch if each.subject in left))
        batch = [each for each in batch if each.subject not in left]
        jobs.finish(*batch)
    return batch


def _handle(kind: str, subjects: list[int]) -> list[int]:
    if kind in _BATCH_HANDLERS:
        return import_string(_BATCH_HANDLERS[kind])(subjects) or []
    import_string(_HANDLERS[kind])(*subjects)
    return []


def _give_up(job: Job, why: str) -> None:
    reason = f"The worker gave up after {min(job.attempts, jobs.most_attempts(job))} tries: {why}."
    if job.kind == "learn":  # Its run shows the failure, and is retried from there.
        mark_failed(job.subject, reason)
        jobs.finish(job)
    else:
        jobs.keep_as_failed(job, reason)


def run_due_jobs(team_id: int | None = None, after_each: Callable[[Job], object] = lambda job: None) -> None:
    """Run the due jobs in this process. They are leased as usual, so this is safe beside a running worker.

    A command that works for one team leaves its webhooks to the worker, which has the settings for them.
    """
    scope = Q() if team_id is None else Q(team_id=team_id) & ~Q(kind=jobs.DELIVERY_KIND)
    while job_id := _next(scope & ~_IS_MODEL_JOB) or _next(scope & _IS_MODEL_JOB):
        for job in _run_in_batch(job_id):
            after_each(job)


def due_deliveries() -> list[int]:
    """Return the ids of the webhook delivery jobs that are due, to pass to `run_job`."""
    return list(jobs.due().filter(kind=jobs.DELIVERY_KIND).order_by("due_at", "id").values_list("pk", flat=True))


def _next(which: Q) -> int | None:
    return jobs.due().filter(which).order_by("due_at", "id").values_list("pk", flat=True).first()


def queue_upkeep() -> None:
    """Queue periodic jobs, such as expiry, reviews and digests. An error in one team does not stop the others."""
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
