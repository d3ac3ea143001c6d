"""Stores the lines that a writer proposed for a guide as its lessons, so that they outlive its rebuilds."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from django.db import transaction

from orgchart.actor import Actor
from procedures_app.core.documents.document import Document
from procedures_app.core.documents.rendering import one_line
from procedures_app.core.learning.lessons.types import Citation as Cited
from procedures_app.core.learning.lessons.types import lesson_key
from procedures_app.core.writer_briefs.checks import part_path
from procedures_app.core.writer_briefs.cited import WorkflowRun
from procedures_app.core.writer_briefs.parts import Citation
from procedures_app.learning.guides.composing import SECTIONS, is_the_workers, lines_in, loaded_lines
from procedures_app.learning.guides.edited import follow_draft, kept_lessons
from procedures_app.learning.guides.storing import store
from procedures_app.learning.guides.written import LEFT_BY_A_WRITER, SAID_BY_A_WRITER, ranked
from procedures_app.library.change import lock_team
from procedures_app.models import Lesson, Procedure, Run, RunContent, RunsWrittenUp

NO_SECOND_READING = "It has had no second reading."
_DECIDED = "A curator has decided on a line with the same evidence."


def take_lines(
    actor: Actor,
    guide: Procedure,
    document: Document,
    citations: Sequence[Citation],
    runs: Mapping[int, WorkflowRun],
    writer: str,
) -> Literal["applied", "suggested"]:
    """Take the rules and pitfalls of a proposal that passed the checks. The caller holds the team's lock."""
    stored = list(guide.lessons.all())
    follow_draft(guide, stored)
    kept, pks = kept_lessons(guide, stored), {run.id: pk for pk, run in runs.items()}
    shown = RunsWrittenUp.objects.filter(pk=guide.pk).values_list("shown_runs", flat=True).first() or []
    sources = sorted({*runs, *RunContent.objects.filter(pk__in=shown).values_list("pk", flat=True)})
    lines: list[Lesson] = []
    replaceable = [each for each in stored if each.line not in loaded_lines(document)]
    for kind, section in SECTIONS.items():
        for number, text in enumerate(map(one_line, getattr(document, section))):
            own = [each for each in citations if part_path(each.path) == f"{section}.{number}"]
            cited = [Cited(pks[each.run], each.call, each.turn if each.call is None else None) for each in own]
            if same := next((each for each in (*stored, *lines) if each.runs and each.line == text), None):
                lines += [same] * (same not in lines)
            elif cited and text not in lines_in(guide.draft):
                line = Lesson(guide=guide, kind=kind, text=text, writer=writer[:200], sources=sources)
                lines.append(_with_evidence(line, list(dict.fromkeys(cited)), replaceable))
    covered = {key for line in lines for key in line.stands_for}
    others = [each for each in stored if each not in lines]
    loaded = loaded_lines(guide.draft)  # The writer was not asked to repeat the further fixes.
    for lesson in others:
        if lesson.in_guide and lesson.line in loaded and is_the_workers(guide) and not lesson.writer:
            lesson.set_aside = LEFT_BY_A_WRITER if covered.isdisjoint(lesson.keys) else SAID_BY_A_WRITER
    for line in lines:
        line.set_aside = "" if line.set_aside == LEFT_BY_A_WRITER else line.set_aside
    # An earlier line gives way to this proposal, unless a person has decided on it.
    staying = [each for each in others if not each.writer or each.decision or each.pk in kept]
    store(guide, ranked([*lines, *staying]))
    return "applied" if is_the_workers(guide) else "suggested"


def unread_lines(guide: Procedure) -> list[tuple[str, list[dict[str, Any]]]]:
    """Return each written line that has had no second reading, with its citations."""
    lines = list(guide.lessons.filter(warning=NO_SECOND_READING).exclude(runs=0))
    cited = Run.objects.filter(pk__in={each["run"] for line in lines for each in line.citations})
    ids = dict(cited.values_list("pk", "run_id"))
    return [
        (line.text, [each | {"run": ids[each["run"]]} for each in line.citations if each["run"] in ids])
        for line in lines
    ]


@transaction.atomic
def note_second_reading(guide: Procedure, doubts: Mapping[str, str]) -> None:
    """Record a second reading. `doubts` has each line that was read, with why it fails, or "" if it holds."""
    lock_team(guide.team_id)
    for current in Procedure.objects.filter(pk=guide.pk):
        lessons = list(current.lessons.all())
        for line in (each for each in lessons if each.writer and each.text in doubts):
            line.warning = doubts[line.text] and f"A second reading doubts it: {doubts[line.text]}"
            line.set_aside = "Its evidence does not bear it out." if line.warning else line.set_aside
        store(current, lessons)


def _is_decided(line: Lesson) -> bool:
    return line.decision == Lesson.Decision.TAKEN_OUT or bool(line.runs and (line.decision or line.reworded))


def _with_evidence(line: Lesson, cited: list[Cited], stored: Sequence[Lesson]) -> Lesson:
    line.citations, line.runs = [each._asdict() for each in cited], len({each.run for each in cited})
    line.keys, line.warning = [lesson_key("written", line.kind, *map(str, each)) for each in cited], NO_SECOND_READING
    for lesson in (each for each in stored if not each.writer):
        shared = set(cited) & {Cited(**each) for each in lesson.citations}
        # A fix's cure may be one of the usual commands, and does not stand for them.
        if shared and (lesson.kind == line.kind or len(shared) == len(cited)):
            line.stands_for = [*line.stands_for, *lesson.keys]
    for earlier in (each for each in stored if each.writer and _is_decided(each)):
        if not set(line.keys).isdisjoint(earlier.keys) or not set(line.stands_for).isdisjoint(earlier.stands_for):
            line.set_aside = _DECIDED
    return line
