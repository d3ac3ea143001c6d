"""Authentication and error responses, shared by REST, GraphQL, MCP and OTLP."""

import logging
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote, unquote_to_bytes

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, JsonResponse, UnreadablePostError

from orgchart.actor import Actor
from orgchart.authentication import authenticate
from orgchart.errors import Invalid, Refusal, TooLarge, Unauthenticated, Unavailable, WrongMethod
from procedures_app.core.project_names import parse_project_name
from procedures_app.core.transcripts.origin.remotes import MOST_REMOTES
from procedures_app.disk import FULL, is_disk_full

_log = logging.getLogger(__name__)


def actor_of(request: HttpRequest) -> Actor:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated("Send a token in the header 'Authorization: Bearer <token>'.")
    person, agent = request.META.get("HTTP_X_PROCLIB_PERSON"), request.META.get("HTTP_X_PROCLIB_AGENT")
    actor = authenticate(token.strip(), person=person, agent=agent)
    project = request.META.get("HTTP_X_PROCLIB_PROJECT", "").strip()
    return _in_project(actor, project, request.META.get("HTTP_X_PROCLIB_REMOTES", "")) if project else actor


@lru_cache(256)
def _in_project(actor: Actor, project: str, remotes: str) -> Actor:
    return replace(actor, project=_project_in(project), remotes=_remotes_in(remotes))


def _project_in(header: str) -> str:
    """Read a project's name from UTF-8, percent-encoded or not. WSGI gives a header's bytes as Latin-1."""
    try:
        return parse_project_name(unquote_to_bytes(header.encode("latin-1")).decode(), "X-Proclib-Project")
    except UnicodeError:
        raise Invalid.at("X-Proclib-Project", "Send the project's name as percent-encoded UTF-8.") from None


def _remotes_in(header: str) -> tuple[str, ...]:
    addresses = header.split()
    if len(addresses) > MOST_REMOTES:
        raise Invalid.at("X-Proclib-Remotes", f"Send at most {MOST_REMOTES} addresses.")
    return tuple(map(unquote, addresses))


def as_refusal(error: BaseException) -> Refusal | None:
    """Return the refusal to send for an error, or None if the error is the server's own fault."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RequestDataTooBig):
        return TooLarge("The request is over the limit of 32 MB.")
    if isinstance(error, SuspiciousOperation | UnreadablePostError):
        return Invalid(f"The request could not be read: {error}")
    if is_disk_full(error):
        _log.error("The disk is full.")
        return Unavailable(FULL, code="disk_full")
    if isinstance(error, MemoryError):
        return Unavailable("The server is short of memory. Retry shortly.", code="out_of_memory")
    if isinstance(error, OperationalError | InterfaceError):
        _log.warning("The database is busy or away: %s", type(error).__name__)
        connection.close()  # The next request connects afresh.
        return Unavailable("The database is busy or cannot be reached. Retry shortly.")
    return None


def refusal_response(refusal: Refusal) -> JsonResponse:
    response = JsonResponse(refusal.as_json(), status=refusal.status, headers={"Cache-Control": "no-store"})
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if refusal.status in (429, 503):
        response["Retry-After"] = str(refusal.retry_after)
    return response


def only_post(message: str) -> JsonResponse:
    response = refusal_response(WrongMethod(message))
    response["Allow"] = "POST"
    return response
