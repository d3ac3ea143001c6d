"""Keeps each version's statistics up to date with its runs. Scoring a run twice is safe."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db import transaction

from procedures_app import jobs
from procedures_app.core.learning.tally import changed_by
from procedures_app.core.outcomes.following import facts_of
from procedures_app.learning.requests.learning import queue_runs
from procedures_app.library.change import lock_team
from procedures_app.models import Procedure, Run, RunScore, Use, VersionTotals
from procedures_app.outcomes.agent_tools import defined_tools, note_tools
from procedures_app.outcomes.joining import join_uses
from procedures_app.trials.judging import judge_trials
from procedures_app.uses import named_in_uses

_Facts = dict[tuple[int, int], list[str]]  # By procedure and version number.
_SCORED_BY = (
    "team",
    "run_id",
    "success",
    "self_reported",
    "steps",
    "failed_steps",
    "calls",
    "invoked",
    "matched_procedure",
)


def score_runs(run_pks: Collection[int]) -> None:
    """Update the versions' totals with what these runs show. The runs must all belong to one team."""
    team_id = Run.objects.filter(pk__in=run_pks).values_list("team_id", flat=True).first()
    if team_id is None:
        return
    defined = defined_tools(run_pks)
    with transaction.atomic():
        lock_team(team_id)
        note_tools(team_id, defined)
        runs = list(Run.objects.filter(pk__in=run_pks).only(*_SCORED_BY).order_by("pk"))
        named = {run.pk for run in named_in_uses(runs)}
        with_uses = Run.objects.filter(pk__in=[run.pk for run in runs if run.invoked or run.pk in named]).order_by("pk")
        loaded = {run.pk: join_uses(run) for run in with_uses}
        now = {run.pk: _facts(run, loaded.get(run.pk, [])) for run in runs}
        before: dict[int, _Facts] = {pk: {} for pk in now}
        run_scores = RunScore.objects.filter(run__in=run_pks).values_list(
            "run", "version_totals__procedure", "version_totals__number", "facts"
        )
        for pk, procedure_id, number, facts in run_scores:
            before[pk][procedure_id, number] = facts
        if changed := [pk for pk in now if now[pk] != before[pk]]:
            _save(team_id, {pk: before[pk] for pk in changed}, {pk: now[pk] for pk in changed})
        for kind in ("suggest", "effect") if any(loaded.values()) else ():
            jobs.enqueue_many(team_id, kind, {use.version.procedure_id for uses in loaded.values() for use in uses})
        if loaded or changed:
            queue_runs(team_id, [*loaded, *changed])
    if loaded:
        judge_trials(Use.objects.filter(joined__in=list(loaded)))


def _save(team_id: int, before: dict[int, _Facts], now: dict[int, _Facts]) -> None:
    changes: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for pk in now:
        for key, facts in before[pk].items():
            changes[key].subtract(facts)
        for key, facts in now[pk].items():
            changes[key].update(facts)
    procedures = {pk for pk, _ in changes}
    stored = {
        (each.procedure_id, each.number): each.counts for each in VersionTotals.objects.filter(procedure__in=procedures)
    }
    totals = {
        key: VersionTotals(procedure_id=key[0], number=key[1], counts=changed_by(stored.get(key, {}), change))
        for key, change in changes.items()
    }
    VersionTotals.objects.bulk_create(
        totals.values(), update_conflicts=True, unique_fields=["procedure", "number"], update_fields=["counts"]
    )
    RunScore.objects.filter(run__in=[pk for pk, facts in before.items() if facts]).delete()
    RunScore.objects.bulk_create(
        RunScore(run_id=pk, version_totals=totals[key], facts=facts) for pk in now for key, facts in now[pk].items()
    )
    live = Procedure.objects.filter(pk__in=procedures, canonical__isnull=False)
    for kind in ("suggest", "effect"):
        jobs.enqueue_many(team_id, kind, live.values_list("pk", flat=True))


def _are_guides(team_id: int, names: list[str]) -> bool:
    if not names:
        return True
    guides = Procedure.objects.filter(team_id=team_id, kind=Procedure.Kind.GUIDE, name__in=names)
    return set(names) <= set(guides.values_list("name", flat=True))


def _facts(run: Run, uses: list[Use]) -> _Facts:
    if run.success is None:
        return {}
    versions = [use.version for use in uses if not use.held_out]
    loaded = {(v.procedure_id, v.number): getattr(v.document, "steps", []) for v in versions}
    loaded |= {(use.version.procedure_id, VersionTotals.NOTHING_LOADED): [] for use in uses if use.held_out}
    # A run that loaded a procedure without a recorded use counts neither for a version nor as having loaded nothing.
    # A guide is loaded whatever the task, so it says nothing about that.
    has_a_workflow = any(use.version.procedure.kind != Procedure.Kind.GUIDE for use in uses)
    if run.matched_procedure_id and not has_a_workflow and _are_guides(run.team_id, run.invoked):
        loaded[run.matched_procedure_id, VersionTotals.NOTHING_LOADED] = []
    return {
        key: facts_of(
            run.steps, run.calls, steps, success=run.success, self_reported=run.self_reported, failed=run.failed_steps
        )
        for key, steps in loaded.items()
    }
