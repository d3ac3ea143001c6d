"""Keeps track of the boilerplate in each cohort's recent requests, while a batch of runs is learned from."""

from collections.abc import Mapping, Sequence

from procedures_app.core.learning.boilerplate import RequestMarks, boilerplate_in
from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.models import Evidence

_RECENT_EPISODES = 200


class Boilerplate:
    """One cohort's boilerplate. `passages` is what its stored episodes show, until `add` is called."""

    def __init__(self, cohort: Cohort) -> None:
        rows = Evidence.objects.filter(cohort.condition, marks__isnull=False).order_by("-pk")[:_RECENT_EPISODES]
        self._marks = [(run, RequestMarks.from_json(marks or ())) for run, marks in rows.values_list("run", "marks")]
        self.passages = boilerplate_in(marks for _, marks in self._marks)

    def add(self, episodes: Mapping[int, Sequence[Evidence]]) -> set[int]:
        """Take in these runs' new episodes. Return the keys of the runs, new or stored, that must be read again."""
        new = [(pk, RequestMarks.from_json(row.marks)) for pk, rows in episodes.items() for row in rows if row.marks]
        self._marks = [*new, *(each for each in self._marks if each[0] not in episodes)]
        self.passages |= boilerplate_in(marks for _, marks in self._marks) if new else frozenset()
        return {pk for pk, marks in self._marks if marks.overlooks(self.passages)}
