"""The buttons on a run's page."""

from django import forms
from django.http import HttpResponse

from orgchart.admin.action_form import ButtonForm
from orgchart.admin.pages import url_of
from procedures_app.learning.workflows.from_a_run import make_procedure_from
from procedures_app.learning.workflows.labelling import label_episode
from procedures_app.models import Run
from procedures_app.runs.outcome import label_run, retry_run


class Label(ButtonForm):
    success = forms.ChoiceField(choices={"yes": "yes", "no": "no"})
    first_call = forms.IntegerField(required=False, min_value=0, max_value=10**9)

    def save(self, success: str, first_call: int | None) -> HttpResponse:
        if first_call is None:
            label_run(self.actor, self.row.run_id, success == "yes")
        else:
            label_episode(self.actor, self.row.run_id, first_call, success == "yes")
        return self.done("Saved the outcome. The worker will look at the run again.", url_of(self.row))


class Retry(ButtonForm):
    def save(self) -> HttpResponse:
        is_pending = retry_run(self.actor, self.row.run_id).status == Run.Status.PENDING
        return self.done(
            "The worker will look at it again." if is_pending else "It needs an outcome.", url_of(self.row)
        )


class MakeProcedure(ButtonForm):
    first_call = forms.IntegerField(required=False, min_value=0, max_value=10**9)

    def save(self, first_call: int | None) -> HttpResponse:
        procedure = make_procedure_from(self.actor, self.row.run_id, first_call)
        return self.done("This procedure was made from one run. Check each step before you publish.", url_of(procedure))
