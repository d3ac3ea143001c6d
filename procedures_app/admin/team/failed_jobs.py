"""Background work that the worker gave up on."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from orgchart.actor import Actor
from orgchart.admin.action_form import ButtonForm
from orgchart.admin.pages import show
from orgchart.admin.site import site
from procedures_app import jobs
from procedures_app.job_kinds import KINDS
from procedures_app.models import Job
from procedures_app.webhooks.managing import label_of, list_webhooks

_PAGE_SIZE = 100


class RetryJobs(ButtonForm):
    def save(self) -> HttpResponse:
        count = jobs.retry_failed_jobs(self.actor)
        return self.done(f"The worker will try {count} job{pluralize(count)} again.", self.request.path)


def _description_of(actor: Actor, job: Job) -> str:
    return KINDS[job.kind].description.format(_subject_of(actor, job)) if job.kind in KINDS else job.kind


def _subject_of(actor: Actor, job: Job) -> object:
    if job.kind != "deliver":
        return job.subject
    webhook = list_webhooks(actor).filter(pk=job.subject).first() if actor.has_role("owner") else None
    return label_of(webhook) if webhook else f"webhook {job.subject}"


@site.page("failed-jobs/", "failed_jobs")
def failed_jobs(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        return RetryJobs.page(request, actor)
    page = Paginator(jobs.failed_jobs(actor), _PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(_description_of(actor, job), job) for job in page]
    return show(request, "failed_jobs", "Failed background work", page=page, rows=rows)
