"""The base class of the REST views. `REST_FRAMEWORK` in the settings names the classes that it works with."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils.functional import cached_property
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from orgchart.actor import Actor
from procedures_app.api.access import actor_of, as_refusal, refusal_response
from procedures_app.api.rest.content import JsonByDefault
from procedures_app.api.rest.pagination import Pagination
from procedures_app.core.validation import load_json, parse

_Shape = TypeVar("_Shape", bound=BaseModel)
_PRIVATE = {
    "Cache-Control": "private, no-cache",
    "Vary": "Authorization, X-Proclib-Person, X-Proclib-Agent, X-Proclib-Project, X-Proclib-Remotes",
}


class Endpoint(APIView):
    # A token needs one of these before its request is read. The operations check again, and more finely.
    needs: tuple[str, ...]
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]
    content_negotiation_class = JsonByDefault

    @cached_property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        return _private(super().finalize_response(request, response, *args, **kwargs))

    def body(self, shape: type[_Shape]) -> _Shape:
        return parse(shape, self.request.data)

    def page(self, rows: QuerySet[Any], show: Callable[[Any], Any], **how: Any) -> Response:
        """Answer with one page of rows, each converted by `show`. `how` goes to `page_of`."""
        pages = Pagination(**how)
        return pages.get_paginated_response([show(row) for row in pages.paginate_queryset(rows, self.request)])


class DirectEndpoint(Endpoint):
    """A route that agents wait on. It skips DRF's dispatch, so its handler is given Django's own request.

    Through DRF these routes lose about a quarter of their rate. `python -m benchmarks.dispatch` measures that.
    """

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        method = str(request.method).lower()
        if method not in self.http_method_names or not hasattr(self, method):
            return super().dispatch(request, *args, **kwargs)
        try:
            self.actor = actor_of(request)
            self.actor.require(*self.needs)
            return _private(getattr(self, method)(request, **kwargs))
        except Exception as error:
            if (refusal := as_refusal(error)) is None:
                raise
            return _private(refusal_response(refusal))

    def body(self, shape: type[_Shape]) -> _Shape:
        return parse(shape, load_json(self.request.body or b"{}"))


def _private(response: HttpResponseBase) -> HttpResponseBase:
    for name, value in _PRIVATE.items():
        response.setdefault(name, value)
    return response
