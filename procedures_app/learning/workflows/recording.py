"""Saving what the worker has worked out. The team's lock is held only to check that nothing has moved, and to write."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.events.announcing import announce_ready_drafts
from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.learning.workflows.drafting import first_drafts
from procedures_app.learning.workflows.observing import ObservedRun
from procedures_app.library import learned, totals
from procedures_app.library.change import lock_team, note_evidence_change
from procedures_app.models import Evidence, LibraryState, Procedure, Run, RunCluster

_TRIES_WITHOUT_THE_LOCK = 3
_READ_FROM = (
    "success",
    "is_labelled",
    "fingerprint",
    "asks_to_infer",
    "episode_labels",
    "model_verdicts",
    "project_id",
    "copy_of_id",
)


class Place(NamedTuple):
    """An id below 0 stands for a cluster or a draft that is yet to be made."""

    cluster_id: int | None
    procedure_id: int | None
    is_sample: bool


@dataclass
class Changes:
    """The planned changes to the evidence of one cohort's runs."""

    cohort: Cohort
    observed: dict[int, ObservedRun] = field(default_factory=dict)
    removed: list[Evidence] = field(default_factory=list)
    added: list[Evidence] = field(default_factory=list)
    places: list[tuple[Evidence, Place]] = field(default_factory=list)  # For added and stored rows alike.
    new_clusters: dict[int, RunCluster] = field(default_factory=dict)
    changed_clusters: list[RunCluster] = field(default_factory=list)
    regrouped: list[Evidence] = field(default_factory=list)
    removable: set[int] = field(default_factory=set)  # Untouched drafts, to be removed if they have no runs left.

    @property
    def team_id(self) -> int:
        return self.cohort.team_id


def record(team_id: int, work_out: Callable[[], Changes]) -> set[int]:
    """Plan changes with `work_out`, save them, and return the ids of the procedures concerned.

    If a person or another worker changes the evidence meanwhile, the changes are planned again.
    """
    tries = 0
    while True:
        tries += 1
        with transaction.atomic() if tries > _TRIES_WITHOUT_THE_LOCK else nullcontext():
            library = lock_team(team_id) if tries > _TRIES_WITHOUT_THE_LOCK else LibraryState.of(team_id)
            recording = _Recording(work_out())
            with transaction.atomic():
                if lock_team(team_id).evidence_edition == library.evidence_edition and recording.still_holds():
                    return recording.save()


