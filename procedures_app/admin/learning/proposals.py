"""A writer's text: reading the edits that wait as suggestions, and going back to the outline."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from orgchart.actor import Actor
from orgchart.admin.pages import show, url_of
from orgchart.errors import Forbidden, NotFound
from procedures_app import visibility
from procedures_app.admin.procedure_form import DraftForm
from procedures_app.admin.procedure_header import procedure_header
from procedures_app.admin.runs.run_links import add_addresses
from procedures_app.core.documents.diffing import compare
from procedures_app.learning.workflows.drafting import mined_document
from procedures_app.learning.writing.proposals import go_back_to_outline
from procedures_app.models import Procedure
from procedures_app.outcomes.suggestions.deciding import open_suggestions, proposed_draft


@require_safe
def proposal(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    visibility.require_readable(actor, procedure)
    edits: list[dict[str, Any]] = [
        {
            "suggestion": suggestion,
            "changes": compare(procedure.draft, proposed_draft(procedure, suggestion.proposal)),
            "parts": [{"reading": "none", **part, "cited": part["citations"]} for part in suggestion.proposal.parts],
        }
        for suggestion in open_suggestions(actor).filter(procedure=procedure).select_related("proposal")
        if suggestion.proposal
    ]
    if not edits:
        raise NotFound("No writer's edit waits for this procedure.")
    add_addresses(actor, [link for edit in edits for part in edit["parts"] for link in part["cited"]])
    return show(request, "learning/proposal", "Proposed edits", edits=edits, **procedure_header(procedure, "review"))


class GoBackToOutline(DraftForm):
    title, submit = "Go back to the outline", "Go back"
    intro = "This drops the writer's text. It stays in the history."

    def context(self) -> dict[str, Any]:
        if not self.actor.reads_runs:
            raise Forbidden("The outline quotes runs, which are withheld from your role.")
        changes = compare(self.row.draft, mined_document(self.row) or self.row.draft)
        context = {"changes_title": "What changes in the draft", "changes": changes}
        return {**context, **procedure_header(self.row), "back": url_of(self.row, "review")}

    def save(self, revision: int) -> HttpResponse:
        go_back_to_outline(self.actor, self.row.pk, revision)
        return self.done("The draft is the outline again.", url_of(self.row, "review"))
