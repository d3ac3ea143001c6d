"""A curator's routes for publishing, unpublishing, rolling back, restoring and reading versions."""

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from procedures_app import visibility
from procedures_app.api.entries import Entry, Version, version_entry_of
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.library import Number, entry_answer
from procedures_app.api.rest.openapi import PAGING
from procedures_app.core.validation import Strict
from procedures_app.lifecycle.publish import publish
from procedures_app.lifecycle.restore import restore
from procedures_app.lifecycle.rollback import rollback
from procedures_app.lifecycle.unpublish import unpublish


class PublishRequest(Strict):
    revision: Number = Field(description="The one that was reviewed.")
    note: str = ""
    override_reason: str = Field(default="", description="Why to publish although it seems to hold a secret.")


class RollbackRequest(Strict):
    version: Number


class VersionPage(BaseModel):
    results: list[Version]
    next: str | None


class PublishView(Endpoint):
    needs = ("curate",)

    @extend_schema("publishProcedure", request=PublishRequest, responses=Entry)
    def post(self, request: Request, id: int) -> Response:
        """Snapshot the draft as the next version, and make it canonical."""
        return entry_answer(self.actor, publish(self.actor, id, **self.body(PublishRequest).model_dump()))


class UnpublishView(Endpoint):
    needs = ("curate",)

    @extend_schema("unpublishProcedure", request=None, responses=Entry)
    def post(self, request: Request, id: int) -> Response:
        """Agents then get nothing: never the draft, never an older version."""
        self.body(Strict)
        return entry_answer(self.actor, unpublish(self.actor, id))


class RollbackView(Endpoint):
    needs = ("curate",)

    @extend_schema("rollbackProcedure", request=RollbackRequest, responses=Entry)
    def post(self, request: Request, id: int) -> Response:
        """Make an existing version canonical."""
        return entry_answer(self.actor, rollback(self.actor, id, self.body(RollbackRequest).version))


class RestoreView(Endpoint):
    needs = ("curate",)

    @extend_schema("restoreProcedure", request=None, responses=Entry)
    def post(self, request: Request, id: int) -> Response:
        """Undo dismissing or archiving."""
        self.body(Strict)
        return entry_answer(self.actor, restore(self.actor, id))


class VersionsView(Endpoint):
    needs = ("curate",)

    @extend_schema("listVersions", PAGING, responses=VersionPage)
    def get(self, request: Request, id: int) -> Response:
        """Every version, oldest first."""
        versions = visibility.versions_of(visibility.curated_procedure(self.actor, id))
        return self.page(versions, lambda version: version_entry_of(version).model_dump(), text="text")


class VersionView(Endpoint):
    needs = ("curate",)

    @extend_schema("getVersion", responses=Version)
    def get(self, request: Request, id: int, number: int) -> Response:
        """One version."""
        version = visibility.version_of(visibility.curated_procedure(self.actor, id), number)
        return Response(version_entry_of(version).model_dump())
