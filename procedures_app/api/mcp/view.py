"""The view for `POST /mcp`. It checks the origin, the token and the body before the SDK sees the request."""

import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port, validate_host
from django.views.decorators.csrf import csrf_exempt

from orgchart.errors import Forbidden, Invalid
from procedures_app.api import access
from procedures_app.api.mcp.plain_calls import answer_call, is_plain_call
from procedures_app.core.validation import load_json

_PARSE_ERROR = -32700


@csrf_exempt
def mcp(request: HttpRequest) -> HttpResponse:
    response = _answer_or_refusal(request)
    response["Cache-Control"] = "private, no-store"
    return response


def _answer_or_refusal(request: HttpRequest) -> HttpResponse:
    try:
        _check_origin(request)
        if request.method != "POST":  # A GET asks for a stream, which would pin a thread.
            return access.only_post("This server is stateless: send each message by POST.")
        return _answer(request)
    except Exception as error:
        if refusal := access.as_refusal(error):
            return access.refusal_response(refusal)
        raise


def _answer(request: HttpRequest) -> HttpResponse:
    actor, budget = access.actor_of(request), _budget_of(request)
    if actor.permissions.isdisjoint(("report", "propose")):
        actor.require("use")
    try:
        message = load_json(request.body)
    except Invalid as refusal:
        error = {"code": _PARSE_ERROR, "message": refusal.message, "data": refusal.as_json()["error"]}
        return JsonResponse({"jsonrpc": "2.0", "id": None, "error": error}, status=400)

    if is_plain_call(request, message):
        return answer_call(actor, request, message)
    # Imported here, so that commands and the worker never load the SDK.
    from procedures_app.api.mcp.server import Exchange

    return Exchange(actor, budget).answer(request, message.get("method") if isinstance(message, dict) else None)


def _check_origin(request: HttpRequest) -> None:
    """Refuse a request from another site's page.

    The protocol requires this, so that such a page cannot reach a server on the visitor's network.
    """
    origin = request.META.get("HTTP_ORIGIN")
    if origin is not None:
        domain, _ = split_domain_port(origin.partition("://")[2])
        # "*" allows any Host header where the network's names are unknown. It must not allow any Origin too.
        if not domain or not validate_host(domain, [host for host in settings.ALLOWED_HOSTS if host != "*"]):
            raise Forbidden("The Origin of this request is not one of the server's own hosts.")


def _budget_of(request: HttpRequest) -> int | None:
    text = request.GET.get("budget") if request.META.get("QUERY_STRING") else None  # Parsing none is slow.
    if text is not None and not re.fullmatch("[1-9][0-9]{0,8}", text):
        raise Invalid.at("budget", "Use a whole number of tokens, from 1 to 999999999.")
    return None if text is None else int(text)
