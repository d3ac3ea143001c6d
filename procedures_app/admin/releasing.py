"""Publish, roll back and unpublish: the pages that change what agents get, and show how before they do."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from orgchart.actor import Actor
from orgchart.admin.pages import ask, done, number_in, url_of
from orgchart.errors import Conflict
from procedures_app import visibility
from procedures_app.admin.findings import findings_of
from procedures_app.admin.frame import frame
from procedures_app.admin.reviewed import asking_again_if_stale, revision_form
from procedures_app.core.diffing import compare
from procedures_app.core.scopes import SCOPE_LABELS
from procedures_app.insights.routing import check_routing
from procedures_app.lifecycle.publish import NOTE_LENGTH, publish
from procedures_app.lifecycle.rollback import rollback
from procedures_app.lifecycle.unpublish import unpublish
from procedures_app.models import Procedure, ProcedureVersion
from procedures_app.visibility import document_of


def consequences(actor: Actor, procedure: Procedure, number: int | None = None) -> dict[str, Any]:
    """What a curator should know before a version, or else the draft, goes live."""
    document = document_of(procedure, number)
    findings = findings_of(actor.team_id, document)
    live = procedure.canonical.document if procedure.canonical else None
    return {
        "document": document,
        "changes": compare(live, document) if live else [],
        "audience": SCOPE_LABELS[document.scope],
        "audience_was": SCOPE_LABELS[live.scope] if live and live.scope != document.scope else "",
        "findings": findings,
        "is_blocked": number is None and any(each["blocks"] for each in findings),
        # The template calls it, so a form that goes through does not wait for it.
        "check_routing": partial(check_routing, actor, procedure.pk, number),
    }


def publishing_form(request: HttpRequest, procedure: Procedure, is_blocked: bool, **fields: forms.Field) -> forms.Form:
    if is_blocked:
        hint = "Needed only if the secret stays in. It goes in the audit log."
        fields["override_reason"] = forms.CharField(
            label="Reason to publish anyway", required=False, widget=forms.Textarea, help_text=hint
        )
    return revision_form(request, procedure, **fields)


def publish_as_reviewed(actor: Actor, procedure: Procedure, form: forms.Form) -> ProcedureVersion | None:
    """From a valid `publishing_form`. Gives the canonical version."""
    note, reason = (form.cleaned_data.get(name, "").replace("\r\n", "\n") for name in ("note", "override_reason"))
    try:
        with asking_again_if_stale(form, procedure):
            return publish(actor, procedure.pk, form.cleaned_data["revision"], note, override_reason=reason).canonical
    except Conflict as conflict:
        if conflict.code != "secret_found":
            raise
        raise Conflict("Not published: it seems to hold a secret. Take it out, or give a reason.") from None


def publish_page(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    def act(**_: Any) -> HttpResponse:
        live = publish_as_reviewed(actor, procedure, form)
        if live == procedure.canonical:
            messages.info(request, "The draft is the same as the published version, so no new version was made.")
            return redirect(url_of(procedure))
        return done(request, f"Published {procedure} as {live}.", url_of(procedure))

    hint = "What changed and why, for the history."
    note = forms.CharField(required=False, max_length=NOTE_LENGTH, widget=forms.Textarea, help_text=hint)
    context = consequences(actor, procedure) | frame(procedure)
    form = publishing_form(request, procedure, context["is_blocked"], note=note)
    return ask(request, "Publish", "Publish", act, form, template="procedure/release", **context)


def rollback_page(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    number = number_in(request.GET, "version")

    def act() -> HttpResponse:
        rollback(actor, procedure.pk, number)
        return done(request, f"Agents now get version {number}.", url_of(procedure, "history"))

    context = consequences(actor, procedure, number) | frame(procedure)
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
