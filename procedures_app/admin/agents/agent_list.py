"""Agents and their profiles. They are here, not in `orgchart`, because a profile lists procedures."""

from typing import Any, cast

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import truncatechars
from unfold.widgets import UnfoldAdminRadioSelectWidget

from orgchart.actor import Actor
from orgchart.admin.action_form import ActionForm
from orgchart.admin.base import TeamAdmin
from orgchart.admin.offers import hide_below_role
from orgchart.admin.pages import badge, link, show, url_of
from orgchart.admin.site import site
from orgchart.agents import create_agent, update_agent
from orgchart.models import Agent
from procedures_app import visibility
from procedures_app.admin.procedure_header import scope_words, state_badge
from procedures_app.library.approval_rule import needs_approval
from procedures_app.library.change import role_to_change
from procedures_app.models import Procedure
from procedures_app.transfer.agent_templates import TEMPLATES, create_agent_from_template, what_was_made

_SHARED_A_PAGE = 50


def _description_field() -> forms.Field:
    return forms.CharField(required=False, widget=forms.Textarea, help_text="For curators. Agents never see it.")


def _frame(agent: Agent, tab: str) -> dict[str, Any]:
    tabs = {"detail": "Procedures", "change": "Profile"}
    return {
        "agent": agent,
        "tabs": [(words, url_of(agent, page), page == tab) for page, words in tabs.items()],
        "crumbs": [("Agents", url_of(Agent)), (agent.name, url_of(agent))],
    }


class AddAgent(ActionForm):
    title, submit = "New agent", "Make agent"
    name = forms.CharField(help_text="Letters, digits and hyphens, such as support-bot. It cannot be changed.")
    description = _description_field()

    def prepare(self) -> None:
        starts = {"": "No procedures"} | {key: f"{key.capitalize()}. {words}" for key, words in TEMPLATES.items()}
        self.fields["template"] = forms.ChoiceField(
            label="Start with", choices=starts, required=False, widget=UnfoldAdminRadioSelectWidget
        )
        self.fields["publish"] = forms.BooleanField(
            label="Publish the template's procedures", required=False, help_text="Otherwise they arrive as drafts."
        )
        if needs_approval(self.actor.team_id):
            self.fields["publish"].label = "Ask for approval of the template's procedures"
        hide_below_role("publisher", self, "publish")

    def context(self) -> dict[str, Any]:
        return {"back": url_of(Agent)}

    def save(self, name: str, description: str, template: str, publish: bool) -> HttpResponse:
        if not template:
            agent = create_agent(self.actor, name, description)
            return self.done(f"Made the agent {agent}.", url_of(agent))
        agent, report = create_agent_from_template(self.actor, name, template, description=description, publish=publish)
        made = f"{len(report.results)} {what_was_made(report)}"
        return self.done(f"Made the agent {agent}, with {made}.", url_of(agent))


def procedures(request: HttpRequest, actor: Actor, agent: Agent) -> HttpResponse:
    listed = (
        visibility.curated_procedures(actor)
        .exclude(state__in=Procedure.PUT_AWAY)
        .select_related("canonical", "project")
    )
    own, shared = listed.filter(agent=agent), listed.filter(agent=None).exclude(canonical=None)
    page = Paginator(shared, _SHARED_A_PAGE).get_page(request.GET.get("page"))
    groups = {
        name: [(each, state_badge(each), scope_words(each), role_to_change(each)) for each in group]
        for name, group in [("own", list(own)), ("shared", list(page))]
    }
    places = {(each.name, each.project_id) for each in own if each.canonical}
    hiding = {each.pk for each in page if (each.name, each.project_id) in places}
    context = {"hiding": hiding, "page": page, **groups, **_frame(agent, "detail")}
    return show(request, "agent/procedures", "Procedures", **context)


class EditAgent(ActionForm):
    title, submit, template = "Profile", "Save", "agent/profile"
    description = _description_field()
    is_active = forms.BooleanField(
        label="Active", required=False, help_text="A deactivated agent's requests are refused. Its procedures stay."
    )

    def prepare(self) -> None:
        hide_below_role("publisher", self, "is_active")

    def current(self) -> dict[str, Any]:
        return {"description": self.row.description, "is_active": self.row.is_active}

    def context(self) -> dict[str, Any]:
        return _frame(self.row, "change")

    def save(self, description: str, is_active: bool) -> HttpResponse:
        update_agent(self.actor, self.row.name, description=description, is_active=is_active)
        return self.done(f"Saved {self.row}.", url_of(self.row))


@admin.register(Agent, site=site)
class AgentAdmin(TeamAdmin):
    title = "Agents"
    intro = "Each agent gets the shared procedures and its own."
    empty = "No agents yet. You need one only to give an agent procedures of its own."
    list_pages = {"add": AddAgent.page}
    row_pages = {"detail": procedures, "change": EditAgent.page}
    buttons = {"add": "New agent"}
    list_display = ["agent", "about", "status", "own_published_procedures"]
    search_fields = ["name", "description"]
    ordering = ["name"]

    def rows(self, actor: Actor) -> QuerySet[Agent]:
        return cast(
            "QuerySet[Agent]",
            super().rows(actor).annotate(own=Count("procedures", filter=Q(procedures__state="published"))),
        )

    @admin.display(ordering="name")
    def agent(self, agent: Agent) -> str:
        return link(url_of(agent), agent)

    def about(self, agent: Agent) -> str:
        return truncatechars(agent.description, 120)

    def status(self, agent: Agent) -> str:
        return badge("Active", "success") if agent.is_active else badge("Deactivated")

    def own_published_procedures(self, agent: Agent) -> int:
        return int(vars(agent)["own"])
