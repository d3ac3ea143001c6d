"""The requests that matching has learned for a procedure."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.template.defaultfilters import pluralize

from orgchart.admin.action_form import ActionForm
from orgchart.admin.pages import url_of
from procedures_app.admin.procedure_header import procedure_header
from procedures_app.core.documents.scopes import SCOPE_LABELS
from procedures_app.learning.requests.curating import (
    confirm_learned_requests,
    learned_requests,
    remove_learned_requests,
)
from procedures_app.learning.requests.learning import MOST_PER_PROCEDURE, MOST_PER_SENDER, MOST_PER_TOKEN
from procedures_app.models import TeamSettings


class RemoveLearnedRequests(ActionForm):
    least_role = "viewer"  # To see the list.
    title, template = "Learned requests", "learning/learned_requests"
    requests = forms.TypedMultipleChoiceField(
        coerce=int,
        error_messages={
            "required": "Tick the requests to confirm or remove.",
            "invalid_choice": "One of those has just been removed, so nothing was done. Tick the others again.",
        },
    )

    def prepare(self) -> None:
        self.rows = list(learned_requests(self.actor, self.row.pk))
        field: Any = self.fields["requests"]
        field.choices = [(row.pk, row.pk) for row in self.rows]

    def context(self) -> dict[str, Any]:
        return procedure_header(self.row, "learned_requests") | {
            "rows": [(row, url_of(row.run), SCOPE_LABELS[row.scope]) for row in self.rows],
            "is_on": TeamSettings.of(self.actor.team_id).learns_requests,
            "may_confirm": self.actor.reads_runs and not all(row.is_confirmed for row in self.rows),
            "most": MOST_PER_PROCEDURE,
            "most_a_token": MOST_PER_TOKEN,
            "most_a_sender": MOST_PER_SENDER,
        }

    def save(self, requests: list[int]) -> HttpResponse:
        count = len(set(requests))
        if "confirm" in self.data:
            confirm_learned_requests(self.actor, self.row.pk, requests)
            return self.done(f"Confirmed {count} learned request{pluralize(count)} for every token.", self.request.path)
        remove_learned_requests(self.actor, self.row.pk, requests)
        return self.done(f"Removed {count} learned request{pluralize(count)} for good.", self.request.path)
