"""The bases of the forms about one procedure."""

from typing import Any

from django import forms
from django.http import HttpResponse

from orgchart.admin.action_form import ActionForm
from orgchart.errors import Conflict, Refusal
from procedures_app import visibility
from procedures_app.admin.procedure_header import procedure_header
from procedures_app.library.change import lock_team
from procedures_app.models import Procedure


class ProcedureForm(ActionForm):
    template = "procedure/question"
    ends_trials = False
    row: Procedure

    def context(self) -> dict[str, Any]:
        return procedure_header(self.row)

    def lock(self) -> None:
        lock_team(self.actor.team_id)
        self.read_row_again()

    def read_row_again(self) -> None:
        super().read_row_again()
        self.row = visibility.readable(self.actor, self.row)

    def who_changed(self, keys: set[str]) -> str:
        """Name someone only for a change that the procedure records, which a trial's or a request's is not."""
        if keys & {"live", "state"}:
            return self.row.changed_by
        return self.row.last_writer() if keys & {"edited", "files"} else super().who_changed(keys)

    def live_version(self) -> dict[str, Any]:
        """Return the state of what agents get, for the `current` of a page that shows it."""
        trial = self.row.running_trial()
        return {"live": self.row.canonical_id, "state": self.row.state, "trial": trial and trial.pk}


class DraftForm(ProcedureForm):
    """A form that acts on the revision of the draft that the person read. The operation checks that revision."""

    revision = forms.IntegerField(widget=forms.HiddenInput)

    def prepare(self) -> None:
        self.initial["revision"] = self.row.revision

    def refused(self, refusal: Refusal) -> HttpResponse:
        if refusal.code == "stale_revision":
            self.read_row_again()
            problem = f"The draft was changed by {self.row.last_writer()} meanwhile, so nothing was done."
            refusal = Conflict(f"{problem} Read it again below.", code="stale")
        if refusal.code == "stale":
            self.show_as_sent("revision", self.row.revision)
        return super().refused(refusal)
