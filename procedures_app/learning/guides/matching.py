"""Matches the lessons that are found now with a guide's stored ones, so that decisions stay with them."""

from collections.abc import Collection, Sequence

from procedures_app.core.documents.rendering import one_line
from procedures_app.core.learning.lessons.types import FoundLesson
from procedures_app.models import Lesson, Procedure

MOST_LESSONS = 200  # Besides those that a curator has decided on or published.
_MOST_KEYS = 200


def updated_lessons(
    guide: Procedure, stored: Sequence[Lesson], found: Sequence[FoundLesson], kept: Collection[int]
) -> list[Lesson]:
    """Return the guide's lessons as they are now, unsaved and the strongest first.

    Those with an id in `kept` keep their text, and stay even if no run shows them any longer.
    """
    unmatched = list(stored)
    taken_out = {key for each in stored if each.decision == Lesson.Decision.TAKEN_OUT for key in each.keys}
    lessons = []
    for place, each in enumerate(found):
        if lesson := best_match(each.keys, unmatched, kept):
            unmatched.remove(lesson)
        else:  # A lesson that was taken out may have split in two.
            lesson = Lesson(guide=guide, decision=Lesson.Decision.TAKEN_OUT if taken_out & each.keys else "", keys=[])
        if place < MOST_LESSONS or _is_decided(lesson, kept):
            _update(lesson, each, keeps_text=lesson.pk in kept and bool(lesson.text))
            lessons.append(lesson)
    return lessons + no_longer_found(unmatched, kept)


def no_longer_found(lessons: Sequence[Lesson], kept: Collection[int]) -> list[Lesson]:
    """Return what stays of lessons that no run shows: the kept ones, and decisions in case their lessons return."""
    staying = [each for each in lessons if _is_decided(each, kept)]
    for lesson in staying:
        if lesson.pk not in kept or not lesson.text:
            lesson.forget_text()
            lesson.reworded = ""
    return staying


def best_match(keys: Collection[str], lessons: Sequence[Lesson], kept: Collection[int] = ()) -> Lesson | None:
    """Return the lesson that shares the most keys, preferring one that a curator has decided on."""
    keys = set(keys)
    alike = [each for each in lessons if not keys.isdisjoint(each.keys)]
    return max(alike, key=lambda each: (_is_decided(each, kept), len(keys.intersection(each.keys))), default=None)


def add_keys(lesson: Lesson, keys: Collection[str]) -> None:
    lesson.keys = list(dict.fromkeys([*sorted(keys), *lesson.keys]))[: max(_MOST_KEYS, len(keys))]


def _is_decided(lesson: Lesson, kept: Collection[int]) -> bool:
    return bool(lesson.decision) or lesson.pk in kept


def _update(lesson: Lesson, found: FoundLesson, *, keeps_text: bool) -> None:
    add_keys(lesson, found.keys)
    lesson.runs, lesson.left_out = len(found.runs), found.left_out
    lesson.citations = [each._asdict() for each in found.citations]
    if keeps_text:
        lesson.warning = lesson.warning or found.warning
    else:
        lesson.kind, lesson.text, lesson.warning = found.kind, one_line(found.text), found.warning
        lesson.sources = sorted(found.runs)
