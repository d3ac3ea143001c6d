"""The base of every model's admin: a list of the current team's rows, and pages that call operations."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

from django.contrib.admin import ShowFacets
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import path
from unfold.admin import ModelAdmin

from orgchart.actor import Actor, curator, teams_of
from orgchart.admin.current_team import InOtherTeam, actor_of, current_team, user_of
from orgchart.admin.pages import url_of
from orgchart.admin.site import View, least_role_of, site
from orgchart.errors import Forbidden, NotFound


class TeamAdmin(ModelAdmin):
    """An admin limited to the current team. Django's add, change, delete and history views are never routed.

    They write rows directly, and know nothing of teams.
    """

    title = ""
    intro = ""
    empty = "Nothing here yet."
    # Views by name. A list's page is called with the request and the actor; a row's page with the row too.
    list_pages: Mapping[str, View] = {}
    row_pages: Mapping[str, View] = {}
    # Buttons above the list: the name of one of `list_pages`, and its label. The last is the main button.
    buttons: Mapping[str, str] = {}

    least_role = "viewer"  # The role needed to see links to the list. It only hides links: `rows` enforces access.
    role_for_actions = "viewer"  # Lower roles are not shown the column `action`.

    actions = None
    list_display_links = None
    list_per_page = 50
    show_facets = ShowFacets.NEVER
    change_list_template = "admin/team_list.html"

    def rows(self, actor: Actor) -> QuerySet[Any]:
        return cast("QuerySet[Any]", self.model.objects.filter(team_id=actor.team_id))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return self.rows(actor_of(request))

    def get_list_display(self, request: HttpRequest) -> list[str]:
        may_act = actor_of(request).has_role(self.role_for_actions)
        return [column for column in self.list_display if may_act or column != "action"]

    def get_urls(self) -> list[Any]:
        routes = {"changelist": ("", self._list)}
        routes |= {name: (f"{name}/", view) for name, view in self.list_pages.items()}
        for name, view in self.row_pages.items():
            routes[name] = ("<int:pk>/" if name == "detail" else f"<int:pk>/{name}/", self._with_row(view))
        prefix = f"{self.opts.app_label}_{self.opts.model_name}"
        return [path(route, site.team_view(view), name=f"{prefix}_{name}") for name, (route, view) in routes.items()]

    def _list(self, request: HttpRequest, actor: Actor) -> HttpResponse:
        for_team = f"?for_team={current_team(request).slug}"  # type: ignore[union-attr]
        buttons = [(url_of(self.model, page) + for_team, words) for page, words in self.buttons.items()]
        return cast(HttpResponse, self.changelist_view(request, {"title": self.title, "buttons": buttons}))

    def _with_row(self, view: View) -> View:
        def within_the_team(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
            try:
                row = self._row(actor, pk)
            except (Forbidden, NotFound):
                self._offer_other_team(request, pk)
                raise
            return view(request, actor, row)

        vars(within_the_team)["least_role"] = least_role_of(view)
        return within_the_team

    def _row(self, actor: Actor, pk: int) -> Any:
        row = self.rows(actor).filter(pk=pk).first()
        if row is None:
            raise NotFound(f"This team has no such {self.opts.verbose_name}.")
        return row

    def _offer_other_team(self, request: HttpRequest, pk: int) -> None:
        """Raise `InOtherTeam` if this user would get the row after a switch. Anyone else learns nothing of it."""
        user = user_of(request)
        if other := teams_of(user).filter(pk__in=self.model.objects.filter(pk=pk).values("team")).first():
            with suppress(Forbidden, NotFound):
                self._row(curator(user, other), pk)
                where = f"in your team {other}, and you are now in {current_team(request)}"
                raise InOtherTeam(f"That {self.opts.verbose_name} is {where}.", other, NotFound.status)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # By default any column can be filtered on from the address bar, a token's digest too.
        return lookup in {each.parameter_name for each in self.list_filter}

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # Having a current team is the permission, and `team_view` has checked it.

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
