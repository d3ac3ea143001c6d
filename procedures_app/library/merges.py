"""Moves a procedure's evidence to the procedure that it is merged into, and back if the merge is undone."""

from collections.abc import Mapping

from procedures_app import jobs
from procedures_app.core.learning.group.fitting import Profile
from procedures_app.core.learning.signature import RunSignature
from procedures_app.library import totals
from procedures_app.models import Evidence, Procedure, RunCluster


def merge_target(procedure_id: int, merged_into: Mapping[int, int | None]) -> int:
    """Return the id of the procedure that this one's evidence counts for. Merges can form a chain, but never a loop."""
    while (target := merged_into.get(procedure_id)) is not None:
        procedure_id = target
    return procedure_id


def follow_merges(team_id: int, procedure_id: int) -> int:
    """After a merge or its undoing, move a procedure's evidence to where it now counts. Return how many runs moved.

    The caller holds the team's lock.
    """
    merges = dict(Procedure.objects.filter(team_id=team_id).exclude(merged_into=None).values_list("pk", "merged_into"))
    counted = Evidence.objects.filter(procedure=procedure_id).exclude(cluster=None)
    cluster_owners = set(counted.values_list("cluster__procedure", flat=True).distinct())
    moving = {
        cluster_owner: target
        for cluster_owner in cluster_owners
        if (target := merge_target(cluster_owner, merges)) != procedure_id
    }
    run_pks = set(counted.filter(cluster__procedure__in=moving).values_list("run", flat=True))
    before = totals.contributions(totals.evidence_with_copies(run_pks))
    for cluster_owner, target in moving.items():
        counted.filter(cluster__procedure=cluster_owner).update(procedure=target)
    after = totals.contributions(totals.evidence_with_copies(run_pks))
    changed = totals.recounted(before, after)
    for each in changed.values():
        each.is_stale = True
    totals.save_totals(changed.values())
    totals.set_matched_procedures(run_pks)
    jobs.enqueue_many(team_id, "score", run_pks)
    jobs.enqueue_many(team_id, "draft", changed)
    return sum(each.succeeded for (pk, _), each in before.items() if pk == procedure_id and (pk, _) not in after)


def undo_merge(source: Procedure, target_id: int) -> None:
    """Give a merged draft its evidence back. Call it after saving the source with `merged_into` cleared."""
    merges = Procedure.objects.filter(team_id=source.team_id).values_list("pk", "merged_into")
    target_id = merge_target(target_id, dict(merges))
    if not source.clusters.exists():
        _reclaim(source, Procedure.objects.get(pk=target_id))
    follow_merges(source.team_id, target_id)


def _reclaim(source: Procedure, target: Procedure) -> None:
    """Take back the runs that fit the source better than the target.

    A merge made before rules version 2 left no record of which runs moved.
    """
    ours, theirs = Profile.of(source.draft), Profile.of(target.draft)
    rows = Evidence.objects.filter(procedure=target, is_main=True).values_list("pk", "signature")
    fitting = [
        pk
        for pk, signature in ((pk, RunSignature.from_json(stored)) for pk, stored in rows)
        if ours.fit(signature, invoked=False) > theirs.fit(signature, invoked=False)
    ]
    cluster = RunCluster.objects.create(procedure=source)
    for at, pk in enumerate(fitting):
        Evidence.objects.filter(pk=pk).update(cluster=cluster, is_sample=at < RunCluster.SAMPLES, is_regrouped=False)
