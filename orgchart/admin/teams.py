"""Choosing a team, and making one."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from orgchart.actor import teams_of
from orgchart.admin.current_team import switch_team, user_of
from orgchart.admin.pages import ask, done, form_of, show
from orgchart.admin.site import site
from orgchart.errors import Forbidden
from orgchart.teams import create_team
from orgchart.text import check_text


@site.page("teams/", "teams", needs_team=False)
def teams(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        switch_team(request, check_text("team", request.POST.get("team", "")))
        return redirect("admin:index")
    return show(request, "people/teams", "Teams", teams=teams_of(user_of(request)))


@site.page("teams/add/", "teams_add", needs_team=False)
def add(request: HttpRequest) -> HttpResponse:
    if not user_of(request).is_superuser:
        raise Forbidden("Only a superuser can make a team.")

    def act(name: str, slug: str) -> HttpResponse:
        team = create_team(slug, name)
        switch_team(request, team.slug)
        return done(request, f"Made the team {team}.", reverse("admin:index"))

    fields = {
        "name": forms.CharField(),
        "slug": forms.CharField(label="Short name", help_text="For commands, such as support. It cannot be changed."),
    }
    return ask(request, "New team", "Make team", act, form_of(request, fields), back=reverse("admin:teams"))
