"""Saves a guide's lessons, and the draft that they give. Callers hold the team's lock."""

from collections.abc import Sequence

from django.db.models import Model

from procedures_app import jobs
from procedures_app.events.announcing import announce
from procedures_app.learning.guides.composing import compose, is_the_workers
from procedures_app.learning.guides.edited import follow_draft
from procedures_app.library import learned
from procedures_app.models import Lesson, Procedure


def store(guide: Procedure, lessons: Sequence[Lesson]) -> None:
    """Make these the guide's only lessons. If the worker writes its draft, write that too; the guide may be new."""
    if not is_the_workers(guide):
        follow_draft(guide, lessons)
    elif changed := learned.set_learned_drafts(guide.team_id, [(guide, compose(guide, lessons))]):
        (learned.save_rewritten_drafts if guide.pk else learned.create_learned_drafts)(guide.team_id, changed)
    save_lessons(guide, lessons)
    is_ready = is_the_workers(guide) and guide.state == Procedure.State.DRAFT and any(e.in_guide for e in lessons)
    if is_ready and Procedure.objects.filter(pk=guide.pk, was_ready=False).update(was_ready=True):
        announce("draft.ready", guide, runs=max(each.runs for each in lessons))


def save_lessons(guide: Procedure, lessons: Sequence[Lesson]) -> None:
    before = guide.lessons.in_bulk()
    guide.lessons.filter(pk__in=before.keys() - {each.pk for each in lessons}).delete()
    for lesson in lessons:
        lesson.guide = guide
        if lesson.pk not in before or _values(lesson) != _values(before[lesson.pk]):
            lesson.save()
    if guide.canonical_id:
        jobs.enqueue(guide.team_id, "suggest", guide.pk, postpone=False)


def _values(row: Model) -> list[object]:
    return [field.value_from_object(row) for field in row._meta.concrete_fields]
