"""Joins the drafts of a workflow that recurs in several projects into one draft, which has no project.

Only drafts that nobody has touched are joined. One whose projects have since been merged goes back into that project.
"""

from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Count, Max, Q

from procedures_app import jobs
from procedures_app.core.learning.group.sharing import are_same_steps, same_workflows
from procedures_app.core.learning.signature import RunSignature
from procedures_app.library import learned
from procedures_app.library.change import lock_team, note_evidence_change
from procedures_app.library.merges import follow_merges
from procedures_app.models import Evidence, EvidenceTotals, Procedure, Project, RunCluster

_COMPARED_DRAFTS = 1_000
_SAMPLES = 4
_UNTOUCHED = Q(kind=Procedure.Kind.WORKFLOW, source=Procedure.Source.EXTRACTED, is_decided=False)


def share_workflows(team_id: int) -> None:
    _return_to_one_project(team_id)
    if Project.objects.filter(team_id=team_id).count() < 2:
        return
    untouched = Procedure.objects.filter(_UNTOUCHED, team_id=team_id, totals__runs__gt=0)
    drafts = untouched.order_by("-totals__runs", "pk").values_list("pk", "agent")[:_COMPARED_DRAFTS]
    by_agent: dict[int | None, list[int]] = defaultdict(list)
    for pk, agent_id in drafts:
        by_agent[agent_id].append(pk)
    for pks in by_agent.values():
        for same in [*_same_workflows(pks), *_same_routines(pks)]:
            if _recurs_in_several_projects(same):
                _join(team_id, same)


def _same_workflows(pks: list[int]) -> list[list[int]]:
    samples: dict[int, list[RunSignature]] = defaultdict(list)
    rows = Evidence.objects.filter(procedure__in=pks, is_sample=True, succeeded=True).order_by("pk")
    for pk, signature in rows.values_list("procedure", "signature"):
        samples[pk] += [RunSignature.from_json(signature)][: _SAMPLES - len(samples[pk])]
    keys = list(samples)
    return [[keys[at] for at in indexes] for indexes in same_workflows(list(samples.values()))]


def _same_routines(pks: list[int]) -> Iterator[list[int]]:
    clusters = RunCluster.objects.filter(procedure__in=pks, routine__isnull=False).order_by("pk")
    left = {pk: (each[0], frozenset(each[1])) for pk, each in clusters.values_list("procedure", "routine") if each}
    while left:
        change, steps = next(iter(left.values()))
        same = [
            pk
            for pk, other in left.items()
            if other == (change, steps) or (other[0] == change and are_same_steps(steps, other[1]))
        ]
        left = {pk: other for pk, other in left.items() if pk not in same}
        if len(same) > 1:
            yield same


def _recurs_in_several_projects(pks: list[int]) -> bool:
    """Whether two projects have each done a workflow twice, or three have done it at all."""
    rows = Evidence.objects.filter(procedure__in=pks, succeeded=True, counts=True, original=None).exclude(project=None)
    runs = [count for _, count in rows.values_list("project").annotate(Count("run", distinct=True))]
    return len(runs) > 2 or sum(count > 1 for count in runs) > 1


@transaction.atomic
def _join(team_id: int, pks: list[int]) -> None:
    lock_team(team_id)
    drafts = sorted(Procedure.objects.filter(_UNTOUCHED, pk__in=pks), key=lambda each: (bool(each.project_id), each.pk))
    if len(drafts) < len(pks):  # A person, or regrouping, got there first.
        return
    kept, *others = drafts
    routine = kept.clusters.filter(routine__isnull=False).first()
    for other in others:
        if routine:
            Evidence.objects.filter(cluster__procedure=other).update(cluster=routine)
        else:
            other.clusters.update(procedure=kept)
        follow_merges(team_id, other.pk)
    learned.remove_learned_drafts(team_id, [other.pk for other in others])
    _move(kept, None)


def _return_to_one_project(team_id: int) -> None:
    spanning = Procedure.objects.filter(_UNTOUCHED, team_id=team_id, totals__spans_projects=True)
    rows = Evidence.objects.filter(procedure__in=spanning, succeeded=True, counts=True).values_list("procedure")
    counted = rows.annotate(
        projects=Count("project", distinct=True), last=Max("project"), loose=Count("pk", filter=Q(project=None))
    )
    for pk, _, project_id, _ in counted.filter(projects=1, loose=0):
        with transaction.atomic():
            lock_team(team_id)
            if (draft := spanning.filter(pk=pk).first()) and Project.objects.filter(pk=project_id).exists():
                _move(draft, project_id)


def _move(draft: Procedure, project_id: int | None) -> None:
    if draft.project_id != project_id:
        learned.move_learned_draft(draft, project_id)
    EvidenceTotals.objects.filter(pk=draft.pk).update(spans_projects=project_id is None)
    note_evidence_change(draft.team_id)
    jobs.enqueue(draft.team_id, "draft", draft.pk)
