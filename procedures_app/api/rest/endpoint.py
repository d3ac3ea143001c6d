"""The base class of the REST views. `REST_FRAMEWORK` in the settings names the classes that it works with."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.db.models import QuerySet
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from orgchart.actor import Actor
from procedures_app.api.rest.content import JsonByDefault
from procedures_app.api.rest.pagination import Pagination
from procedures_app.core.validation import parse

_Shape = TypeVar("_Shape", bound=BaseModel)
PRIVATE = {
    "Cache-Control": "private, no-cache",
    "Vary": "Authorization, X-Proclib-Person, X-Proclib-Agent, X-Proclib-Project, X-Proclib-Remotes",
}


class Endpoint(APIView):
    # A token needs one of these before its request is read. The operations check again, and more finely.
    needs: tuple[str, ...]
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]
    content_negotiation_class = JsonByDefault

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        for name, value in PRIVATE.items():
            response.setdefault(name, value)
        return super().finalize_response(request, response, *args, **kwargs)

    def body(self, shape: type[_Shape]) -> _Shape:
        return parse(shape, self.request.data)

    def page(self, rows: QuerySet[Any], show: Callable[[Any], Any], **how: Any) -> Response:
        """Answer with one page of rows, each converted by `show`. `how` goes to `page_of`."""
        pages = Pagination(**how)
        return pages.get_paginated_response([show(row) for row in pages.paginate_queryset(rows, self.request)])


answer = Response
