"""Learned drafts that wait for a decision: guides, then the most useful, and last those with a verdict against them."""

import json
from collections.abc import Iterable
from typing import Any, cast
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.urls import reverse

from orgchart.actor import Actor
from orgchart.admin.action_form import ActionForm, ButtonForm
from orgchart.admin.current_team import current_team
from orgchart.admin.pages import number_in, show, url_of
from orgchart.admin.site import site
from orgchart.errors import Invalid, NotFound
from orgchart.models import Team
from procedures_app import visibility
from procedures_app.admin.projects.choices import NO_PROJECT, project_options
from procedures_app.library.change import lock_team
from procedures_app.lifecycle.dismiss import dismiss, undo_dismissal
from procedures_app.models import Procedure

_DRAFTS_A_PAGE = 100
_FILTER = "inbox_project"  # The session's key for the project to which the inbox was last narrowed.


def waiting(actor: Actor) -> QuerySet[Any]:
    drafts = visibility.with_evidence_runs(visibility.learned_drafts(actor)).select_related("agent", "project")
    drafts = drafts.annotate(is_guide=Q(kind=Procedure.Kind.GUIDE), has_verdict=Q(verdict__isnull=False))
    return cast(
        "QuerySet[Any]",
        drafts.order_by("has_verdict", "-is_guide", "-usefulness", "adds_nothing", "-evidence_runs", "name", "pk"),
    )


def next_after(request: HttpRequest, actor: Actor, procedure: Procedure) -> str:
    """Return the URL to open after this draft. Call it before a decision takes the draft out of the inbox."""
    return str(place_of(request, actor, procedure)["following"])


def place_of(request: HttpRequest, actor: Actor, procedure: Procedure) -> dict[str, Any]:
    """Return a draft's position in the inbox, and the URLs of the drafts before and after it."""
    drafts, back = waiting(actor), reverse("admin:inbox")
    project = procedure.project.name if procedure.project else NO_PROJECT
    narrowed_to = ""
    if request.session.get(_FILTER) == project:
        narrowed_to = project if procedure.project else "no project"
        drafts, back = drafts.filter(project=procedure.project_id), f"{back}?{urlencode({'project': project})}"
    queue = list(drafts.values_list("pk", flat=True))
    at = queue.index(procedure.pk) if procedure.pk in queue else -1

    def address(place: int) -> str:
        return url_of(Procedure(pk=queue[place]), "review") if 0 <= place < len(queue) else back

    position = {"place": at + 1, "places": len(queue), "narrowed_to": narrowed_to}
    return position | {"preceding": address(at - 1), "following": address(at + 1)}


def _edits_of(drafts: Iterable[Procedure]) -> dict[str, Any]:
    return {str(draft.pk): draft.curated_revision for draft in drafts}


def _chosen_in(values: QueryDict) -> set[int]:
    chosen = {number_in({"drafts": text}, "drafts") for text in values.getlist("drafts")}
    if len(chosen) > _DRAFTS_A_PAGE:
        raise Invalid(f"Choose at most {_DRAFTS_A_PAGE} drafts at a time.")
    return chosen


def with_undo(request: HttpRequest, message: str, dismissed: set[int]) -> str:
    """Return the message about a dismissal as HTML, with the button that undoes it."""
    query = urlencode({"drafts": sorted(dismissed)}, doseq=True)
    context = {"message": message, "query": query, "team": current_team(request)}
    return render_to_string("admin/learning/dismissed.html", context, request)


class UndoDismissal(ActionForm):
    title, submit = "Undo a dismissal", "Undo"
    intro = "The drafts that you dismissed go back to the inbox."

    def context(self) -> dict[str, Any]:
        return {"back": reverse("admin:inbox")}

    def save(self) -> HttpResponse:
        first, *others = undo_dismissal(self.actor, _chosen_in(self.request.GET))
        if others:
            return self.done(f"Restored {len(others) + 1} drafts.", reverse("admin:inbox"))
        return self.done(f"Restored {first}.", url_of(first, "review"))


site.page("inbox/undo/", "undo_dismissal")(UndoDismissal.page)


class DismissDrafts(ButtonForm):
    def prepare(self) -> None:
        self.chosen = _chosen_in(self.request.POST)

    def current(self) -> dict[str, Any]:
        return _edits_of(visibility.learned_drafts(self.actor).filter(pk__in=self.chosen))

    def lock(self) -> None:
        lock_team(self.actor.team_id)

    def stale_problem(self, differences: dict[str, str]) -> str:
        return "Someone has edited a draft that you ticked, so nothing was dismissed. Open the inbox again."

    def save(self) -> HttpResponse:
        chosen = self.chosen
        dismiss(self.actor, chosen)
        message = with_undo(self.request, f"Dismissed {len(chosen)} draft{pluralize(len(chosen))}.", chosen)
        return self.done(
            message if chosen else "No draft was ticked, so none was dismissed.", self.request.get_full_path()
        )


@site.page("inbox/", "inbox")
def inbox(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        return DismissDrafts.page(request, actor)
    drafts, projects = waiting(actor), project_options(actor)
    if project := request.GET.get("project"):
        if project not in projects:
            raise NotFound("This team has no such project.")
        drafts = drafts.filter(projects[project][1])
    if request.session.get(_FILTER) != project:
        request.session[_FILTER] = project
    page = Paginator(drafts, _DRAFTS_A_PAGE).get_page(request.GET.get("page"))
    unopposed = [draft for draft in page if not draft.verdict]
    context = {
        "guides": [draft for draft in unopposed if draft.is_guide],
        "ready": [draft for draft in unopposed if not draft.is_guide and draft.usefulness],
        "others": [draft for draft in unopposed if not draft.is_guide and not draft.usefulness],
        "with_verdicts": [draft for draft in page if draft.verdict],
        "outlines": drafts.filter(is_outline=True, usefulness__gt=0).exclude(brief__runs_when_written__gt=0).count(),
        "write_command": f"proclib learn --team {Team.objects.get(pk=actor.team_id).slug} --writer claude-code",
        "projects": [(value, words) for value, (words, _) in projects.items()],
    }
    return show(request, "inbox", "Inbox", page=page, seen=json.dumps(_edits_of(page)), **context)
