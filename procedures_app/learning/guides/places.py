"""Which runs a guide learns from: a project's, or else those of one agent that have no project."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from procedures_app import jobs
from procedures_app.models import Procedure, Run


class Place(NamedTuple):
    team_id: int
    project_id: int | None = None
    agent_id: int | None = None  # Only without a project. With neither, the runs that name neither.

    @classmethod
    def of(cls, row: Run | Procedure) -> "Place":
        return cls(row.team_id, row.project_id, None if row.project_id else row.agent_id)

    def runs(self) -> QuerySet[Run]:
        return Run.objects.filter(self._condition())

    def guides(self) -> QuerySet[Procedure]:
        return Procedure.objects.filter(self._condition(), kind=Procedure.Kind.GUIDE).order_by("pk")

    def queue_rebuild(self) -> None:
        kind = "project_guide" if self.project_id else "agent_guide" if self.agent_id else "team_guide"
        jobs.enqueue(self.team_id, kind, self.project_id or self.agent_id or self.team_id, postpone=False)

    def _condition(self) -> Q:
        in_project = Q(team_id=self.team_id, project=self.project_id)
        return in_project if self.project_id else in_project & Q(agent=self.agent_id)
