"""Decides whether some episodes are enough for a draft. Where tasks do not repeat, one run is not."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.learning.workflows.members import Member, Workflow
from procedures_app.models import Evidence
from procedures_app.models.learning.evidence import SESSION

FIRST_RUNS = 5  # A team's first runs make a draft at once, so that a new team sees what learning does.
_RECENT_EPISODES = 200
_REPEATED = 0.75  # Tasks repeat in a cohort when this share of its episodes have been done in two runs or more.


class DraftThreshold:
    def __init__(self, cohort: Cohort, workflows: Sequence[Workflow]) -> None:
        self._cohort, self._workflows = cohort, workflows
        self._placed = [each.row for workflow in workflows for each in workflow.successes]

    def is_met_by(self, members: Sequence[Member]) -> bool:
        """Whether the episodes come from two runs, or one is a whole run that may make a draft alone."""
        if len({each.row.session for each in members}) > 1:
            return True
        whole = [each.row.session for each in members if each.row.kind == Evidence.Kind.RUN]
        return bool(whole) and (whole[0] in self._first_runs or self._tasks_repeat)

    @cached_property
    def _first_runs(self) -> list[int]:
        rows = Evidence.objects.filter(team_id=self._cohort.team_id, succeeded=True, counts=True, is_main=True)
        stored = rows.filter(original=None).order_by("run").values_list("run", flat=True)[:FIRST_RUNS]
        return sorted({*stored, *(row.session for row in self._placed)})[:FIRST_RUNS]

    @cached_property
    def _tasks_repeat(self) -> bool:
        done: set[tuple[object, int]] = {
            (workflow.cluster or -at, each.row.session)
            for at, workflow in enumerate(self._workflows, 1)
            for each in workflow.successes
        }
        placed = {row.pk for row in self._placed}
        rows = self._cohort.episodes().filter(succeeded=True, counts=True).order_by("-pk")[:_RECENT_EPISODES]
        for pk, cluster, session in rows.values_list("pk", "cluster", SESSION):
            done.update([] if pk in placed else [(cluster or (pk,), session)])
        runs = Counter(workflow for workflow, _ in done)
        return sum(count for count in runs.values() if count > 1) >= _REPEATED * len(done)
