"""REST's pages. DRF's `CursorPagination` has opaque cursors and pages of a fixed length, and ours have neither."""

from typing import Any

from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from procedures_app.api.paging import LARGEST_PAGE, PAGE_SIZE, page_of
from procedures_app.api.rest.query import number_in


class Pagination(BasePagination):
    def __init__(self, **how: Any) -> None:
        """`how` goes to `page_of`."""
        self._how = how

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        rows, cursor = page_of(queryset, *limit_and_cursor(request), **self._how)
        self._next = replace_query_param(request.build_absolute_uri(), "cursor", cursor) if cursor else None
        return rows

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self._next})


def limit_and_cursor(request: Request) -> tuple[int, int | None]:
    return number_in(request, "limit", LARGEST_PAGE) or PAGE_SIZE, number_in(request, "cursor")
