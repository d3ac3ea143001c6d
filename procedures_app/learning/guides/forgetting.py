"""Removes the lessons that were learned from runs whose contents have been erased, scrubbed or have expired."""

from collections.abc import Collection
from collections.abc import Set as AbstractSet
from datetime import datetime

from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.core.documents.document import Document
from procedures_app.learning.guides.composing import lines_in
from procedures_app.learning.guides.edited import follow_draft
from procedures_app.learning.guides.places import Place
from procedures_app.learning.guides.storing import store
from procedures_app.learning.guides.written import ask_for_writing
from procedures_app.library.unlearn import drop_earlier_drafts
from procedures_app.models import Lesson, Procedure, Run, RunLessons


def forget_lessons(team_id: int, run_pks: Collection[int], erased: AbstractSet[int]) -> None:
    """Queue the guides of these runs to be rebuilt. The caller holds the team's lock.

    What the `erased` ones may have worded goes at once. A lesson comes back if the remaining runs bear it out.
    """
    scrubbed = RunLessons.objects.filter(pk__in=erased)
    jobs.enqueue_many(team_id, "guide", scrubbed.values_list("pk", flat=True))
    scrubbed.update(signs={}, version=0)
    places = set(map(Place.of, Run.objects.filter(pk__in=run_pks).only("team", "project", "agent")))
    for guide in Procedure.objects.filter(pk__in=_runs_by_guide(team_id, run_pks)):
        places.add(Place.of(guide))
        _erase(guide, erased)
    for place in places:
        place.queue_rebuild()


def guides_learned_from(team_id: int, run_pks: Collection[int]) -> dict[int, datetime]:
    """Return the id of each guide with a lesson from these runs, and when the first such run arrived."""
    arrivals: dict[int, datetime] = {}
    for batch in batches(run_pks):
        arrivals.update(Run.objects.filter(pk__in=batch).values_list("pk", "received_at"))
    return {pk: min(arrivals[run] for run in runs) for pk, runs in _runs_by_guide(team_id, arrivals).items()}


def _runs_by_guide(team_id: int, run_pks: Collection[int]) -> dict[int, set[int]]:
    wanted = set(run_pks)
    found: dict[int, set[int]] = {}
    for guide_id, sources in Lesson.objects.filter(guide__team_id=team_id).values_list("guide", "sources").iterator():
        if shared := wanted.intersection(sources):
            found.setdefault(guide_id, set()).update(shared)
    return found


def _erase(guide: Procedure, erased: AbstractSet[int]) -> None:
    lessons = list(guide.lessons.all())
    quoting = [each for each in lessons if not erased.isdisjoint(each.sources)]
    if not quoting:
        return
    follow_draft(guide, lessons)
    for lesson in quoting:
        lesson.forget_text()
        lesson.sources = [pk for pk in lesson.sources if pk not in erased]
        if lesson.writer or not lesson.sources:
            lesson.reworded = ""
        if lesson.writer:
            ask_for_writing(guide)
    store(guide, lessons)
    guide.suggestions.filter(kind="add_lesson", dismissed=False).delete()

    def quotes_a_run(draft_text: str) -> bool:
        lines = lines_in(Document.from_stored(draft_text))
        return any(lesson.was_worded(line) for lesson in quoting for line in lines)

    drop_earlier_drafts(guide.history.all(), quotes_a_run)
