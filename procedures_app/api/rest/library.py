"""A curator's routes for reading and editing drafts."""

from typing import Annotated, Any, Literal

from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field, SkipValidation
from rest_framework.request import Request
from rest_framework.response import Response

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.api.entries import Entry, entry_of, find_entries
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.openapi import PAGING
from procedures_app.api.rest.query import LARGEST_NUMBER, filters_in
from procedures_app.core.documents.document import Document
from procedures_app.core.validation import Strict
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.update import update
from procedures_app.models import Procedure

Number = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]


class NewEntry(Strict):
    draft: SkipValidation[Document]  # `create` checks it.
    agent: str | None = None
    project: str | None = Field(default=None, description="A name. The project is made if it is new.")
    kind: Literal["workflow", "guide"] = "workflow"


class EntryChanges(Strict):
    revision: Number | None = Field(default=None, description="The one this edit started from. Needed with `draft`.")
    draft: dict[str, Any] | None = Field(default=None, description="Each key is replaced whole; the others stay.")
    agent: str | None = Field(default=None, description="Moves it. Null means shared.")
    project: str | None = Field(default=None, description="Moves it. Null means no project.")
    pinned: bool | None = None


class EntryPage(BaseModel):
    results: list[Entry]
    next: str | None


def entry_answer(actor: Actor, procedure: Procedure, status: int = 200) -> Response:
    return Response(entry_of(actor, procedure).model_dump(), status)


class LibraryView(Endpoint):
    needs = ("curate",)
    _filters = [
        OpenApiParameter("state", enum=Procedure.State.values),
        OpenApiParameter("kind", enum=Procedure.Kind.values),
        OpenApiParameter("project", description="A name. Leave it empty for the procedures that have no project."),
        *map(OpenApiParameter, ["name", "agent"]),
    ]

    @extend_schema("listLibrary", PAGING + _filters, responses=EntryPage)
    def get(self, request: Request) -> Response:
        """The team's procedures. Dismissed and archived ones are listed only when `state` asks for them."""
        entries = find_entries(self.actor, **filters_in(request, "state", "name", "agent", "project", "kind"))
        return self.page(entries, lambda procedure: entry_of(self.actor, procedure).model_dump(), text="draft_text")

    @extend_schema("createProcedure", request=NewEntry, responses={201: Entry})
    def post(self, request: Request) -> Response:
        """Make a draft."""
        new = self.body(NewEntry)
        return entry_answer(
            self.actor, create(self.actor, new.draft, agent=new.agent, project=new.project, kind=new.kind), 201
        )


class EntryView(Endpoint):
    needs = ("curate",)

    @extend_schema("getEntry", responses=Entry)
    def get(self, request: Request, id: int) -> Response:
        """One procedure, with its draft."""
        return entry_answer(self.actor, visibility.curated_procedure(self.actor, id))

    @extend_schema("updateProcedure", request=EntryChanges, responses=Entry)
    def patch(self, request: Request, id: int) -> Response:
        """Edit the draft, move it or pin it."""
        return entry_answer(self.actor, update(self.actor, id, self.body(EntryChanges).model_dump(exclude_unset=True)))

    @extend_schema("deleteProcedure", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Archive one with versions, dismiss an extracted draft, or remove any other draft."""
        delete(self.actor, id)
        return Response(status=204)
