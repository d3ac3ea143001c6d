"""Reading runs into evidence that is not yet placed or saved. No lock is held."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

from orgchart.batches import batches
from procedures_app import parallel
from procedures_app.core.learning.facts import TookOneOf
from procedures_app.core.learning.keys import kind_in
from procedures_app.core.learning.observe.observation import Observation
from procedures_app.core.outcome_inference.inferring import Known
from procedures_app.learning.workflows.boilerplate import Boilerplate
from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.learning.workflows.findings import Findings, findings_in
from procedures_app.learning.workflows.inferring import known_of
from procedures_app.models import Evidence, Run, TeamSettings
from procedures_app.runs.outcome import NO_OUTCOME, is_to_be_inferred
from procedures_app.runs.outcome_sources import (
    has_own_outcome,
    inferred_success,
    is_doubted,
    outcome_of_episode,
    outcome_of_run,
)

_READ_AT_A_TIME = 5  # A single run can be many megabytes.
_UNSUCCESSFUL = "The run did not succeed. It still informs pitfalls and statistics."
_NONE_SUCCEEDED = "No part of the run is taken to have succeeded. What failed still informs pitfalls."
_ALL_ERRORS = "Every one of its tool calls ended in an error."


@dataclass
class ObservedRun:
    run: Run  # As it was read, but with its steps and verdicts by the present rules.
    had_contents: bool
    changed: dict[str, Any]  # The run's fields that differ from their stored values.
    status: str
    reason: str  # Why it is skipped or waits, if it does.
    episodes: list[Evidence]  # Only the episodes that have an outcome.
    has_open_episodes: bool  # True if a model could be asked for the outcome of some episode.
    is_outdated: bool = False  # The run has changed since it was read.

    def fresh_rows(self) -> list[Evidence]:
        """Return copies of the episodes that belong to no workflow. Each try at placing them needs new copies."""
        rows = list(map(copy, self.episodes))
        for row in rows:
            row.pk = row.cluster_id = row.procedure_id = None
            row.is_sample = row.is_regrouped = False
        return rows


def observe_runs(run_pks: Iterable[int], boilerplate_of: Callable[[Cohort], Boilerplate]) -> Iterator[ObservedRun]:
    """Read each run and yield the evidence in it. The runs must all belong to one team."""
    for (run, settings), found in parallel.results(findings_in, _to_read(run_pks, boilerplate_of)):
        yield _observe(run, settings, found)


def _to_read(
    run_pks: Iterable[int], boilerplate_of: Callable[[Cohort], Boilerplate]
) -> Iterator[tuple[tuple[Run, TeamSettings], tuple[str | None, frozenset[int], Known | None]]]:
    settings = None
    for batch in batches(sorted(run_pks), _READ_AT_A_TIME):
        runs = Run.objects.select_related("content").filter(pk__in=batch).exclude(success=None, is_unreadable=True)
        for run in runs.order_by("pk"):
            settings, text = settings or TeamSettings.of(run.team_id), None
            if hasattr(run, "content"):
                text, run.content.text = run.content.text, ""  # A batch of runs must not hold all their text at once.
            known = known_of(run) if is_to_be_inferred(run, settings) else None
            yield (run, settings), (text, boilerplate_of(Cohort.of(run)).passages, known)


def _observe(run: Run, settings: TeamSettings, found: Findings | None) -> ObservedRun:
    stored, has_open_episodes = _derived(run), False
    if found:
        run.steps, run.failed_steps, run.verdicts = found.steps, found.failed_steps, found.verdicts
        has_open_episodes = settings.extraction_enabled and found.has_open_episodes
        episodes = [_evidence(run, each) for each in found.observations]
    else:  # A run can be relabelled after its contents are gone.
        episodes = list(Evidence.objects.filter(run=run).exclude(kind=Evidence.Kind.ROUTINE))
    run.inferred_success = inferred_success(run)
    episodes = _with_outcomes(run, episodes)
    if run.success is None and run.inferred_success is None and not episodes:
        status, reason = Run.Status.WAITING, _reason_to_wait(run)
    else:
        reason = _reason_to_skip(run, settings, episodes, has_contents=found is not None)
        status = Run.Status.SKIPPED if reason else Run.Status.LEARNED
    original = _original_of(run)
    for episode in episodes:
        episode.project_id, episode.original = run.project_id, original
        is_too_unsure = episode.succeeded and is_doubted(run, settings, episode.first_call)
        episode.counts = _counts(run, episode, reason) and not is_too_unsure
    changed = {name: value for name, value in _derived(run).items() if value != stored[name]}
    kept = episodes if settings.extraction_enabled else []
    return ObservedRun(run, found is not None, changed, status, reason, kept, has_open_episodes)


def _original_of(run: Run) -> int | None:
    """Return the key of the run that this one was forked or copied from, through any number of copies."""
    line, earlier = [run.pk], run.copy_of_id
    while earlier and earlier not in line:
        line.append(earlier)
        earlier = Run.objects.filter(pk=earlier).values_list("copy_of", flat=True).first()
    return line[-1] if run.copy_of_id else None


def _derived(run: Run) -> dict[str, Any]:
    return {name: getattr(run, name) for name in ("steps", "failed_steps", "verdicts", "inferred_success")}


def _with_outcomes(run: Run, episodes: list[Evidence]) -> list[Evidence]:
    """Set each episode's outcome, and leave out those that have none, since they are evidence of nothing."""
    found = []
    for episode in episodes:
        if (success := outcome_of_episode(run, episode.first_call).success) is not None:
            episode.succeeded = success
            found.append(episode)
    return found


