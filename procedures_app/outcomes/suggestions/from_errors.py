"""The suggestion for a command, path or tool that a published version names and that is gone. It needs no outcome."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple

from procedures_app import jobs
from procedures_app.core.documents.scanning import may_override
from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.stale.instead import Replacement, replacement_for
from procedures_app.core.stale.naming import Named, Naming, naming_in
from procedures_app.core.stale.tries import missing_tries, tries_in
from procedures_app.core.stale.verdict import LATEST_RUNS, Sighting, runs_showing_it_gone
from procedures_app.core.steps.calls import StepCall, step_calls
from procedures_app.core.steps.error_lines import error_line
from procedures_app.learning.guides.places import Place
from procedures_app.models import Procedure, Run, Suggestion, Use
from procedures_app.outcomes.suggestions.types import NewSuggestion, ProcedureUnderReview

_RUNS_QUOTED = 5
_AGREEING_RUNS = 2
_LONGEST_QUOTE = 120


class _Miss(NamedTuple):
    run_id: str
    call: int
    error: str
    instead: Replacement | None


def stale(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    sightings: dict[Named, list[Sighting]] = defaultdict(list)
    text = intern(subject.version.text)  # The cache then keeps one copy of it.
    for pk, fingerprint, copied, *machine in _latest_runs(subject.procedure):
        for named, was_there in _tried(text, pk, (fingerprint.get("whole"), copied)):
            sightings[named].append(Sighting(pk, tuple(machine), was_there))
    for named, seen in sorted(sightings.items()):
        if runs := runs_showing_it_gone(named, seen):
            yield from _suggestion(subject, named, runs)


def stale_steps_from(team_id: int, run_ids: Iterable[str]) -> list[Suggestion]:
    """Return the open suggestions of this kind that quote any of these runs."""
    wanted, open_ones = set(run_ids), Suggestion.objects.filter(procedure__team=team_id, kind="stale", dismissed=False)
    return [each for each in open_ones if any(link["run"] in wanted for link in each.evidence["links"])]


def forget_stale_steps(team_id: int, run_ids: Iterable[str]) -> None:
    """Delete the suggestions that quote these runs. Each comes back if the remaining runs bear it out."""
    for suggestion in stale_steps_from(team_id, run_ids):
        suggestion.delete()
        jobs.enqueue(team_id, "suggest", suggestion.procedure_id, postpone=False)


def _latest_runs(procedure: Procedure) -> list[tuple[Any, ...]]:
    """Return the runs that loaded the procedure, oldest first. A guide speaks for all of its project's runs."""
    uses = Use.objects.filter(version__procedure=procedure, joined__isnull=False, held_out=False)
    pks = list(uses.order_by("-pk").values_list("joined", flat=True)[: 4 * LATEST_RUNS])
    if procedure.kind == Procedure.Kind.GUIDE:
        pks += Place.of(procedure).runs().order_by("-started_at").values_list("pk", flat=True)[:LATEST_RUNS]
    runs = Run.objects.filter(pk__in=pks, self_reported=False, content__isnull=False).order_by("-started_at", "-pk")
    return list(runs.values_list("pk", "fingerprint", "copied_calls", "person", "agent", "project")[:LATEST_RUNS])[::-1]


@lru_cache(maxsize=8_192)
def _tried(version_text: str, run_pk: int, run_state: tuple[str, int]) -> list[tuple[Named, bool]]:
    """Return what a run tried, and whether it was there. `run_state` changes when the run does.

    The rule runs after every run, so this is cached. It holds only the version's own words.
    """
    run = Run.objects.select_related("content").filter(pk=run_pk).first()
    tries = list(tries_in(_steps_of(run), naming_in(version_text)))
    missing = missing_tries(tries)
    return [(named, named not in missing) for named in {each.named for each in tries}]


def _steps_of(run: Run | None) -> list[StepCall]:
    transcript = run.transcript() if run else None
    return [each for each in step_calls(transcript) if each.index >= run.copied_calls] if run and transcript else []


def _suggestion(subject: ProcedureUnderReview, named: Named, runs: list[int]) -> Iterator[NewSuggestion]:
    draft, published = Naming(subject.draft), naming_in(subject.version.text)
    quoted = reversed(runs[-_RUNS_QUOTED:]) if draft.advises(named.text) else ()
    misses = [miss for pk in quoted if (miss := _miss_in(pk, named, published))]
    if not misses:
        return
    error = Counter(each.error for each in misses).most_common(1)[0][0]
    problem = f'with "{error}"' if error else "as unknown or missing"
    message = f"The {named.kind} `{named.text}` failed {problem} in the last {len(runs)} runs that tried it."
    evidence = {"runs": len(runs), "links": [{"run": each.run_id, "call": each.call} for each in misses]}
    votes = Counter(each.instead for each in misses if each.instead and draft.advises(each.instead.old))
    if votes and (best := votes.most_common(1)[0])[1] >= _AGREEING_RUNS:
        (old, new), count = best
        message += f" In {count} of the last {len(misses)}, agents used `{new}` instead. Put it in place of `{old}`."
        yield NewSuggestion("stale", named, message, evidence, {"old": old, "new": new})
    elif not draft.warns_of(named.text):
        pitfall = f"`{named.text}` is missing, and fails {problem}." if error else f"`{named.text}` is missing."
        message += f" They agree on nothing in its place. Correct the text, or add a pitfall: {pitfall}"
        yield NewSuggestion("stale", named, message, evidence, {"text": pitfall})


def _miss_in(run_pk: int, named: Named, naming: Naming) -> _Miss | None:
    run = Run.objects.select_related("content").filter(pk=run_pk).first()
    steps = _steps_of(run)
    missed = missing_tries(list(tries_in(steps, naming))).get(named)
    if run is None or missed is None or (transcript := run.transcript()) is None:
        return None
    hidden, instead = Placeholders(transcript), replacement_for(missed, steps, naming)
    if instead and (hidden.quote(instead.new) != instead.new or may_override(instead.new) or "`" in instead.new):
        instead = None
    error = hidden.quote(said.text if (said := error_line(missed.error)) else missed.error)
    is_quotable = len(error) <= _LONGEST_QUOTE and not may_override(error)
    return _Miss(run.run_id, steps[missed.place].index, error * is_quotable, instead)
