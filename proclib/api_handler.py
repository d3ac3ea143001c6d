"""Django's handler for requests that carry a token, without the work that only browsers need.

Sessions, CSRF and static files are left out, and the headers that middleware adds to every answer are worked out once.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIRequest
from django.db import connections
from django.http import HttpRequest, HttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.security import SecurityMiddleware
from django.urls import ResolverMatch, get_resolver
from django.utils.log import log_response

from proclib.stalls import EndStalledRequests

_STALLS = "proclib.stalls.EndStalledRequests"
_KNOWN_MIDDLEWARE = (
    *(f"django.middleware.{name}." for name in ("security", "common", "csrf", "clickjacking")),
    *(f"django.contrib.{name}." for name in ("sessions", "messages")),
    *("django.contrib.auth.middleware.AuthenticationMiddleware", "whitenoise.", "axes.", "allauth.", _STALLS),
)
_API_PATHS = ("/api/v1/", "/mcp", "/graphql", "/v1/traces", "/v1/logs")
_LONGEST_REMEMBERED_PATH = 200


def with_api_handler(django: WSGIApplication) -> WSGIApplication:
    """If an operator has added middleware, every request goes through all of it."""
    if settings.FORCE_SCRIPT_NAME or not all(name.startswith(_KNOWN_MIDDLEWARE) for name in settings.MIDDLEWARE):
        return django
    get_response: Callable[[HttpRequest], Any] = convert_exception_to_response(_call_view)
    if _STALLS in settings.MIDDLEWARE:
        get_response = EndStalledRequests(get_response)
    headers_by_origin: dict[tuple[str | None, str | None], dict[str, str]] = {}

    def handle(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not environ["PATH_INFO"].startswith(_API_PATHS) or "HTTP_HOST" not in environ or environ.get("SCRIPT_NAME"):
            return django(environ, start_response)
        request = WSGIRequest(dict(environ))
        origin = (request.scheme, environ["HTTP_HOST"])
        if (usual := headers_by_origin.get(origin) or _usual_headers(request)) is None:
            return django(environ, start_response)
        if len(headers_by_origin) < 100:
            headers_by_origin[origin] = usual
        try:
            response = get_response(request)
        finally:
            request.close()
            connections["default"].close_if_unusable_or_obsolete()
        if response.status_code >= 500:
            log_response("%s: %s", response.reason_phrase, request.path, response=response, request=request)
        headers = usual | dict(response.items())
        if not response.streaming:
            headers["Content-Length"] = str(len(response.content))
        start_response(f"{response.status_code} {response.reason_phrase}", list(headers.items()))
        return response if response.streaming else [response.content]  # A server sends a list in one piece.

    return handle


def _usual_headers(request: HttpRequest) -> dict[str, str] | None:
    """None when the middleware would refuse the host, or redirect to HTTPS."""
    blank = HttpResponse()
    del blank["Content-Type"]
    try:
        request.get_host()
    except DisallowedHost:
        return None
    return (
        dict(blank.items()) if SecurityMiddleware(XFrameOptionsMiddleware(lambda _: blank))(request) is blank else None
    )


def _call_view(request: HttpRequest) -> Any:
    path = request.path_info
    found = request.resolver_match = (_resolve if len(path) <= _LONGEST_REMEMBERED_PATH else _resolve.__wrapped__)(path)
    response = found.func(request, *found.args, **found.kwargs)
    return response.render() if hasattr(response, "render") else response


@lru_cache(2_048)
def _resolve(path: str) -> ResolverMatch:
    return get_resolver().resolve(path)