def _counts(run: Run, episode: Evidence, reason_to_skip: str) -> bool:
    is_a_task = episode.kind == Evidence.Kind.RUN or (len(episode.signature[1]) > 1 and _has_a_step(episode))
    if episode.succeeded:
        return is_a_task and not reason_to_skip
    # If a whole session failed, we cannot tell which task went wrong, so only the main one counts as a failure.
    counts_as_failure = episode.is_main or has_own_outcome(run, episode.first_call)
    return is_a_task and counts_as_failure and reason_to_skip in ("", _UNSUCCESSFUL, _NONE_SUCCEEDED)


def _reason_to_wait(run: Run) -> str:
    return NO_OUTCOME if run.verdicts is None else f"No outcome could be inferred. {outcome_of_run(run).reason}"


def _evidence(run: Run, seen: Observation) -> Evidence:
    return Evidence(
        run_id=run.pk,
        team_id=run.team_id,
        agent_id=run.agent_id,
        kind=Evidence.Kind.RUN if seen.is_whole_run else Evidence.Kind.EPISODE,
        first_call=seen.first_call,
        last_call=seen.last_call,
        is_main=seen.is_main,
        signature=seen.signature.to_json(),
        facts=seen.facts,
        sequence=[list(each) for each in seen.sequence],
        example=seen.example,
        marks=seen.marks and seen.marks.to_json(),
    )


def _reason_to_skip(run: Run, settings: TeamSettings, episodes: list[Evidence], *, has_contents: bool) -> str:
    if not settings.extraction_enabled:
        return "Learning from runs is turned off for this team."
    if not has_contents and not episodes:
        return "The run's contents were erased before it could be learned from."
    successes = [episode for episode in episodes if episode.succeeded]
    if not successes and (episodes or not run.success):
        return _UNSUCCESSFUL if run.success is False else _NONE_SUCCEEDED
    if is_doubted(run, settings) and all(is_doubted(run, settings, each.first_call) for each in successes):
        return f"Its confidence, {run.confidence:g}, is below the team's least, {settings.min_confidence:g}."
    if len(run.steps) < settings.min_tool_calls:
        made = f"{len(run.steps)} tool call{'' if len(run.steps) == 1 else 's'}"
        return f"It made {made}, scratch tools aside; the team's least is {settings.min_tool_calls}."
    if len(set(run.steps)) < 2:
        return "It used only one tool, and a procedure takes two or more different tools."
    return "" if any(map(_has_a_step, successes)) else _ALL_ERRORS


def _has_a_step(episode: Evidence) -> bool:
    return TookOneOf.kind in map(kind_in, episode.facts)
