"""Working out where episodes belong. No lock is held, and the work is bounded however many runs a team has.

New episodes are compared with a few samples of each workflow. Each time that the episodes have grown by a tenth, the
most recent ones are all grouped afresh, so that the result does not depend on the order in which they came.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

from django.db.models import F, Q

from procedures_app.core.learning.group.workflows import group
from procedures_app.core.learning.signature import RunSignature
from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.learning.workflows.decisions import Decisions
from procedures_app.learning.workflows.documents import Documents
from procedures_app.learning.workflows.members import Member, Workflow
from procedures_app.learning.workflows.owners import owners
from procedures_app.learning.workflows.recording import Changes, Place
from procedures_app.learning.workflows.threshold import DraftThreshold
from procedures_app.models import Evidence, Run, RunCluster

REGROUPED = 1_000  # How many episodes are grouped afresh at a time.
_WAITING = 200  # How many episodes that belong to no workflow yet are tried again with each batch.
_PLACE_FIELDS = ("run", "kind", "succeeded", "counts", "is_expired", "signature", "cluster", "procedure", "is_sample")
_LATEST_FIRST = ("-run__started_at", "-pk")
_SUPPORTS = Q(succeeded=True, counts=True)


def is_time_to_regroup(cohort: Cohort, new: int, *, more_to_come: bool) -> bool:
    """Whether to regroup now: when a tenth of the episodes are new or, in the middle of a backlog, half of them."""
    states = cohort.episodes().order_by("is_regrouped").values_list("is_regrouped", flat=True)
    counts = Counter(states[:REGROUPED])
    return (2 if more_to_come else 10) * (counts[False] + new) >= min(counts.total() + new, REGROUPED)


def place(changes: Changes, new: list[Member], runs: list[Run], *, regroup: bool) -> None:
    """Add to `changes` where the new members go, and which stored episodes move."""
    decisions = Decisions(changes.cohort)
    stored = _stored_members(changes, regroup=regroup, has_new_successes=any(each.row.supports for each in new))
    members = [*stored, *new]
    clusters, known_by_runs = _samples(changes, decisions, {each.row.pk for each in stored})
    documents = Documents(decisions, runs, known_by_runs)
    for each in new:
        row = each.row
        each.fit = documents.best_fit(row.run_id, each.signature, succeeded=row.succeeded, is_main=row.is_main)
    new_ids = count(-1, -1)
    workflows = _workflows(members, clusters)
    free = {each.row.cluster_id for each in members} - {None, *(pk for pk, _ in clusters)}
    assigned = owners(workflows, decisions, new_ids, DraftThreshold(changes.cohort, workflows))
    placed = sorted(zip(workflows, assigned, strict=True), key=lambda pair: -len(pair[1]))
    for workflow, found in placed:
        for owner in dict.fromkeys(found.values()):
            own = [each for each, pk in found.items() if pk == owner]
            _place_together(changes, own, owner, workflow, free, new_ids, decisions)
    changes.regrouped = [each.row for each in members] if regroup else []
    changes.removable = {each.former for each in members if each.former and not decisions.is_decided(each.former)}


def _stored_members(changes: Changes, *, regroup: bool, has_new_successes: bool) -> list[Member]:
    rows = changes.cohort.episodes().exclude(run__in=list(changes.observed))
    rows = rows.only(*_PLACE_FIELDS, "original", "is_regrouped").annotate(former=F("cluster__procedure"))
    if regroup:
        newest = rows.order_by("is_regrouped", *_LATEST_FIRST)
        chosen = [*newest.filter(_SUPPORTS)[:REGROUPED], *newest.exclude(_SUPPORTS)[:REGROUPED]]
    else:  # A workflow often fails before it first succeeds, and an episode waits until it recurs.
        chosen = list(rows.filter(cluster=None).order_by(*_LATEST_FIRST)[: _WAITING * has_new_successes])
    chosen.sort(key=lambda row: row.pk)
    return [Member(row, RunSignature.from_json(row.signature), vars(row)["former"]) for row in chosen]


def _samples(
    changes: Changes, decisions: Decisions, loose: set[int]
) -> tuple[dict[tuple[int, int], list[RunSignature]], set[int]]:
    """Return the samples' signatures by (cluster, procedure), and the procedures that have an unexpired sample.

    A sample whose run was relabelled as failed still shows what its workflow looks like.
    """
    rows = Evidence.objects.filter(team_id=changes.team_id, is_sample=True).exclude(cluster=None).order_by("pk")
    # Other projects' samples are wanted only for procedures that are not those projects' own.
    project = changes.cohort.project_id
    rows = rows.filter(Q(project=project) | Q(procedure__project=None) | Q(procedure__project=project))
    fields = ("pk", "run", "agent", "project", "cluster", "cluster__procedure", "signature", "is_expired")
    clusters: dict[tuple[int, int], list[RunSignature]] = defaultdict(list)
    known_by_runs = set()
    for pk, run, agent, its_project, cluster, owner, signature, is_expired, *supports in rows.values_list(
        *fields, "succeeded", "counts"
    ):
        known_by_runs.update([] if is_expired else [owner])
        is_being_placed = run in changes.observed or (pk in loose and all(supports))
        # A draft that a person moved goes on collecting the runs that it was learned from, but never another project's.
        is_own = (agent, its_project) == changes.cohort[1:] and (not project or decisions.suits_the_project(owner))
        if not is_being_placed and (is_own or decisions.applies(owner)):
            clusters[cluster, owner].append(RunSignature.from_json(signature))
    return clusters, known_by_runs


def _workflows(members: list[Member], clusters: dict[tuple[int, int], list[RunSignature]]) -> list[Workflow]:
    successes = [each for each in members if each.row.supports]
    attempts = [each for each in members if not each.row.supports]
    keys, samples = list(clusters), list(clusters.values())
    workflows = []
    for found in group([each.signature for each in successes], samples, [each.signature for each in attempts]):
        workflow = Workflow([successes[at] for at in found.successes], [attempts[at] for at in found.attempts])
        if found.known is not None:
            (workflow.cluster, workflow.cluster_owner), workflow.samples = keys[found.known], len(samples[found.known])
        workflows.append(workflow)
    placed = {each for workflow in workflows for each in workflow.attempts}
    return [*workflows, *(Workflow([], [each]) for each in attempts if each not in placed)]


def _place_together(
    changes: Changes,
    members: list[Member],
    owner: int | None,
    workflow: Workflow,
    free: set[int | None],
    new_ids: Iterator[int],
    decisions: Decisions,
) -> None:
    """Put one workflow's members that have one owner in a cluster: the one they joined, one they had, or a new one."""
    if owner is None:
        changes.places += [(each.row, Place(None, None, False)) for each in members]
        return
    had = Counter(each.row.cluster_id for each in members if each.former == owner)
    has_successes = any(each.row.supports for each in members)
    cluster = next((pk for pk, _ in had.most_common() if pk in free or not has_successes), None)
    room = RunCluster.SAMPLES
    if owner == workflow.cluster_owner:
        cluster, room = workflow.cluster, room - workflow.samples
    elif cluster is None:
        cluster = next(new_ids)
        changes.new_clusters[cluster] = RunCluster(procedure_id=owner)
    free.difference_update([cluster] if has_successes else [])
    # Prefer unexpired episodes as samples, because they still have all their words.
    samples = sorted((each for each in members if each.row.supports), key=lambda each: each.row.is_expired)
    chosen = set(samples[: max(room, 0)])
    for each in members:
        is_sample = each in chosen or (each.row.is_sample and not each.row.supports and each.former == owner)
        changes.places.append((each.row, Place(cluster, decisions.counts_for(owner), is_sample)))
