from typing import Any

from django.db import transaction

from orgchart.actor import Actor
from orgchart.agents import agent_or_shared
from orgchart.errors import Invalid
from procedures_app.core.documents.document import check_file_count, parse_document
from procedures_app.library import change
from procedures_app.models import Procedure
from procedures_app.projects.names import project_named


@transaction.atomic
def create(
    actor: Actor,
    draft: Any,
    *,
    agent: str | None = None,
    project: str | None = None,
    kind: str = Procedure.Kind.WORKFLOW,
    source: str = Procedure.Source.AUTHORED,
) -> Procedure:
    """Make a draft. Its project is made too, if the team has none of that name."""
    actor.require_role("editor")
    if kind not in Procedure.Kind.values:
        raise Invalid.at("kind", f"Use {' or '.join(Procedure.Kind.values)}.")
    document = parse_document(draft, at="draft")
    check_file_count(len(document.files), "draft.files")
    change.lock_team(actor.team_id)
    procedure = Procedure(team_id=actor.team_id, agent=agent_or_shared(actor.team_id, agent), kind=kind, source=source)
    procedure.project = project_named(actor.team_id, project)
    change.set_draft(procedure, document)
    procedure.curated_revision = procedure.revision
    change.save(actor, procedure, "create", source=str(source))
    return procedure
