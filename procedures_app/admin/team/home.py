"""What needs attention, how the library is doing, and how to connect an agent."""

from datetime import timedelta

from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from orgchart.actor import Actor, worker
from orgchart.admin.access.audit_log import in_words, with_names
from orgchart.admin.pages import show
from orgchart.admin.site import site
from orgchart.models import ApiToken, AuditEvent
from procedures_app import visibility
from procedures_app.admin.learning import inbox
from procedures_app.admin.outcomes.activity import activity
from procedures_app.admin.outcomes.effect import mistakes_stopped
from procedures_app.admin.team.attention import what_waits
from procedures_app.models import Trial
from procedures_app.monitoring import health
from procedures_app.serving.index import index_for
from procedures_app.trials.results import result_of

_DRAFTS_SHOWN = 4
_TRIALS_SHOWN = 20
_SHOWN_AFTER_ENDING = timedelta(days=7)


@site.page("", "index")
@require_safe
def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    library = visibility.curated_procedures(actor).aggregate(
        published=Count("pk", filter=Q(state="published")),
        uses=Sum("usage__uses", default=0),
    )
    runs = dict(visibility.curated_runs(actor).order_by().values_list("status").annotate(Count("pk")))
    ready = inbox.waiting(actor).filter(usefulness__gt=0)
    ready_count = ready.count()
    by_itself = Q(ended_by=worker(actor.team_id).label, ended_at__gte=timezone.now() - _SHOWN_AFTER_ENDING)
    trials = visibility.curated_trials(actor).filter(Q(state=Trial.State.RUNNING) | by_itself)
    by_people = AuditEvent.objects.filter(team_id=actor.team_id).exclude(actor=worker(actor.team_id).label)
    return show(
        request,
        "home",
        "Home",
        trials=[(trial.procedure, result_of(trial)) for trial in trials[:_TRIALS_SHOWN]],
        health=health.report(),
        activity=activity(actor),
        effect=mistakes_stopped(actor) if runs else None,
        library=library,
        first_drafts=ready[:_DRAFTS_SHOWN],
        more_drafts=max(ready_count - _DRAFTS_SHOWN, 0),
        runs=runs,
        run_count=sum(runs.values()),
        attention=what_waits(actor, runs, ready_count),
        index=index_for(actor.as_audience(None, None)),
        recent=[(in_words(event.action), event) for event in with_names(actor, by_people[:4])],
        is_connected=ApiToken.objects.filter(team_id=actor.team_id, last_used_at__isnull=False).exists(),
    )
