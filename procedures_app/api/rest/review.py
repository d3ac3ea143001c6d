"""The routes for a draft's preview, evidence and routing check, which match the admin's pages of those names."""

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from procedures_app import visibility
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.openapi import number
from procedures_app.api.rest.query import number_in
from procedures_app.core.documents.scanning import Finding
from procedures_app.learning.writing.reviewing import evidence_for_review
from procedures_app.outcomes.routing import Routing, check_routing
from procedures_app.serving.preview import preview


class Preview(BaseModel):
    index_line: str
    prompt: str
    tokens: int
    scope: str
    findings: list[Finding]


class PreviewView(Endpoint):
    needs = ("curate",)

    @extend_schema("previewProcedure", [number("version", "Instead of the draft.")], responses=Preview)
    def get(self, request: Request, id: int) -> Response:
        """The exact bytes that an agent would get."""
        return Response(preview(self.actor, id, number_in(request, "version")))


class EvidenceView(Endpoint):
    needs = ("curate",)

    @extend_schema("getEvidence", responses=dict)
    def get(self, request: Request, id: int) -> Response:
        """In how many runs each step and pitfall was seen, and in which calls. `writing` has a writer's notes."""
        return Response(evidence_for_review(self.actor, visibility.curated_procedure(self.actor, id)))


class RoutingView(Endpoint):
    needs = ("curate",)

    @extend_schema("checkRouting", [number("version", "Instead of the draft.")], responses=Routing)
    def get(self, request: Request, id: int) -> Response:
        """Where the team's recent requests would go if the draft were published."""
        return Response(check_routing(self.actor, id, number_in(request, "version")).model_dump())
