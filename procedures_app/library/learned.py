"""The only changes that the worker may make to a library: it adds, rewrites, moves and removes its own drafts.

None of them reaches an agent. A draft's text is set outside the team's lock, and saved inside it.
"""

from collections.abc import Sequence

from django.utils import timezone

from orgchart import audit
from orgchart.actor import Actor, worker
from orgchart.batches import batches
from procedures_app.core.documents.document import Document, parse_document, with_suffix
from procedures_app.core.learning.write.naming import longer_names
from procedures_app.library import change
from procedures_app.models import Procedure

_REWRITTEN = ["name", "draft_text", "draft_sha256", "revision", "changed_by", "changed_at"]
_Name = tuple[int | None, int | None, str]  # A name is unique for its agent and project.


def is_unedited_draft(procedure: Procedure) -> bool:
    return procedure.curated_revision == 0 and procedure.state == Procedure.State.DRAFT


def set_learned_drafts(team_id: int, drafts: Sequence[tuple[Procedure, Document]]) -> list[Procedure]:
    """Give each procedure its document, under a free name, and save nothing. Returns those whose text changed."""
    holders = _name_holders(team_id) if drafts else {}
    next_suffix: dict[_Name, int] = {}
    changed = []
    for procedure, document in drafts:
        name, wanted = document.name, _name_in_place(procedure, document.name)
        own, suffix = _name_in_place(procedure, procedure.name), procedure.name.rpartition("-")[2]
        if wanted in holders and own != wanted:
            longer = list(longer_names(document))
            free = (each for each in longer if _name_in_place(procedure, each) not in holders)
            is_numbered = suffix.isdigit() and procedure.name == with_suffix(name, suffix)
            name = procedure.name if procedure.name in longer else next(free, procedure.name if is_numbered else "")
        while not name or (name != procedure.name and _name_in_place(procedure, name) in holders):
            next_suffix[wanted] = next_suffix.get(wanted, 1) + 1
            name = with_suffix(document.name, str(next_suffix[wanted]))
        holders[_name_in_place(procedure, name)] = procedure.pk
        learned = parse_document({**document.model_dump(), "name": name, "scope": "team"})
        if change.set_draft_text(procedure, learned):
            changed.append(procedure)
    return changed


def names_are_free(team_id: int, procedures: Sequence[Procedure]) -> bool:
    """Whether the procedures' names are still free. The caller holds the team's lock."""
    holders = _name_holders(team_id, [each.name for each in procedures]) if procedures else {}
    return all(holders.get(_name_in_place(each, each.name), each.pk) == each.pk for each in procedures)


def create_learned_drafts(team_id: int, procedures: Sequence[Procedure]) -> None:
    _sign(team_id, procedures, "learn")
    Procedure.objects.bulk_create(procedures)
    Procedure.history.bulk_history_create(procedures)
    audit.record_each(
        worker(team_id), "procedure.learn", [(each.audit_target, {"procedure": each.pk}) for each in procedures]
    )


def save_rewritten_drafts(team_id: int, procedures: Sequence[Procedure], verb: str = "rewrite") -> None:
    """Save drafts that the worker rewrote. Each gets a history record, but no audit event to bury what people did."""
    _sign(team_id, procedures, verb)
    Procedure.objects.bulk_create(procedures, update_conflicts=True, unique_fields=["id"], update_fields=_REWRITTEN)
    Procedure.history.bulk_history_create(procedures, update=True)


def save_proposed_draft(writer: Actor, procedure: Procedure, document: Document) -> None:
    """Save a writer's text as the draft, which the worker goes on updating.

    The procedure is marked as decided so that its runs stay with it. Otherwise regrouping could discard the text.
    """
    set_learned_drafts(procedure.team_id, [(procedure, document)])
    procedure.changed_by, procedure.is_decided = writer.label, True
    writer.sign(procedure, "propose")
    procedure.save()
    change.note_evidence_change(procedure.team_id)


def move_learned_draft(procedure: Procedure, project_id: int | None) -> None:
    """Move a draft that nobody has touched into a project, or out of any. The caller holds the team's lock."""
    procedure.project_id = project_id
    change.set_draft_text(procedure, change.under_a_free_name(procedure.draft, procedure))
    _sign(procedure.team_id, [procedure], "move")
    procedure.save()
    audit.record(worker(procedure.team_id), "procedure.move", procedure.audit_target, procedure=procedure.pk)


def remove_learned_drafts(team_id: int, procedure_ids: Sequence[int]) -> None:
    """Remove drafts whose runs turned out to belong to other workflows, unless a person has touched them."""
    for procedure in Procedure.objects.filter(team_id=team_id, pk__in=procedure_ids, is_decided=False):
        change.remove(worker(team_id), procedure)


def _sign(team_id: int, procedures: Sequence[Procedure], verb: str) -> None:
    actor = worker(team_id)
    for procedure in procedures:
        procedure.changed_by, procedure.changed_at = actor.label, timezone.now()
        actor.sign(procedure, verb)


def _name_in_place(procedure: Procedure, name: str) -> _Name:
    return procedure.agent_id, procedure.project_id, name


def _name_holders(team_id: int, names: list[str] | None = None) -> dict[_Name, int]:
    holders = Procedure.objects.filter(team_id=team_id).exclude(state=Procedure.State.DISMISSED).order_by()
    parts = [holders] if names is None else [holders.filter(name__in=batch) for batch in batches(names)]
    rows = (row for part in parts for row in part.values_list("pk", "agent", "project", "name"))
    return {(agent, project, name): pk for pk, agent, project, name in rows}
