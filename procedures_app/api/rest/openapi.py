"""The parts of the OpenAPI schema that every operation has."""

from typing import Any, cast

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel

from procedures_app.api.paging import LARGEST_PAGE
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.query import LARGEST_NUMBER


class Problem(BaseModel):
    code: str
    message: str
    fields: dict[str, list[str]]


class Error(BaseModel):
    error: Problem


def number(name: str, description: str, most: int = LARGEST_NUMBER) -> OpenApiParameter:
    return OpenApiParameter(name, {"type": "integer", "minimum": 1, "maximum": most}, description=description)


PAGING = [number("limit", "Rows a page; 100 unless given.", LARGEST_PAGE), number("cursor", "As given in `next`.")]


class Schema(AutoSchema):
    def map_parsers(self) -> list[Any]:
        """The labels under which clients send JSON."""
        return ["application/json", "application/x-www-form-urlencoded", "multipart/form-data"]

    def get_auth(self) -> list[Any]:
        return [{"token": []}]

    def get_description(self) -> str:  # type: ignore[override]  # drf-spectacular's differs from DRF's own.
        needs = "` or `".join(cast(Endpoint, self.view).needs)
        return f"{super().get_description()}\n\nNeeds the permission `{needs}`.".strip()

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2].replace("_", " ")]

    def get_override_parameters(self) -> list[Any]:
        return [
            OpenApiParameter("X-Proclib-Person", str, "header", description="An email. Needs `delegate`."),
            OpenApiParameter("X-Proclib-Agent", str, "header", description="An agent's name. Needs `delegate`."),
            OpenApiParameter("X-Proclib-Project", str, "header", description="A name, as percent-encoded UTF-8."),
            OpenApiParameter("X-Proclib-Remotes", str, "header", description="Its git remotes, with spaces between."),
        ]

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        error = AutoSchema._get_response_for_code(self, Error, "400", direction=direction)
        failures = {"4XX": {**error, "description": "Refused."}, "503": {**error, "description": "Retry shortly."}}
        return {**super()._get_response_bodies(direction), **failures}
