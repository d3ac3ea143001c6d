"""Suggestions for a published guide: the lessons that it lacks."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice

from django.template.defaultfilters import pluralize
from django.utils import timezone

from procedures_app.core.learning.lessons.named_failures import speaks_of
from procedures_app.core.learning.lessons.types import Signs
from procedures_app.core.stale.naming import Naming, advises, warned_of_in
from procedures_app.learning.guides.composing import SECTIONS, lines_in, loaded_lines, reason_to_leave_out, section_for
from procedures_app.models import Lesson, Run, RunLessons
from procedures_app.outcomes.suggestions.types import NewSuggestion, ProcedureUnderReview

_AT_A_TIME = 5
_LINKS = 5
_LATEST_VERSIONS = 20


def lessons_to_add(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    """Suggest the strongest lessons that the draft lacks. A full guide gets only those that beat one of its own."""
    guide, lines = subject.procedure, lines_in(subject.draft)
    lessons = list(guide.lessons.exclude(runs=0))
    present = [each for each in lessons if any(map(each.was_worded, lines))]
    loaded = loaded_lines(subject.draft)
    weakest = max((each.rank for each in present if any(map(each.was_worded, loaded))), default=0)
    lacking = [each for each in lessons if not (each in present or each.in_guide or reason_to_leave_out(each))]
    mended = _mended_names(subject, lessons) if lacking else {}
    wanted = (
        each
        for each in lacking
        if (each.rank < weakest or section_for(guide, subject.draft, each))
        and not (_is_outdated(each, mended) or _is_covered(each, lines))
    )
    for lesson in islice(wanted, _AT_A_TIME):
        cited = Run.objects.filter(pk__in=_cited_runs(lesson)).values_list("run_id", flat=True)
        evidence = {"runs": lesson.runs, "links": [{"run": run_id} for run_id in cited[:_LINKS]]}
        message = f"Add a {lesson.kind}, seen in {lesson.runs} run{pluralize(lesson.runs)}: {lesson.line}"
        section = section_for(guide, subject.draft, lesson) or SECTIONS[lesson.kind]
        change = {"lesson": lesson.pk, "text": lesson.line, "section": section}
        yield NewSuggestion("add_lesson", lesson.pk, f"{message} {lesson.warning}".strip(), evidence, change)


def _cited_runs(lesson: Lesson) -> list[int]:
    return list(dict.fromkeys(each["run"] for each in lesson.citations))


def _is_covered(lesson: Lesson, lines: Sequence[str]) -> bool:
    """Whether the draft speaks, in other words, of most of the failures that a fix cites."""
    if lesson.kind != Lesson.Kind.FIX:
        return False
    cited = {(each["run"], each.get("call")) for each in lesson.citations}
    stored = RunLessons.objects.filter(pk__in=_cited_runs(lesson)[:_LINKS]).values_list("pk", "signs")
    failures = [each for pk, signs in stored for each in Signs(**signs).every_failure if (pk, each.call) in cited]
    return 2 * sum(any(speaks_of(line, each) for line in lines) for each in failures) > len(failures)


def _mended_names(subject: ProcedureUnderReview, lessons: Sequence[Lesson]) -> dict[str, datetime]:
    """Return what a fix says is missing, and the guide named but no longer does, with when agents last got that."""
    draft, until = Naming(subject.draft), timezone.now()
    missing = {name for each in lessons if each.kind == Lesson.Kind.FIX for name in warned_of_in(each.line)}
    left, mended = {name for name in missing if not draft.advises(name)}, dict[str, datetime]()
    for version in subject.procedure.versions.order_by("-number")[:_LATEST_VERSIONS] if left else ():
        if document := version.document:
            mended = dict.fromkeys(filter(Naming(document).advises, left), until) | mended
        until = version.published_at
    return mended


def _is_outdated(lesson: Lesson, mended: dict[str, datetime]) -> bool:
    """Whether it advises a mended name, or warns of one that no run has tried since the guide stopped naming it."""
    if any(advises(lesson.line, name) for name in mended):
        return True
    times = [mended[name] for name in warned_of_in(lesson.line) if name in mended]
    return bool(times) and not Run.objects.filter(pk__in=_cited_runs(lesson), started_at__gt=max(times)).exists()
