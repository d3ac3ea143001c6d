"""What agents would get, for a curator to see first."""

from typing import Any

from orgchart.actor import Actor
from orgchart.errors import NotFound
from procedures_app import visibility
from procedures_app.core import rendering
from procedures_app.lifecycle.safety import findings_in


def preview(actor: Actor, procedure_id: int, version: int | None = None) -> dict[str, Any]:
    """Of the draft, or of a version."""
    procedure = visibility.curated_procedure(actor, procedure_id)
    document = procedure.draft if version is None else visibility.version_of(procedure, version).document
    if document is None:
        raise NotFound(f"The text of version {version} has been purged.")
    prompt = rendering.body(document)
    return {
        "index_line": rendering.index_line(document.name, rendering.listed_trigger(document)).rstrip("\n"),
        "prompt": prompt,
        "tokens": rendering.estimate_tokens(prompt),
        "scope": document.scope,
        "findings": [finding.model_dump() for finding in findings_in(actor.team_id, document)],
    }
