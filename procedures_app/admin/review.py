"""A draft beside the runs that support it, and the decision on it."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from orgchart.actor import Actor
from orgchart.admin.pages import ask, done, form_of, url_of
from procedures_app import visibility
from procedures_app.admin import inbox
from procedures_app.admin.frame import frame
from procedures_app.admin.releasing import consequences
from procedures_app.admin.reviewed import asking_again_if_stale, revision_form
from procedures_app.extraction.evidence import evidence_of
from procedures_app.extraction.merge import merge_into
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Procedure, Run

_SUPPORTED_PARTS = ("steps", "pitfalls", "verification", "suggested_pitfalls")


def review(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    following = inbox.next_after(actor, procedure)

    def act(revision: int) -> HttpResponse:
        if "dismiss" in request.POST:
            inbox.dismiss(actor, {procedure.pk})
            return done(request, f"Dismissed {procedure}.", following)
        with asking_again_if_stale(form, procedure):
            live = publish(actor, procedure.pk, revision).canonical
        return done(request, f"Published {procedure} as {live}.", following)

    form, evidence = revision_form(request, procedure), _with_addresses(actor, evidence_of(procedure))
    context = consequences(procedure, procedure.draft) | frame(procedure, "review")
    context |= {"evidence": evidence, "steps": zip(procedure.draft.steps, evidence["steps"], strict=True)}
    if inbox.waiting(actor).filter(pk=procedure.pk).exists():
        context |= {"following": following, "crumbs": [("Inbox", reverse("admin:inbox"))]}
    title = "Review" if "following" in context else "Evidence"
    return ask(request, title, "Publish", act, form, template="procedure/review", **context)


def _with_addresses(actor: Actor, evidence: dict[str, Any]) -> dict[str, Any]:
    links = [link for part in _SUPPORTED_PARTS for item in evidence[part] for link in item["links"]]
    runs = visibility.curated_runs(actor).filter(run_id__in={link["run"] for link in links})
    pks = dict(runs.values_list("run_id", "pk"))
    for link in links:
        number = link["call"] + 1
        link["url"] = f"{url_of(Run(pk=pks[link['run']]))}?call={number}#call-{number}"
    return evidence


def merge(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    following = inbox.next_after(actor, procedure)

    def act(target: str) -> HttpResponse:
        return done(request, f"Merged {procedure} into {merge_into(actor, procedure.pk, int(target))}.", following)

    others = visibility.curated_procedures(actor).exclude(pk=procedure.pk).exclude(state__in=Procedure.PUT_AWAY)
    rows = others.filter(Q(agent=None) | Q(agent=procedure.agent)).values_list("pk", "name", "state", "agent__name")
    choices = [(pk, f"{name} ({state}, {agent or 'shared'})") for pk, name, state, agent in rows]
    field = forms.ChoiceField(label="It is the same job as", choices=[("", "Choose a procedure"), *choices])
    intro = "This draft is dismissed. Its runs, and later ones like them, become evidence for the one that you choose."
    context = frame(procedure) | {"intro": intro, "back": url_of(procedure, "review")}
    form = form_of(request, {"target": field})
    return ask(request, "Merge", "Merge", act, form, template="procedure/question", **context)
