"""The admin site. It routes only the pages that are written for it, each behind the same check."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import PasswordChangeView, redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import include, path, reverse
from django.utils.cache import add_never_cache_headers
from django.utils.html import format_html
from unfold.sites import UnfoldAdminSite

from orgchart.actor import teams_of
from orgchart.admin.current_team import InOtherTeam, actor_of, current_team, user_of
from orgchart.admin.logins.login import LoginForm, PasswordForm
from orgchart.admin.plain_refusal import page_before, title_of
from orgchart.admin.repeated_forms import once
from orgchart.admin.typed_text import typed_text
from orgchart.curators import must_change_password
from orgchart.errors import Conflict, Forbidden, Invalid, Refusal, WrongMethod
from orgchart.team_roles import TEAM_ROLES
from orgchart.text import UNSTORABLE, UNSTORABLE_PROBLEM

View = Callable[..., HttpResponse]
# The rest of the stock site (search, autocomplete, recent actions, view on site) knows nothing of teams.
_STOCK_PAGES = {"login", "logout", "password_change", "password_change_done", "jsi18n"}


class TeamSite(UnfoldAdminSite):
    login_form = LoginForm

    def __init__(self) -> None:
        super().__init__()
        self._pages: list[Any] = []

    def page(self, route: str, name: str, *, needs_team: bool = True) -> Callable[[View], View]:
        """Register a page that belongs to no model. It is called with the request and, given a team, the actor."""

        def register(view: View) -> View:
            self._pages.append(path(route, self.team_view(view) if needs_team else self._guarded(view), name=name))
            return view

        return register

    def team_view(self, view: View) -> View:
        def with_actor(request: HttpRequest, **arguments: Any) -> HttpResponse:
            team = current_team(request)
            if team is None:
                return redirect("admin:teams")
            if (slug := request.POST.get("for_team") or request.GET.get("for_team") or team.slug) != team.slug:
                if other := teams_of(user_of(request)).filter(slug=slug).first():
                    raise InOtherTeam(f"That page was for another team, {other}, and you are now in {team}.", other)
                raise Conflict(f"That page was for another team, and you are now in {team}.", code="other_team")
            return view(request, actor_of(request), **arguments)

        guarded = self._guarded(with_actor)
        vars(guarded)["least_role"] = least_role_of(view)
        return guarded

    def _guarded(self, view: View) -> View:
        def explaining_refusals(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if settings.PROCLIB_PASSWORDS and must_change_password(user_of(request)):
                messages.warning(request, "Someone else has seen your password. Choose a new one to go on.")
                return redirect("admin:password_change")
            try:
                if any(UNSTORABLE.search(text) for _, texts in request.GET.lists() for text in texts):
                    raise Invalid(UNSTORABLE_PROBLEM)
                if (form_id := request.POST.get("form_id")) and not is_for_a_panel(request):
                    return once(request, form_id, partial(view, request, **arguments))
                return view(request, **arguments)
            except Refusal as refusal:
                return self.refuse(request, refusal)

        return self.admin_view(explaining_refusals)

    def admin_view(self, view: View, cacheable: bool = False) -> View:
        guarded = super().admin_view(view, cacheable)

        @wraps(guarded)
        def without_losing_a_form(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if request.method == "POST" and not self.has_permission(request):
                return self.logged_out(request)
            response = guarded(request, **arguments)
            return self._wrong_method(request, response["Allow"]) if response.status_code == 405 else response

        return without_losing_a_form

    def _wrong_method(self, request: HttpRequest, allowed: str) -> HttpResponse:
        problem = "This page takes no form." if "GET" in allowed else "This address is for a button, and has no page."
        response = self.refuse(request, WrongMethod(problem))
        response["Allow"] = allowed
        return response

    def refuse(self, request: HttpRequest, refusal: Refusal) -> HttpResponse:
        if is_for_a_panel(request):
            return _note_in_panel(refusal.message)
        typed, here, back = typed_text(request), request.get_full_path(), page_before(request.META)
        context = self.each_context(request) | {
            "title": "In another team" if isinstance(refusal, InOtherTeam) else title_of(refusal),
            "refusal": refusal,
            "typed": typed,
            "again": here if typed and refusal.status == 403 else "",
            "back": back,
            "after_switching": back if request.method == "POST" else here,  # A button's address has no page.
        }
        return _never_cached(render(request, "admin/refusal.html", context, status=refusal.status))

    def logged_out(self, request: HttpRequest) -> HttpResponse:
        """Answer a form that was sent without a login, and give back what was typed."""
        if is_for_a_panel(request):
            return _note_in_panel("Your login has ended. Log in again in another tab. Your text stays here.")
        typed = typed_text(request)
        if request.path in (reverse("admin:login"), reverse("admin:logout")):
            return redirect("admin:login")
        login = redirect_to_login(request.get_full_path() if typed else reverse("admin:index"), reverse("admin:login"))
        context = {**self.each_context(request), "typed": typed, "login": login.url}
        return _never_cached(render(request, "admin/logged_out_form.html", context, status=403))

    def password_change(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        if not (settings.PROCLIB_PASSWORDS and user_of(request).has_usable_password()):
            return self.refuse(request, Forbidden("You log in by single sign-on, so you have no password here."))
        done, context = reverse("admin:password_change_done"), self.each_context(request)
        view: Any = PasswordChangeView.as_view(form_class=PasswordForm, success_url=done, extra_context=context)
        # Unfold's form has no `form_id`, but the CSRF token is also new each time that the form is shown.
        form_id = request.POST.get("csrfmiddlewaretoken")
        return once(request, form_id, partial(view, request)) if form_id else view(request)

    def get_urls(self) -> list[Any]:
        stock = [url for url in super().get_urls() if getattr(url, "name", None) in _STOCK_PAGES]
        models = [
            path(f"{model._meta.app_label}/{model._meta.model_name}/", include(model_admin.urls))
            for model, model_admin in self._registry.items()
        ]
        return [*self._pages, *stock, *models]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []  # The menu is in the settings.

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        if self.has_permission(request):
            team, teams = current_team(request), list(teams_of(user_of(request)))
            context.update(team=team, site_subheader=team, site_dropdown=teams if len(teams) > 1 else [])
            if team:
                actor = actor_of(request)
                context.update(
                    team_role=actor.team_role, is_at_least={role: actor.has_role(role) for role in TEAM_ROLES}
                )
        context.update(passwords=settings.PROCLIB_PASSWORDS, single_sign_on=settings.PROCLIB_OIDC_ISSUER)
        return cast(dict[str, Any], context)


def least_role_of(view: View) -> str:
    """Return the `least_role` that a view or its form class declares. Without one, any curator may open the page."""
    return getattr(getattr(view, "__self__", view), "least_role", "viewer")


def is_for_a_panel(request: HttpRequest) -> bool:
    """Whether htmx will put the answer inside a page."""
    return "HX-Request" in request.headers


def _note_in_panel(message: str) -> HttpResponse:
    """Return a warning for an htmx panel. Its status is 200, or htmx would leave the panel as it was."""
    return HttpResponse(format_html('<p class="pl-note pl-warn" role="alert">{}</p>', message))


def _never_cached(response: HttpResponse) -> HttpResponse:
    add_never_cache_headers(response)
    return response


site = TeamSite()
