"""Learning from a batch of runs: observe each, place their episodes, record that, and write the drafts."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial

from django.conf import settings as django_settings

from procedures_app import jobs
from procedures_app.core.learning import RULES_VERSION
from procedures_app.core.learning.group.routines import may_hold_a_routine
from procedures_app.core.learning.signature import RunSignature
from procedures_app.language_model import allowance
from procedures_app.learning.workflows.boilerplate import Boilerplate
from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.learning.workflows.drafting import refresh_drafts
from procedures_app.learning.workflows.members import Member
from procedures_app.learning.workflows.observing import ObservedRun, observe_runs
from procedures_app.learning.workflows.placing import is_time_to_regroup, place
from procedures_app.learning.workflows.recording import Changes, record
from procedures_app.library.totals import evidence_of_runs
from procedures_app.models import Evidence, Run, RunCluster

_SHARE_OF_THE_LEASE = 0.25
_FIRST_RULES_WITH_EPISODES = 2


def learn_from_runs(run_pks: Iterable[int], *, in_place: bool = False) -> list[int]:
    """Learn from runs that all belong to one team. Return the keys of those that there was no time for.

    `in_place` leaves each run with the workflow that it had, to be regrouped once all have been read again.
    """
    deadline = time.monotonic() + _SHARE_OF_THE_LEASE * django_settings.PROCLIB_JOB_LEASE_SECONDS
    left = set(run_pks)
    boilerplate_of = cache(Boilerplate)
    by_cohort: dict[Cohort, dict[int, ObservedRun]] = defaultdict(dict)
    for seen in observe_runs(left, boilerplate_of):
        by_cohort[Cohort.of(seen.run)][seen.run.pk] = seen
        left.remove(seen.run.pk)
        if time.monotonic() > deadline:
            break
    else:
        left.clear()
    for cohort, observed in by_cohort.items():
        for pk in (to_reread := boilerplate_of(cohort).add({pk: seen.episodes for pk, seen in observed.items()})):
            if pk in observed:
                observed[pk].is_outdated = True
        refresh_drafts(record(cohort.team_id, partial(_changes, cohort, observed, boilerplate_of, in_place=in_place)))
        stored = to_reread.difference(observed)
        if in_place:  # Another worker may be reading them again now, and it sees the same boilerplate.
            stored -= jobs.queued("relearn", stored)
        jobs.enqueue_many(cohort.team_id, "relearn", stored)
        _queue_what_follows(cohort, observed)
    return sorted(left)


def _queue_what_follows(cohort: Cohort, observed: dict[int, ObservedRun]) -> None:
    team_id, learned = cohort.team_id, [seen.run for seen in observed.values() if not seen.reason]
    if any(may_hold_a_routine(run.steps) for run in learned):
        jobs.enqueue(team_id, "routines", team_id)
    if learned and cohort.project_id:
        jobs.enqueue(team_id, "share", team_id, postpone=False)
    unclear = [pk for pk, seen in observed.items() if seen.has_open_episodes]
    if unclear and allowance.may_send_runs(team_id):
        jobs.enqueue_many(team_id, "infer", unclear)


def _changes(
    cohort: Cohort, observed: dict[int, ObservedRun], boilerplate_of: Callable[[Cohort], Boilerplate], *, in_place: bool
) -> Changes:
    for seen in observe_runs([pk for pk, seen in observed.items() if seen.is_outdated], boilerplate_of):
        observed[seen.run.pk] = seen
        if Cohort.of(seen.run) != cohort:  # Its project has changed meanwhile.
            del observed[seen.run.pk]
            jobs.enqueue(cohort.team_id, "learn", seen.run.pk)
    changes = Changes(cohort, observed)
    earlier: dict[int, list[Evidence]] = defaultdict(list)
    for row in evidence_of_runs(observed):
        if row.kind != Evidence.Kind.ROUTINE or observed[row.run_id].reason or row.project_id != cohort.project_id:
            changes.removed.append(row)
        if row.kind != Evidence.Kind.ROUTINE:
            earlier[row.run_id].append(row)
    clusters = RunCluster.objects.only("procedure").in_bulk({row.cluster_id for row in changes.removed} - {None})
    members = []
    for pk, seen in observed.items():
        for row, before in _with_earlier(seen.fresh_rows(), earlier[pk]):
            changes.added.append(row)
            member = Member(row, RunSignature.from_json(row.signature), None)
            if before and (row.counts or row.is_main) and before.project_id == row.project_id:
                row.pk, row.cluster_id, row.procedure_id = before.pk, before.cluster_id, before.procedure_id
                member.former = clusters[before.cluster_id].procedure_id if before.cluster_id in clusters else None
                member.is_unchanged = before.rules_version < RULES_VERSION or before.signature == row.signature
                row.is_sample = before.is_sample and row.counts and (member.is_unchanged or in_place)
            members += [member] if row.counts or row.is_main else []
    if observed and not in_place:
        more_to_come = jobs.are_waiting(cohort.team_id, "learn")
        regroup = is_time_to_regroup(cohort, len(members), more_to_come=more_to_come)
        place(changes, members, [seen.run for seen in observed.values()], regroup=regroup)
    # A draft that was based only on an inferred outcome is removed when that outcome is withdrawn.
    reread = {pk for pk, seen in observed.items() if seen.episodes or seen.status == Run.Status.WAITING}
    changes.removable |= {row.procedure_id for row in changes.removed if row.procedure_id and row.run_id in reread}
    return changes


def _with_earlier(rows: list[Evidence], earlier: list[Evidence]) -> list[tuple[Evidence, Evidence | None]]:
    """Pair each episode with the stored one that it replaces.

    If older rules stored the run as one episode, the main episode replaces that one.
    """
    if any(row.rules_version < _FIRST_RULES_WITH_EPISODES for row in earlier) and len(earlier) == 1:
        return [(row, earlier[0] if row.is_main else None) for row in rows]
    by_start = {row.first_call: row for row in earlier}
    return [(row, by_start.get(row.first_call)) for row in rows]
