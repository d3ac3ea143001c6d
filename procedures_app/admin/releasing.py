"""Publish, roll back and unpublish: the pages that change what agents get, and show how before they do."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from orgchart.actor import Actor
from orgchart.admin.pages import ask, done, number_in, url_of
from procedures_app import visibility
from procedures_app.admin.frame import frame
from procedures_app.admin.reading import document_of
from procedures_app.admin.reviewed import asking_again_if_stale, revision_form
from procedures_app.core.diffing import compare
from procedures_app.core.document import Document
from procedures_app.core.scopes import SCOPE_LABELS
from procedures_app.lifecycle.publish import NOTE_LENGTH, publish
from procedures_app.lifecycle.rollback import rollback
from procedures_app.lifecycle.unpublish import unpublish
from procedures_app.models import Procedure


def consequences(procedure: Procedure, document: Document) -> dict[str, Any]:
    """What a curator should know before `document` goes live, for `procedure/consequences.html`."""
    live = procedure.canonical.document if procedure.canonical else None
    return {
        "document": document,
        "changes": compare(live, document) if live else [],
        "audience": SCOPE_LABELS[document.scope],
        "audience_was": SCOPE_LABELS[live.scope] if live and live.scope != document.scope else "",
    }


def publish_page(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    def act(revision: int, note: str) -> HttpResponse:
        with asking_again_if_stale(form, procedure):
            live = publish(actor, procedure.pk, revision, note.replace("\r\n", "\n")).canonical
        if live == procedure.canonical:
            messages.info(request, "The draft is the same as the published version, so no new version was made.")
            return redirect(url_of(procedure))
        return done(request, f"Published {procedure} as {live}.", url_of(procedure))

    hint = "What changed and why, for the history."
    note = forms.CharField(required=False, max_length=NOTE_LENGTH, widget=forms.Textarea, help_text=hint)
    form = revision_form(request, procedure, note=note)
    context = consequences(procedure, procedure.draft) | frame(procedure)
    return ask(request, "Publish", "Publish", act, form, template="procedure/release", **context)


def rollback_page(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    number = number_in(request.GET, "version")

    def act() -> HttpResponse:
        rollback(actor, procedure.pk, number)
        return done(request, f"Agents now get version {number}.", url_of(procedure, "history"))

    context = consequences(procedure, document_of(procedure, number)) | frame(procedure)
    context["intro"] = "Later versions are marked as superseded, and you can return to them. The draft stays as it is."
    return ask(request, f"Roll back to version {number}", "Roll back", act, template="procedure/release", **context)


def unpublish_page(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    def act() -> HttpResponse:
        unpublish(actor, procedure.pk)
        return done(request, f"Unpublished {procedure}. Agents no longer get it.", url_of(procedure))

    number = procedure.canonical.number if procedure.canonical else 0
    earlier = visibility.versions_of(procedure).filter(number__lt=number).exclude(text="").first()
    context = {"earlier": earlier, "danger": True, **frame(procedure)}
    context["intro"] = "Agents will get nothing of this procedure: not the draft, and not an older version."
    return ask(request, "Unpublish", "Unpublish", act, template="procedure/question", **context)
