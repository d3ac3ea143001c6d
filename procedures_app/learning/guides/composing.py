"""Chooses the lessons that fit in a guide, and puts lessons' lines into its document."""

from collections.abc import Callable, Sequence

from procedures_app.core import limits
from procedures_app.core.documents import rendering
from procedures_app.core.documents.document import Document, slugify_name, with_suffix
from procedures_app.core.learning.lessons.named_failures import errors_quoted
from procedures_app.learning.guides.written import settle
from procedures_app.models import Lesson, Procedure

MOST_LINES, MOST_TOKENS = 30, 1_000
LIMITS = f"{MOST_LINES} lines and {MOST_TOKENS:,} tokens"
NO_ROOM = f"A guide holds {LIMITS}, and there is no room for it."
TAKEN_OUT = "A curator took it out."
_NO_LESSONS = "This guide has no lessons."
SECTIONS: dict[str, str] = {Lesson.Kind.RULE: "rules", Lesson.Kind.FIX: "pitfalls"}
_FURTHER = "further_fixes"


def is_the_workers(guide: Procedure) -> bool:
    """Whether the worker writes the guide's draft. It stops once a person has edited or published it."""
    return guide.source == Procedure.Source.EXTRACTED and guide.curated_revision == 0


def compose(guide: Procedure, lessons: Sequence[Lesson]) -> Document:
    """Return the draft that the lessons give, and note on each whether it is in, or why not."""
    settle(lessons, is_edited=False)
    document, sections = _without_lessons(guide), dict[int, str]()
    for lesson in sorted(lessons, key=lambda each: each.decision != Lesson.Decision.PUT_IN):
        reason = reason_to_leave_out(lesson)
        if lesson.runs and not reason:
            section = sections[id(lesson)] = _section_with_room(document, lesson)
            document, reason = (with_line(document, lesson, section), "") if section else (document, NO_ROOM)
        lesson.set_in_guide(bool(lesson.runs) and not reason, reason)
    document = _without_lessons(guide)  # Again, so that the lines are in order of strength.
    for lesson in lessons:
        document = with_line(document, lesson, sections[id(lesson)]) if lesson.in_guide else document
    return document


def reason_to_leave_out(lesson: Lesson) -> str:
    if lesson.decision:
        return TAKEN_OUT if lesson.decision == Lesson.Decision.TAKEN_OUT else ""
    return lesson.left_out or lesson.set_aside


def fits(document: Document) -> bool:
    body = rendering.body(document)
    return len(body.splitlines()) <= MOST_LINES and rendering.estimate_tokens(body) <= MOST_TOKENS


def section_for(guide: Procedure, draft: Document, lesson: Lesson) -> str:
    """Return where a lesson may join a draft that a person has edited, or "" if there is no room.

    No limit holds for a draft that they made longer.
    """
    has_limits = guide.source == Procedure.Source.EXTRACTED and fits(draft)
    return _section_with_room(draft, lesson) if has_limits else SECTIONS[lesson.kind]


def _section_with_room(document: Document, lesson: Lesson) -> str:
    """A fix that does not fit becomes a further fix, if it quotes an error by which to give it."""
    if fits(with_line(document, lesson, SECTIONS[lesson.kind])):
        return SECTIONS[lesson.kind]
    is_new_fix = lesson.kind == Lesson.Kind.FIX and not any(map(lesson.was_worded, loaded_lines(document)))
    has_room = len(document.further_fixes) < limits.FURTHER_FIXES
    return _FURTHER if is_new_fix and has_room and errors_quoted(lesson.line) else ""


def loaded_lines(document: Document) -> list[str]:
    return [*document.rules, *document.pitfalls]


def lines_in(document: Document) -> list[str]:
    return [*loaded_lines(document), *document.further_fixes]


def with_line(document: Document, lesson: Lesson, section: str) -> Document:
    """Return the document with the lesson's line: in place of any earlier wording of it, or else in `section`."""
    if any(map(lesson.was_worded, lines_in(document))):
        return _with_lines(document, lambda lines: [lesson.line if lesson.was_worded(each) else each for each in lines])
    return _with_lines(document.model_copy(update={section: [*getattr(document, section), lesson.line]}), list)


def without_line(document: Document, lesson: Lesson) -> Document:
    return _with_lines(document, lambda lines: [each for each in lines if not lesson.was_worded(each)])


def _with_lines(document: Document, change: Callable[[list[str]], list[str]]) -> Document:
    rules, pitfalls = change(document.rules), change(document.pitfalls)
    overview = document.overview.removeprefix(_NO_LESSONS)
    if not (rules or pitfalls or document.steps or overview.strip()):
        overview = _NO_LESSONS  # A document must say something.
    lines = {"rules": rules, "pitfalls": pitfalls, _FURTHER: change(document.further_fixes)}
    return document.model_copy(update={**lines, "overview": overview})


def _without_lessons(guide: Procedure) -> Document:
    owner = guide.project or guide.agent
    where = f"in {guide.project.name}" if guide.project else "here"
    return Document(
        name=with_suffix(slugify_name(owner.name if owner else "team") or "project", "guide"),
        description=f"Rules and known fixes for any work {where}.",
        trigger=f"Before starting any task {where}.",
        overview=_NO_LESSONS,
    )
