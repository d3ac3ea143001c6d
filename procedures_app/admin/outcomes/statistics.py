"""Whether a procedure works, and the worker's suggestions for it."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from orgchart.actor import Actor
from orgchart.admin.action_form import ButtonForm
from orgchart.admin.pages import show, url_of
from orgchart.admin.site import site
from procedures_app import visibility
from procedures_app.admin.library.reading import chosen_version
from procedures_app.admin.procedure_header import procedure_header
from procedures_app.admin.runs.run_links import add_addresses
from procedures_app.core.outcomes.rates import ENOUGH_RUNS
from procedures_app.core.outcomes.suggestion_kinds import CANARY_KINDS, KINDS
from procedures_app.library.approval_rule import needs_approval
from procedures_app.models import Procedure, TeamSettings, VersionTotals
from procedures_app.outcomes.statistics import stats_of
from procedures_app.outcomes.suggestions.deciding import (
    apply_suggestion,
    dismiss_suggestion,
    open_suggestions,
    role_to_decide,
    try_as_canary,
)

_SUGGESTIONS_A_PAGE = 50


def outcomes(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    stats = stats_of(actor, procedure.pk)
    add_addresses(actor, [link for each in stats.suggestions for link in each.evidence.get("links", [])])
    versions = {each.number: each for each in reversed(stats.versions)}
    if (number := chosen_version(request)) is not None:
        number = visibility.version_of(procedure, number).number
    else:
        number = procedure.canonical.number if procedure.canonical else max(versions, default=0)
    rows = [*versions.items(), (VersionTotals.NOTHING_LOADED, stats.without_procedure)]
    context = {
        "stats": stats,
        "lines": sorted((each for each in stats.effect if each.verdict != "unseen"), key=lambda each: -each.stopped),
        "unseen": [each for each in stats.effect if each.verdict == "unseen"],
        "is_learning": TeamSettings.of(actor.team_id).extraction_enabled,
        "has_outcomes": any(each.runs for _, each in rows),
        "versions": versions.values(),
        "chosen": versions.get(number),
        "self_reported": [(key, each.self_reported) for key, each in rows if each.self_reported.runs],
        "enough_runs": ENOUGH_RUNS,
        "decidable_kinds": _decidable_kinds(actor),
        "canary_kinds": _canary_kinds(actor, procedure),
    }
    return show(request, "outcomes/outcomes", "Outcomes", **context, **procedure_header(procedure, "outcomes"))


@site.page("suggestions/", "suggestions")
def suggestions(request: HttpRequest, actor: Actor) -> HttpResponse:
    waiting = open_suggestions(actor).select_related("procedure__canonical", "proposal")
    waiting = waiting.order_by("procedure__name", "rank", "pk")
    page = Paginator(waiting.defer("procedure__canonical__text"), _SUGGESTIONS_A_PAGE).get_page(request.GET.get("page"))
    add_addresses(actor, [link for each in page for link in each.evidence.get("links", [])])
    rows = [(each, KINDS[each.kind].action, _canary_kinds(actor, each.procedure)) for each in page]
    return show(request, "suggestions", "Suggestions", page=page, rows=rows, decidable_kinds=_decidable_kinds(actor))


def _canary_kinds(actor: Actor, procedure: Procedure) -> set[str]:
    """Return the kinds of suggestion that the actor can try as a canary with one click."""
    is_free = procedure.canonical and not procedure.has_unpublished_changes and not procedure.running_trial()
    may_start = is_free and actor.has_role("publisher") and not needs_approval(actor.team_id)
    return set(CANARY_KINDS) if may_start else set()


def _decidable_kinds(actor: Actor) -> set[str]:
    return {kind for kind in KINDS if actor.has_role(role_to_decide(kind))}


class Decide(ButtonForm):
    suggestion = forms.IntegerField(min_value=0, max_value=10**18)

    def save(self, suggestion: int) -> HttpResponse:
        procedure = self.row
        back = reverse("admin:suggestions") if "from_list" in self.data else url_of(procedure, "outcomes")
        if "from_edits" in self.data:
            others = open_suggestions(self.actor).filter(procedure=procedure, kind="proposal").exclude(pk=suggestion)
            back = url_of(procedure, "proposal" if others.exists() else "review")
        if "canary" in self.data:
            trial = try_as_canary(self.actor, procedure.pk, suggestion)
            return self.done(f"Half of the runs now get {trial.candidate}.", url_of(procedure, "trials"))
        if "apply" not in self.data:
            dismiss_suggestion(self.actor, procedure.pk, suggestion)
            return self.done("Dismissed the suggestion. It will not come back.", back)
        live = apply_suggestion(self.actor, procedure.pk, suggestion).canonical
        if live is None and procedure.canonical:
            return self.done(f"Unpublished {procedure}. Agents no longer get it.", back)
        if live != procedure.canonical:
            return self.done(f"Agents now get {live} of {procedure}.", back)
        return self.done(f"Changed the draft of {procedure}. Agents get the change once you publish it.", back)
