"""Working evidence out afresh with the present rules. It is all done by jobs, so it can be interrupted at any point.

First each run that is still held is read again, and stays with its workflow. Then they are regrouped.
"""

from collections.abc import Iterable
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict
from procedures_app import jobs
from procedures_app.core.learning import RULES_VERSION
from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.learning.workflows.drafting import refresh_drafts
from procedures_app.learning.workflows.learn import learn_from_runs
from procedures_app.learning.workflows.placing import place
from procedures_app.learning.workflows.recording import Changes, record
from procedures_app.models import Evidence, EvidenceTotals, LibraryState, Run, RunContent, TeamSettings


def relearn(actor: Actor) -> set[int]:
    """Queue the relearning of the actor's team, and return the keys of the runs that the worker will read."""
    actor.require_role("owner")
    if not TeamSettings.of(actor.team_id).extraction_enabled:
        raise Conflict("Learning from runs is turned off for this team. Turn it on in the team's settings first.")
    audit.record(actor, "team.relearn", "")
    held = RunContent.objects.filter(run__team_id=actor.team_id)
    jobs.enqueue_many(actor.team_id, "guide", held.values_list("pk", flat=True))
    return _queue(actor.team_id)


def queue_relearning_after_an_upgrade(team_id: int | None = None) -> None:
    """Queue relearning for each team that has learning turned on and whose evidence was made by older rules."""
    is_off = Exists(TeamSettings.objects.filter(team=OuterRef("pk"), extraction_enabled=False))
    outdated = LibraryState.objects.filter(
        ~is_off, rules_version__lt=RULES_VERSION, **({"pk": team_id} if team_id else {})
    )
    for pk in outdated.values_list("pk", flat=True):
        _queue(pk)


def reread_runs(run_pks: Iterable[int]) -> list[int]:
    """Read runs again with the current rules, and return the keys of those that there was no time for.

    Pending runs are skipped, because each has a job of its own that will read it.
    """
    runs = dict(_to_relearn().filter(pk__in=list(run_pks)).values_list("pk", "team_id"))
    team_id = next(iter(runs.values()), None)
    if team_id is None or not TeamSettings.of(team_id).extraction_enabled:
        return []
    left = learn_from_runs(runs, in_place=True)
    jobs.enqueue_many(team_id, "score", runs)
    jobs.enqueue(team_id, "regroup", team_id)
    return left


def regroup_team(team_id: int) -> None:
    """Regroup one batch of the team's evidence, and queue this job again until none is left."""
    waiting = Evidence.objects.filter(team_id=team_id, is_regrouped=False)
    for cohort in map(Cohort._make, waiting.values_list("team", "agent", "project").distinct()):
        if cohort.episodes().filter(is_regrouped=False).exists():
            refresh_drafts(record(team_id, partial(_regrouping, cohort)))
            jobs.enqueue(team_id, "regroup", team_id)
            return
    jobs.enqueue(team_id, "routines", team_id)
    jobs.enqueue(team_id, "share", team_id)
    jobs.enqueue_many(
        team_id, "draft", EvidenceTotals.objects.filter(procedure__team_id=team_id).values_list("pk", flat=True)
    )


def _regrouping(cohort: Cohort) -> Changes:
    changes = Changes(cohort)
    place(changes, [], [], regroup=True)
    return changes


@transaction.atomic
def _queue(team_id: int) -> set[int]:
    run_pks = set(_to_relearn().filter(team_id=team_id).values_list("pk", flat=True))
    jobs.enqueue_many(team_id, "relearn", run_pks)
    jobs.enqueue(team_id, "regroup", team_id)
    LibraryState.objects.filter(pk=team_id).update(rules_version=RULES_VERSION)
    return run_pks


def _to_relearn() -> QuerySet[Run]:
    is_unclear = Q(status=Run.Status.WAITING, verdicts__isnull=False)
    return Run.objects.filter(Q(status__in=[Run.Status.LEARNED, Run.Status.SKIPPED]) | is_unclear).exclude(content=None)
