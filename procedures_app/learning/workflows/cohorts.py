"""The runs that are learned from together: those of one agent, or of none, in one project, or in none."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from procedures_app.models import Evidence, Procedure, Run


class Cohort(NamedTuple):
    team_id: int
    agent_id: int | None
    project_id: int | None

    @classmethod
    def of(cls, row: Run | Procedure) -> "Cohort":
        return cls(row.team_id, row.agent_id, row.project_id)

    @property
    def condition(self) -> Q:
        """A filter for the cohort's runs, or for their evidence."""
        return Q(team_id=self.team_id, agent=self.agent_id, project=self.project_id)

    def episodes(self) -> QuerySet[Evidence]:
        """Return the episodes that can belong to a workflow."""
        rows = Evidence.objects.filter(self.condition, Q(counts=True) | Q(is_main=True))
        return rows.exclude(kind=Evidence.Kind.ROUTINE)
