"""A curator's routes for listing, renaming and merging projects."""

from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from procedures_app import visibility
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.library import Number
from procedures_app.api.rest.openapi import PAGING
from procedures_app.core.validation import Strict
from procedures_app.models import Project
from procedures_app.project_curation.merge import merge_projects
from procedures_app.project_curation.rename import rename_project


class ListedProject(BaseModel):
    id: int
    name: str
    other_names: list[str] = Field(description="Those from before a rename or a merge. They still lead to it.")


class ProjectPage(BaseModel):
    results: list[ListedProject]
    next: str | None


class RenameProject(Strict):
    name: str


class MergeProject(Strict):
    into: Number = Field(description="The id of the project that stays.")


def _listed(project: Project) -> dict[str, Any]:
    others = sorted({each.name for each in project.names.all()} - {project.name})
    return ListedProject(id=project.pk, name=project.name, other_names=others).model_dump()


class ProjectsView(Endpoint):
    needs = ("curate",)

    @extend_schema("listProjects", PAGING, responses=ProjectPage)
    def get(self, request: Request) -> Response:
        """The team's projects, oldest first. A run or a procedure that names a new one makes it."""
        return self.page(visibility.curated_projects(self.actor).prefetch_related("names"), _listed)


class ProjectView(Endpoint):
    needs = ("curate",)

    @extend_schema("renameProject", request=RenameProject, responses=ListedProject)
    def patch(self, request: Request, id: int) -> Response:
        """Rename it. Callers and runs that give the old name still reach it."""
        project = visibility.curated_project(self.actor, id)
        return Response(_listed(rename_project(self.actor, project, self.body(RenameProject).name)))


class MergeView(Endpoint):
    needs = ("curate",)

    @extend_schema("mergeProjects", request=MergeProject, responses=ListedProject)
    def post(self, request: Request, id: int) -> Response:
        """Move its runs, procedures and names to another project."""
        project = visibility.curated_project(self.actor, id)
        into = visibility.curated_project(self.actor, self.body(MergeProject).into)
        return Response(_listed(merge_projects(self.actor, project, into)))
