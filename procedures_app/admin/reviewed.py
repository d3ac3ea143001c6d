"""Forms that act on the draft as it was when the person read it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.http import HttpRequest

from orgchart.admin.pages import form_of
from orgchart.errors import Conflict
from procedures_app.models import Procedure


def revision_form(request: HttpRequest, procedure: Procedure, **fields: forms.Field) -> forms.Form:
    revision = forms.IntegerField(widget=forms.HiddenInput)
    return form_of(request, {"revision": revision, **fields}, {"revision": procedure.revision})


@contextmanager
def asking_again_if_stale(form: forms.Form, procedure: Procedure) -> Iterator[None]:
    """The page that comes back shows the newer draft, so its form must name the newer revision."""
    try:
        yield
    except Conflict as conflict:
        if conflict.code != "stale_revision":
            raise
        form.data = {**{name: form.data.get(name) for name in form.fields}, "revision": procedure.revision}
        problem = (
            f"The draft was changed by {procedure.changed_by} meanwhile, so nothing was done. Read it again below."
        )
        raise Conflict(problem) from None
