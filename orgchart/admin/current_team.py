"""The team that a user is working in. The session only remembers the choice: access is checked on each request."""

from typing import cast
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import Resolver404, resolve

from orgchart.actor import Actor, curator, teams_of
from orgchart.errors import Forbidden, NotFound, Refusal
from orgchart.models import Team

_KEY = "team"


class InOtherTeam(Refusal):
    """What was asked for is in another of this user's teams. Its page offers the switch."""

    code = "other_team"

    def __init__(self, message: str, other_team: Team, status: int = 409) -> None:
        super().__init__(message)
        self.other_team, self.status = other_team, status


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def current_team(request: HttpRequest) -> Team | None:
    if not hasattr(request, "_team"):
        teams = teams_of(user_of(request)).order_by("pk")
        chosen = teams.filter(slug=request.session.get(_KEY, "")).first()
        team = chosen or teams.filter(memberships__user=user_of(request)).first() or teams.first()
        if team and not chosen:  # Or joining another team could move the user into it.
            request.session[_KEY] = team.slug
        vars(request)["_team"] = team
    return cast(Team | None, vars(request)["_team"])


def switch_team(request: HttpRequest, slug: str) -> None:
    if not teams_of(user_of(request)).filter(slug=slug).exists():
        raise NotFound("You curate no such team.")
    request.session[_KEY] = slug


def actor_of(request: HttpRequest) -> Actor:
    team = current_team(request)
    if team is None:
        raise Forbidden("You do not curate any team.")
    if not hasattr(request, "_actor"):
        vars(request)["_actor"] = curator(user_of(request), team)
    return cast(Actor, vars(request)["_actor"])


def may_open(request: HttpRequest, url: str) -> bool:
    """Whether a link to that page of the admin is worth showing to this curator."""
    try:
        least_role = getattr(resolve(urlsplit(url).path).func, "least_role", "viewer")
    except Resolver404:
        return True
    return least_role == "viewer" or (current_team(request) is not None and actor_of(request).has_role(least_role))
