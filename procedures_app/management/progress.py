"""Doing a team's background work in a command, with a progress bar. It is safe beside a running worker."""

import time
from collections.abc import Set as AbstractSet

from tqdm import tqdm

from procedures_app import tasks
from procedures_app.job_kinds import GATHERED_KINDS
from procedures_app.learning.guides.signs import signs_to_store
from procedures_app.learning.workflows.findings import findings_in
from procedures_app.models import Job

FOR_THE_WORKER = ("embed_requests", "index")  # They are slow, and only a running server uses their results.
_AFTERWARDS = ("regroup", "routines", "draft", "guide", *GATHERED_KINDS)
# What the jobs give to `parallel.results`.
SLOW_MODULES = [each.__module__ for each in (findings_in, signs_to_store)]


def work_through(team_id: int, title: str, kind: str, runs: AbstractSet[int]) -> None:
    """Run jobs until those of this kind for these runs are done, and the resulting drafts are written."""
    jobs = Job.objects.filter(team_id=team_id, is_given_up=False)

    def waiting() -> AbstractSet[int]:
        return runs & set(jobs.filter(kind=kind).values_list("subject", flat=True))

    total = len(waiting())
    with tqdm(desc=title, total=total, unit=" runs", mininterval=0.5, disable=not total) as bar:

        def count(job: Job) -> None:
            if job.kind == kind and job.subject in runs and bar.n < total:
                bar.update()

        tasks.run_due_jobs(team_id, count, leave=FOR_THE_WORKER)
        # Some may be in a running worker's hands, or be waiting for another try.
        while waiting() or jobs.filter(kind__in=_AFTERWARDS).exists():
            time.sleep(0.2)
            tasks.run_due_jobs(team_id, count, leave=FOR_THE_WORKER)
        bar.update(total - bar.n)
