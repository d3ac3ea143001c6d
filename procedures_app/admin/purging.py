"""Removing a version's text for good."""

from django import forms
from django.http import HttpRequest, HttpResponse

from orgchart.actor import Actor
from orgchart.admin.pages import ask, done, form_of, number_in, url_of
from procedures_app.admin.frame import frame
from procedures_app.lifecycle.publish import NOTE_LENGTH
from procedures_app.lifecycle.purge import purge, purgeable
from procedures_app.models import Procedure


def purge_page(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    number = number_in(request.GET, "version")
    purgeable(actor, procedure, number)

    def act(reason: str, secret: str) -> HttpResponse:
        purged = purge(actor, procedure.pk, number, reason, secret=secret)
        return done(request, purged.summary, url_of(procedure, "history"))

    fields = {
        "reason": forms.CharField(max_length=NOTE_LENGTH, help_text="For the audit log. Leave the secret out."),
        "secret": forms.CharField(
            required=False,
            widget=forms.TextInput({"autocomplete": "off"}),
            help_text="The exact text, if it is not a key or token of a well-known kind.",
        ),
    }
    return ask(
        request,
        f"Purge version {number}",
        "Purge for good",
        act,
        form_of(request, fields),
        template="procedure/question",
        intro="This removes the version's text, and its copies in drafts, history and runs. It cannot be undone. "
        "Backups and exports keep theirs, so revoke the secret too.",
        danger=True,
        **frame(procedure) | {"back": url_of(procedure, "history")},
    )
