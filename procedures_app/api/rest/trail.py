"""The route that lists the procedures, versions and suggestions that were learned from a run."""

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from procedures_app import visibility
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.erasing.trail import trail_of


class RestingProcedure(BaseModel):
    id: int
    name: str
    state: str
    versions: list[int] = Field(description="The numbers of those published since the run came.")
    suggestions: list[int] = Field(description="The ids of its open suggestions that come from runs.")


class Trail(BaseModel):
    procedures: list[RestingProcedure]


class TrailView(Endpoint):
    needs = ("curate",)

    @extend_schema("getRunTrail", responses=Trail)
    def get(self, request: Request, id: str) -> Response:
        """Every draft, version and suggestion that rests on a run."""
        procedures = [
            RestingProcedure(
                id=each.procedure.pk,
                name=visibility.readable(self.actor, each.procedure).name,
                state=each.procedure.state,
                versions=sorted(version.number for version in each.versions),
                suggestions=[suggestion.pk for suggestion in each.suggestions],
            )
            for each in trail_of(self.actor, [visibility.reachable_run(self.actor, id).pk])
        ]
        return Response(Trail(procedures=procedures).model_dump())
