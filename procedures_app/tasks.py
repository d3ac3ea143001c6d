"""What the worker does with a job."""

import logging
import traceback
from collections.abc import Callable

from celery import shared_task
from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils.module_loading import import_string

from procedures_app import jobs
from procedures_app.extraction.forget import forget_run
from procedures_app.extraction.learn import learn_from_run
from procedures_app.insights.scoring import score_run
from procedures_app.insights.suggesting import teams_due_for_review
from procedures_app.models import Job, Run
from procedures_app.runs.erase import teams_with_expired_runs

RUN_JOB = "proclib.run_job"
_A_BATCH = 100

# Each takes the job's subject, and may be called again for the same one.
_HANDLERS = {
    "learn": "procedures_app.tasks._learn",
    "score": "procedures_app.insights.scoring.score_run",
    "suggest": "procedures_app.insights.suggesting.refresh_suggestions",
    "review": "procedures_app.insights.suggesting.review_team",
    "embed": "procedures_app.serving.vectors.store_missing",
    "reword": "procedures_app.extraction.rewording.reword_draft",
    "forget": "procedures_app.tasks._forget",
    "trace": "procedures_app.runs.traces.finish_trace",
    "expire": "procedures_app.runs.erase.erase_expired",
}
# Called with the subject and a reason, after the last attempt.
_ON_GIVING_UP = {
    "learn": "procedures_app.runs.outcome.mark_failed",
}
_log = logging.getLogger(__name__)


@shared_task(name=RUN_JOB, ignore_result=True)
def run_job(job_id: int) -> None:
    job = jobs.claim(job_id)
    if job is None:
        return
    if job.attempts > jobs.MOST_ATTEMPTS:
        _give_up(job, "it stopped or timed out each time")
        return
    try:
        import_string(_HANDLERS[job.kind])(job.subject)
    except (OperationalError, InterfaceError):
        _log.warning("Job %s %s met a busy or absent database, and will be tried again.", job.kind, job.subject)
        jobs.retry_later(job, count_attempt=False)
    except Exception as error:
        # The error's own message may quote a run, so only its type and place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Job %s %s raised %s\n%s", job.kind, job.subject, type(error).__name__, place)
        if job.attempts < jobs.MOST_ATTEMPTS:
            jobs.retry_later(job)
        else:
            _give_up(job, f"it raised {type(error).__name__}")
    else:
        jobs.finish(job)


def _give_up(job: Job, why: str) -> None:
    if job.kind in _ON_GIVING_UP:
        reason = f"The worker gave up after {jobs.MOST_ATTEMPTS} tries: {why}."
        import_string(_ON_GIVING_UP[job.kind])(job.subject, reason)
    jobs.finish(job)


def run_due_jobs(team_id: int | None = None, after_each: Callable[[Job], object] = lambda job: None) -> None:
    """Do the work in this process, under the same leases, so that it is safe beside a running worker."""
    scope = {} if team_id is None else {"team_id": team_id}
    while batch := list(jobs.due().filter(**scope).order_by("due_at", "id")[:_A_BATCH]):
        for job in batch:
            run_job(job.pk)
            after_each(job)


def queue_upkeep() -> None:
    """Work that the passing of time calls for."""
    for team_id in teams_with_expired_runs():
        jobs.enqueue(team_id, "expire", team_id, postpone=False)
    for team_id in teams_due_for_review():
        jobs.enqueue(team_id, "review", team_id, postpone=False)


def _learn(run_pk: int) -> None:
    learn_from_run(run_pk)
    team_id, awaits_use = Run.objects.values_list("team_id", "awaits_use").get(pk=run_pk)
    if awaits_use:
        # Its use may still be in a web process's batch, and an older one would be taken in its place.
        jobs.enqueue(team_id, "score", run_pk, delay=3 * settings.PROCLIB_USE_BATCH_SECONDS)
    else:
        score_run(run_pk)


def _forget(run_pk: int) -> None:
    run = Run.objects.get(pk=run_pk)
    forget_run(run)
    if run.job_of_id:
        jobs.enqueue(run.team_id, "suggest", run.job_of_id, postpone=False)  # A suggestion may quote its request.
