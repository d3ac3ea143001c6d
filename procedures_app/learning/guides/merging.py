"""Leaves one guide where two have come to share a place, with every decision that curators made in either."""

from collections.abc import Sequence

from orgchart.actor import Actor, worker
from procedures_app.learning.guides.composing import SECTIONS, is_the_workers, section_for, with_line
from procedures_app.learning.guides.deciding import save_draft
from procedures_app.learning.guides.edited import follow_draft, kept_lessons
from procedures_app.learning.guides.matching import add_keys, best_match
from procedures_app.learning.guides.places import Place
from procedures_app.learning.guides.storing import save_lessons, store
from procedures_app.learning.guides.written import ask_for_writing
from procedures_app.library import change
from procedures_app.models import Lesson, Procedure, Project


def merge_guides(actor: Actor, source: Project, target: Project) -> None:
    """Join two projects' guides for a merge. The caller holds the lock, and moves procedures after."""
    place = Place(target.team_id, project_id=target.pk)
    guides = [*place.guides(), *Place(source.team_id, project_id=source.pk).guides()]
    for guide in without_redundant_drafts(guides):
        if not is_the_workers(guide) and guide.state not in Procedure.PUT_AWAY:
            _add_what_was_put_in(actor, guide)
    place.queue_rebuild()


def without_redundant_drafts(guides: Sequence[Procedure]) -> list[Procedure]:
    """Remove each learned draft that another of these guides makes needless, and return the rest.

    A guide that a person wrote, edited, published or dismissed always stays. The caller holds the team's lock.
    """
    if len(guides) < 2:
        return list(guides)
    main, *others = sorted(guides, key=_precedence)
    staying = [main]
    for other in others:
        if is_the_workers(other) and other.state == Procedure.State.DRAFT:
            _take_decisions(main, other)
            ask_for_writing(main)
            change.remove(worker(other.team_id), other)
        else:
            staying.append(other)
    return staying


def _precedence(guide: Procedure) -> tuple[bool, ...]:
    is_put_away = guide.state in Procedure.PUT_AWAY
    is_deleted = is_put_away and guide.source != Procedure.Source.EXTRACTED
    return is_deleted, guide.canonical_id is None, is_put_away or is_the_workers(guide), not guide.is_decided


def _take_decisions(guide: Procedure, other: Procedure) -> None:
    """Give `guide` the lessons of `other` that curators decided on. Where both have a decision, its own holds."""
    lessons, theirs = list(guide.lessons.all()), list(other.lessons.all())
    follow_draft(guide, lessons)
    kept = kept_lessons(guide, lessons)
    for lesson in [each for each in theirs if each.decision or each.reworded]:
        same = best_match(lesson.keys, lessons, kept)
        if same and (same.decision or same.pk in kept):
            add_keys(same, lesson.keys)
            continue
        if same:
            add_keys(lesson, same.keys)
            lessons.remove(same)
        lesson.in_guide = False
        lessons.append(lesson)
    store(guide, lessons)


def _add_what_was_put_in(actor: Actor, guide: Procedure) -> None:
    lessons, document = list(guide.lessons.all()), guide.draft
    follow_draft(guide, lessons)
    for lesson in lessons:
        if lesson.decision == Lesson.Decision.PUT_IN and lesson.runs and not lesson.in_guide:
            document = with_line(document, lesson, section_for(guide, document, lesson) or SECTIONS[lesson.kind])
    if document != guide.draft:
        save_draft(actor, guide, document)
        follow_draft(guide, lessons)
    save_lessons(guide, lessons)
