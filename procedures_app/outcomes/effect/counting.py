"""Counts how often runs hit each line of a published procedure, and stores the counts. It is safe to repeat."""

from collections import Counter
from collections.abc import Collection
from datetime import date
from typing import Any, NamedTuple

from django.db.models import TextField
from django.db.models.functions import MD5, Cast
from django.utils import timezone
from pydantic import BaseModel

from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.core.documents.rendering import body, estimate_tokens
from procedures_app.core.effect.comparing import (
    DAYS,
    MOST_LOADED,
    CheckedRun,
    LineCounts,
    PublishedLine,
    compare,
    sides,
)
from procedures_app.core.effect.lines import Hit, Line, hits_in, lines_of
from procedures_app.core.learning.lessons import LESSONS_VERSION
from procedures_app.core.learning.lessons.named_failures import errors_quoted
from procedures_app.core.learning.lessons.types import Signs
from procedures_app.models import Effect, Procedure, Run, RunLessons
from procedures_app.outcomes.effect.chosen_runs import chosen_runs, versions_loaded

_BATCH_SIZE = 50


class StoredCounts(BaseModel):
    lines: dict[str, LineCounts] = {}  # By the line's key.
    loaded_by: int = 0  # Runs.
    is_cut: bool = False  # Whether earlier runs that loaded it may have been left out.
    tokens_read: int = 0  # The procedure's own tokens, once for each call of those runs, and once for the answer.
    tokens_read_on: dict[date, int] = {}  # The same for the latest days.


class _Check(NamedTuple):
    version: int
    signs: str  # A checksum, by which a changed run is noticed.
    hits: dict[str, Any] | None  # None if the run cannot show failures.


def count_effect(procedure_id: int) -> None:
    procedure = Procedure.objects.select_related("canonical").filter(pk=procedure_id).first()
    if procedure is None:
        return
    jobs.enqueue(procedure.team_id, "uncovered", procedure.team_id, postpone=False)
    if not (version := procedure.canonical) or not (document := version.document):
        return  # Its checks are kept, in case it is published again.
    if not (lines := lines_of(document)):
        Effect.objects.filter(pk=procedure_id).update(counts={}, hit_runs={})
        return
    stored = Effect.objects.filter(pk=procedure_id).first() or Effect(pk=procedure_id)
    published = _with_history(procedure, lines)
    pks = chosen_runs(procedure, document, {each.first_at for each in published})
    checks = _checked({int(pk): _Check(*each) for pk, each in stored.checks.items()}, pks, version.number, lines)
    loaded = versions_loaded(procedure, pks)
    runs, calls = _runs(checks, loaded)
    today, read = timezone.localdate(), Counter[date]()
    given = procedure.versions.filter(number__in=set().union(*loaded.values())).iterator(_BATCH_SIZE)
    sizes = {each.number: estimate_tokens(body(each.document or document)) for each in given}
    for run in runs:
        read[run.day] += max((sizes[number] for number in run.loaded), default=0) * (calls[run.pk] + 1)
    counts = StoredCounts(
        loaded_by=sum(bool(run.loaded) for run in runs),
        is_cut=len(loaded) >= MOST_LOADED,
        tokens_read=read.total(),
        tokens_read_on={day: tokens for day, tokens in read.items() if (today - day).days < DAYS},
    )
    stored.hit_runs = {}
    for each in published:
        before, after, without = sides(each, runs)
        counts.lines[each.line.key] = compare(each.line, before, after, without, today=today)
        for name, side in (("before", before), ("after", after)):
            stored.hit_runs[f"{each.line.key}/{name}"] = [run.pk for run in side if each.line.key in run.hits]
    earlier = StoredCounts.model_validate(stored.counts)
    stored.counts, stored.checks = counts.model_dump(mode="json", exclude_defaults=True), checks
    stored.save()
    if any(each.verdict == "unheeded" for each in [*counts.lines.values(), *earlier.lines.values()]):
        jobs.enqueue(procedure.team_id, "suggest", procedure_id, postpone=False)


def _with_history(procedure: Procedure, lines: list[Line]) -> list[PublishedLine]:
    first_at, having, quoting = {}, dict[str, set[int]](), dict[str, set[int]]()
    for version in procedure.versions.order_by("-number").iterator(_BATCH_SIZE):
        for line in lines_of(document) if (document := version.document) else ():
            first_at[line.key] = version.published_at
            having.setdefault(line.key, set()).add(version.number)
            for error in errors_quoted(line.text) if line.kind == "fix" else ():
                quoting.setdefault(error, set()).add(version.number)
    published = []
    for line in lines:
        on_its_errors = {number for error in errors_quoted(line.text) for number in quoting.get(error, ())}
        published.append(PublishedLine(line, first_at[line.key], having[line.key], on_its_errors - having[line.key]))
    return published


def _checked(earlier: dict[int, _Check], pks: Collection[int], number: int, lines: list[Line]) -> dict[int, _Check]:
    """Look for the lines in each run that is new or has changed. A run whose contents are gone keeps its check."""
    checks = {pk: check for pk, check in earlier.items() if pk in pks}
    as_text = Cast("signs", TextField())
    current = RunLessons.objects.filter(version=LESSONS_VERSION).annotate(text=as_text, checksum=MD5(as_text))
    outdated = [
        pk
        for batch in batches(sorted(pks))
        for pk, checksum in current.filter(pk__in=batch).values_list("pk", "checksum")
        if pk not in checks or checks[pk][:2] != (number, checksum)
    ]
    for batch in batches(outdated, _BATCH_SIZE):
        for pk, checksum, text in current.filter(pk__in=batch).values_list("pk", "checksum", "text"):
            signs = Signs.model_validate_json(text)
            checks[pk] = _Check(number, checksum, hits_in(signs, lines) if signs.shows_failures else None)
    return checks


def _runs(checks: dict[int, _Check], loaded: dict[int, frozenset[int]]) -> tuple[list[CheckedRun], dict[int, int]]:
    """Return the runs that count, oldest first, and how many calls each made."""
    zone = timezone.get_current_timezone()
    runs, calls = [], {}
    for batch in batches(sorted(checks)):
        rows = Run.objects.filter(pk__in=batch).values_list("pk", "started_at", "project", "calls")
        for pk, at, project, count in rows:
            if (found := checks[pk].hits) is not None:
                day, hits = at.astimezone(zone).date(), {key: Hit(*hit) for key, hit in found.items()}
                runs.append(CheckedRun(pk, at, day, project, loaded.get(pk, frozenset()), checks[pk].version, hits))
                calls[pk] = count
    return sorted(runs, key=lambda run: (run.started_at, run.pk)), calls
