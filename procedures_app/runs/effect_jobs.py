"""Queues the counts that newly read runs can change."""

from collections.abc import Sequence

from django.db.models import Q

from procedures_app import jobs
from procedures_app.models import Procedure, Run, Use


def queue_counting(runs: Sequence[Run]) -> None:
    """Queue the procedures that these runs of one team loaded, their guides, and those published after they began."""
    if not runs:
        return
    team_id, projects = runs[0].team_id, {run.project_id for run in runs} - {None}
    is_later = Q(canonical__published_at__gt=min(run.started_at for run in runs))
    is_meant = (Q(project=None) | Q(project__in=projects)) & (Q(kind=Procedure.Kind.GUIDE) | is_later)
    was_loaded = Q(pk__in=Use.objects.filter(joined__in=runs).values("version__procedure"))
    published = Procedure.objects.filter(is_meant | was_loaded, team_id=team_id, canonical__isnull=False)
    jobs.enqueue_many(team_id, "effect", published.values_list("pk", flat=True))
    jobs.enqueue(team_id, "uncovered", team_id, postpone=False)
