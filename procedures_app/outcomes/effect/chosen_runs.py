"""Chooses the runs that a procedure's lines are counted in. Their number is bounded, however many the team has."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cache

from django.db.models import Q, QuerySet
from django.utils import timezone

from orgchart.batches import batches
from procedures_app.core.documents.document import Document
from procedures_app.core.effect.comparing import MOST_BEFORE, MOST_LOADED
from procedures_app.core.steps.names import does_step
from procedures_app.models import Evidence, Procedure, Run, Use

_MOST_OTHERS = 10_000


def chosen_runs(procedure: Procedure, document: Document, published_at: Collection[datetime]) -> set[int]:
    """Return the latest runs that loaded it, and the latest that it is meant for, before each of these times and now.

    Runs that an agent reported by itself are left out, since it may have left out what failed.
    """
    runs = Run.objects.filter(team_id=procedure.team_id, self_reported=False).order_by("-started_at", "-pk")
    loaded = runs.filter(pk__in=_uses(procedure).values("joined"))
    chosen = set(loaded.values_list("pk", flat=True)[:MOST_LOADED])
    meant = runs.filter(project=procedure.project_id) if procedure.project_id else runs
    if procedure.agent_id and not procedure.project_id:
        meant = meant.filter(agent=procedure.agent_id)
    times = {*published_at, timezone.now()}
    most = min(MOST_BEFORE, _MOST_OTHERS // len(times))
    if procedure.kind == Procedure.Kind.GUIDE:
        if not procedure.project_id:
            projects = set(loaded.values_list("project", flat=True)[:MOST_LOADED]) - {None}
            meant = meant.filter(Q(project=None) | Q(project__in=projects))
        return chosen.union(*(meant.filter(started_at__lt=at).values_list("pk", flat=True)[:most] for at in times))
    evidence = Evidence.objects.filter(procedure=procedure).values("run")
    known = runs.filter(Q(matched_procedure=procedure) | Q(pk__in=evidence))
    for at in times:
        chosen.update(known.filter(started_at__lt=at).values_list("pk", flat=True)[:most])
        chosen.update(_taking_its_steps(meant.filter(started_at__lt=at)[:most], document))
    return chosen


def versions_loaded(procedure: Procedure, run_pks: Collection[int]) -> dict[int, frozenset[int]]:
    loaded: dict[int, frozenset[int]] = defaultdict(frozenset)
    for batch in batches(sorted(run_pks)):
        for run, number in _uses(procedure).filter(joined__in=batch).values_list("joined", "version__number"):
            loaded[run] |= {number}
    return loaded


def _uses(procedure: Procedure) -> QuerySet[Use]:
    return Use.objects.filter(version__procedure=procedure, held_out=False, joined__isnull=False)


def _taking_its_steps(runs: QuerySet[Run], document: Document) -> Iterator[int]:
    """Yield the runs that tried most of a workflow's steps. A run with no outcome belongs to no workflow otherwise."""
    needed = [step.tools for step in document.steps if step.tools and not step.optional]

    @cache
    def steps_done_by(name: str) -> list[int]:
        return [at for at, tools in enumerate(needed) if does_step(name, tools)]

    for pk, names in runs.values_list("pk", "steps") if needed else ():
        if 2 * len({at for name in names for at in steps_done_by(name)}) > len(needed):
            yield pk
