"""A curator's preview of what agents would get."""

from typing import Any

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.core.documents import rendering
from procedures_app.library.safety import findings_in
from procedures_app.models import Procedure
from procedures_app.serving.index import guide_line


def preview(actor: Actor, procedure_id: int, version: int | None = None) -> dict[str, Any]:
    """Return the index line, body, size, scope and scan findings of the draft, or of `version` if it is given."""
    procedure = visibility.curated_procedure(actor, procedure_id)
    document = visibility.document_of(procedure, version)
    prompt = rendering.body(document)
    is_guide = procedure.kind == Procedure.Kind.GUIDE
    line = (
        guide_line(document.name)
        if is_guide
        else rendering.index_line(document.name, rendering.listed_trigger(document))
    )
    return {
        "index_line": line.rstrip("\n"),
        "prompt": prompt,
        "tokens": rendering.estimate_tokens(prompt),
        "scope": document.scope,
        "findings": [finding.model_dump() for finding in findings_in(actor.team_id, document)],
    }