class _Recording:
    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        added = {id(row) for row in changes.added}
        self._moved: dict[int, Place] = {}
        self._moved_runs: set[int] = set()
        self._left_clusters = {row.cluster_id for row in changes.removed}
        for row, place in changes.places:
            if id(row) in added:
                row.cluster_id, row.procedure_id, row.is_sample = place
            elif place != (row.cluster_id, row.procedure_id, row.is_sample):
                self._moved[row.pk] = place
                self._left_clusters.add(row.cluster_id)
                self._moved_runs.update([row.run_id] if place.procedure_id != row.procedure_id else [])
        for row in changes.regrouped:
            row.is_regrouped |= id(row) in added
        before, after = self._before_and_after()
        self._totals = totals.recounted(totals.contributions(before), totals.contributions(after))
        self._drafts = first_drafts(changes.cohort, self._totals, after)

    def _before_and_after(self) -> tuple[list[Evidence], list[Evidence]]:
        changes = self._changes
        rows = changes.removed + changes.added
        before = totals.evidence_with_copies(self._moved_runs.union(*((row.run_id, row.session) for row in rows)))
        removed = {row.pk for row in changes.removed}
        after = [copy(row) for row in before if row.pk not in removed]
        for row in after:
            row.procedure_id = self._moved[row.pk].procedure_id if row.pk in self._moved else row.procedure_id
        return before, [*after, *changes.added]

    def still_holds(self) -> bool:
        observed = self._changes.observed
        runs = Run.objects.select_for_update(of=["self"]).filter(pk__in=observed).order_by("pk")
        for pk, content, *now in runs.values_list("pk", "content", *_READ_FROM):
            seen = observed[pk]
            then = [getattr(seen.run, name) for name in _READ_FROM]
            seen.is_outdated = now != then or (content is not None) != seen.had_contents
        is_outdated = any(seen.is_outdated for seen in observed.values())
        return not is_outdated and learned.names_are_free(self._changes.team_id, list(self._drafts.values()))

    def save(self) -> set[int]:
        changes = self._changes
        ids = self._make_drafts_and_clusters()
        for batch in batches(row.pk for row in changes.removed):
            Evidence.objects.filter(pk__in=batch).delete()
        for row in changes.added:
            row.cluster_id, row.procedure_id = (ids.get(pk, pk) for pk in (row.cluster_id, row.procedure_id))
        Evidence.objects.bulk_create(changes.added)
        self._move(ids)
        for each in self._totals.values():
            each.procedure_id = ids.get(each.pk) or each.pk
        totals.save_totals(self._totals.values())
        announce_ready_drafts(self._totals[key].pk for key in self._drafts if self._totals[key].usefulness)
        self._update_runs()
        live = Procedure.objects.filter(team_id=changes.team_id, canonical__isnull=False).values_list("pk", flat=True)
        jobs.enqueue_many(changes.team_id, "suggest", {each.pk for each in self._totals.values()}.intersection(live))
        self._remove_what_is_empty()
        note_evidence_change(changes.team_id)
        return {each.pk for each in self._totals.values()}.union(filter(None, (r.procedure_id for r in changes.added)))

    def _make_drafts_and_clusters(self) -> dict[int | None, int | None]:
        """Create the new drafts and clusters, and return a mapping from their temporary ids to their real ones."""
        changes = self._changes
        learned.create_learned_drafts(changes.team_id, list(self._drafts.values()))
        ids: dict[int | None, int | None] = {key: procedure.pk for key, procedure in self._drafts.items()}
        for cluster in changes.new_clusters.values():
            cluster.procedure_id = ids.get(cluster.procedure_id) or cluster.procedure_id
        RunCluster.objects.bulk_create(changes.new_clusters.values())
        RunCluster.objects.bulk_update(changes.changed_clusters, ["routine"])
        return ids | {key: cluster.pk for key, cluster in changes.new_clusters.items()}

    def _move(self, ids: dict[int | None, int | None]) -> None:
        by_place = defaultdict(list)
        for pk, place in self._moved.items():
            by_place[place].append(pk)
        for (cluster, procedure, is_sample), pks in by_place.items():
            Evidence.objects.filter(pk__in=pks).update(
                cluster=ids.get(cluster, cluster), procedure=ids.get(procedure, procedure), is_sample=is_sample
            )
        for batch in batches(row.pk for row in self._changes.regrouped if not row.is_regrouped):
            Evidence.objects.filter(pk__in=batch).update(is_regrouped=True)

    def _update_runs(self) -> None:
        observed, by_reason = self._changes.observed, defaultdict(list)
        for pk, seen in observed.items():
            by_reason[seen.status, seen.reason].append(pk)
            if seen.changed:
                Run.objects.filter(pk=pk).update(**seen.changed)
        for (status, reason), pks in by_reason.items():
            Run.objects.filter(pk__in=pks).update(status=status, reason=reason)
        totals.set_matched_procedures({*observed, *self._moved_runs})
        if self._moved_runs:
            jobs.enqueue_many(self._changes.team_id, "score", self._moved_runs)

    def _remove_what_is_empty(self) -> None:
        if not self._moved and not self._changes.removed:
            return
        team_id = self._changes.team_id
        held = Evidence.objects.filter(Q(is_sample=True) | Q(succeeded=True, counts=True), procedure=OuterRef("pk"))
        emptied = [pk for pk in self._changes.removable if pk in self._totals and not self._totals[pk].runs]
        for batch in batches(emptied):
            unheld = Procedure.objects.filter(~Exists(held), pk__in=batch)
            learned.remove_learned_drafts(team_id, list(unheld.values_list("pk", flat=True)))
        for clusters in batches(filter(None, self._left_clusters)):
            is_used = Exists(Evidence.objects.filter(cluster=OuterRef("pk")))
            RunCluster.objects.filter(~is_used, pk__in=clusters, routine__isnull=True).delete()
