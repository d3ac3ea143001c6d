"""What people have decided about a team's workflows, as far as it bears on where runs belong. Guides take no runs."""

from typing import NamedTuple

from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.library.merges import merge_target
from procedures_app.models import Procedure, WriterProposal


class _Entry(NamedTuple):
    agent_id: int | None
    project_id: int | None
    state: str
    source: str
    is_decided: bool
    spans_projects: bool | None


class Decisions:
    """A snapshot of a team's decisions, for placing one cohort's runs. An id below 0 is a draft not yet created."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        procedures = Procedure.objects.filter(team_id=cohort.team_id, kind=Procedure.Kind.WORKFLOW).order_by()
        fields = ("agent", "project", "state", "source", "is_decided", "totals__spans_projects")
        rows = list(procedures.values_list("pk", "merged_into", *fields))
        self._merges = {row[0]: row[1] for row in rows}
        self._entries = {row[0]: _Entry(*row[2:]) for row in rows}
        self._only_written_up = _only_written_up(cohort.team_id) - {*self._merges.values()} if cohort.project_id else ()

    def counts_for(self, procedure_id: int) -> int:
        return merge_target(procedure_id, self._merges)

    def is_decided(self, procedure_id: int) -> bool:
        """Whether a person has created or changed the procedure. If so, it keeps its evidence and is never removed."""
        return procedure_id in self._entries and self._entries[procedure_id].is_decided

    def is_hand_written(self, procedure_id: int) -> bool:
        return procedure_id in self._entries and self._entries[procedure_id].source != Procedure.Source.EXTRACTED

    def is_turned_down(self, procedure_id: int) -> bool:
        entry = self._entries.get(self.counts_for(procedure_id))
        return entry is not None and entry.state == Procedure.State.DISMISSED

    def spans_projects(self, procedure_id: int) -> bool:
        return procedure_id in self._entries and bool(self._entries[procedure_id].spans_projects)

    def is_the_projects_own(self, procedure_id: int) -> bool:
        return procedure_id in self._entries and self._entries[procedure_id].project_id == self.cohort.project_id

    def applies(self, procedure_id: int) -> bool:
        """Whether the cohort's runs may count for the procedure.

        It must be their agent's own, or shared and decided. It must also suit their project.
        """
        target = self._entries.get(self.counts_for(procedure_id))
        if target is None or not self.suits_the_project(procedure_id):
            return False
        return target.agent_id == self.cohort.agent_id or (target.agent_id is None and target.is_decided)

    def suits_the_project(self, procedure_id: int) -> bool:
        """Whether the procedure is the project's own, or has no project and is meant for all."""
        pk = self.counts_for(procedure_id)
        if (target := self._entries.get(pk)) is None or target.project_id is not None:
            return self.is_the_projects_own(pk)
        is_curated = target.is_decided and pk not in self._only_written_up
        return self.cohort.project_id is None or is_curated or self.spans_projects(pk)

    def decided(self) -> list[int]:
        return [pk for pk, entry in self._entries.items() if entry.is_decided and self.applies(pk)]


def _only_written_up(team_id: int) -> set[int]:
    """Return the ids of the drafts that are marked as decided because a writer wrote them, and no person."""
    proposals = WriterProposal.objects.filter(procedure__team_id=team_id, is_applied=True)
    unedited = proposals.filter(procedure__curated_revision=0, procedure__state=Procedure.State.DRAFT)
    return set(unedited.values_list("procedure", flat=True))
