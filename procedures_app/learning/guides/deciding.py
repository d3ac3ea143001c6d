"""A curator puts a lesson in its guide's draft, takes one out, or rewords one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from orgchart.actor import Actor
from orgchart.errors import Conflict, Forbidden, Invalid, NotFound
from orgchart.text import check_text
from procedures_app.core.documents.document import Document, parse_document
from procedures_app.core.documents.rendering import one_line
from procedures_app.learning.guides import composing
from procedures_app.learning.guides.edited import follow_draft
from procedures_app.learning.guides.storing import save_lessons
from procedures_app.library import change
from procedures_app.models import Lesson, Procedure

LINE_LENGTH = 500
_FULL = f"A guide holds {composing.LIMITS}, and this one is full. Take another lesson out, or shorten one."


def put_in(actor: Actor, lesson: Lesson) -> Lesson:
    with _deciding(actor, lesson, "put_in") as current:
        current.decision = Lesson.Decision.PUT_IN
    return current


def take_out(actor: Actor, lesson: Lesson) -> Lesson:
    with _deciding(actor, lesson, "take_out") as current:
        current.decision = Lesson.Decision.TAKEN_OUT
    return current


def reword(actor: Actor, lesson: Lesson, text: str) -> Lesson:
    """Give a lesson a curator's own words. One that is in the guide stays in, and one that is not stays out."""
    with _deciding(actor, lesson, "reword") as current:
        current.reworded = one_line(check_text("text", text, at_most=LINE_LENGTH))
        if not current.reworded:
            raise Invalid.at("text", "This may not be blank. To leave the lesson out of the guide, take it out.")
        if current.in_guide:
            current.decision = Lesson.Decision.PUT_IN
    return current


def save_draft(actor: Actor, guide: Procedure, document: Document, **details: Any) -> None:
    """Save a draft that a decision has changed. If the worker was writing it, it goes on doing so."""
    is_the_workers = composing.is_the_workers(guide)
    if is_the_workers:
        document = document.model_copy(update={"name": guide.name})
    guide.quotes_runs |= not set(composing.lines_in(document)) <= set(composing.lines_in(guide.draft))
    if change.set_draft(guide, parse_document(document.model_dump(), at="draft")) and not is_the_workers:
        guide.curated_revision = guide.revision
    change.save(actor, guide, "lesson", revision=guide.revision, **details)


@contextmanager
def _deciding(actor: Actor, lesson: Lesson, verb: str) -> Iterator[Lesson]:
    with change.changing(actor, lesson.guide_id) as guide:
        if not actor.reads_runs:
            raise Forbidden("Lessons quote runs, which are withheld from your role.")
        lessons = list(guide.lessons.all())
        current = next((each for each in lessons if each.pk == lesson.pk and each.runs), None)
        if current is None:
            raise NotFound(f"{guide.name} no longer has this lesson.")
        follow_draft(guide, lessons)
        yield current
        is_wanted = current.decision == Lesson.Decision.PUT_IN
        if composing.is_the_workers(guide):
            wanted = [each for each in lessons if each.decision == Lesson.Decision.PUT_IN and each.in_guide]
            document = composing.compose(guide, lessons)
            is_full = is_wanted and not all(each.in_guide for each in [current, *wanted])
        elif is_wanted:
            section = composing.section_for(guide, guide.draft, current)
            document = composing.with_line(guide.draft, current, section) if section else guide.draft
            is_full = not section
            current.set_in_guide(True, "")
        else:
            document, is_full = composing.without_line(guide.draft, current), False
            current.set_in_guide(False, "")
        if is_full:
            raise Conflict(_FULL, code="guide_full")
        save_draft(actor, guide, document, lesson=current.pk, decision=verb)
        follow_draft(guide, lessons)
        save_lessons(guide, lessons)
