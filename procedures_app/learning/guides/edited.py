"""Follows a draft that a person has written, edited or published. The draft says which lessons are in the guide."""

from collections.abc import Sequence
from difflib import get_close_matches

from procedures_app.learning.guides.composing import is_the_workers, lines_in, reason_to_leave_out
from procedures_app.learning.guides.written import settle
from procedures_app.models import Lesson, Procedure

_NOT_ADDED = "A person has written or published this guide, so a lesson goes in only when a curator puts it in."
_ALIKE = 0.7
_LONGEST_COMPARED = 1_000


def follow_draft(guide: Procedure, lessons: Sequence[Lesson]) -> None:
    """Note on each lesson, without saving, whether a person has kept, reworded or deleted its line."""
    if is_the_workers(guide):
        return
    lines = lines_in(guide.draft)
    others = [line for line in lines if len(line) <= _LONGEST_COMPARED and not any(e.was_worded(line) for e in lessons)]
    # Without an edit, a missing line only means that the revision which was published came before the lesson.
    was_edited = guide.history.filter(history_change_reason__startswith="edit").exists()
    for lesson in lessons:
        line = next(filter(lesson.was_worded, lines), None)
        if line is None and lesson.in_guide:
            if line := next(iter(get_close_matches(lesson.line, others, 1, _ALIKE)), None):
                others.remove(line)
                lesson.reworded = line
            elif was_edited:
                lesson.decision = Lesson.Decision.TAKEN_OUT
        if line and lesson.decision == Lesson.Decision.TAKEN_OUT:
            lesson.decision = Lesson.Decision.PUT_IN
        lesson.in_guide = line is not None
    settle(lessons, is_edited=True)
    for lesson in lessons:
        lesson.set_in_guide(lesson.in_guide, reason_to_leave_out(lesson) or _NOT_ADDED)


def kept_lessons(guide: Procedure, lessons: Sequence[Lesson]) -> set[int]:
    """Return the ids of the lessons that a curator has put in, reworded, kept in an edit or published."""
    live = guide.canonical.document if guide.canonical else None
    lines = [] if is_the_workers(guide) else [*lines_in(guide.draft), *(lines_in(live) if live else [])]
    return {
        each.pk
        for each in lessons
        if each.decision == Lesson.Decision.PUT_IN or each.reworded or any(map(each.was_worded, lines))
    }
