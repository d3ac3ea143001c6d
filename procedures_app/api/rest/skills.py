"""The routes that `sync` calls."""

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from orgchart.downloads import download
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.query import checked_options
from procedures_app.serving.skills import audience_key, list_skills, skill_file

_VERBATIM = OpenApiParameter(
    "verbatim", bool, description="For a host other than Claude Code: nothing is escaped, and no skill is renamed."
)


class SkillFile(BaseModel):
    path: str
    sha256: str
    size: int


class Skill(BaseModel):
    name: str
    version: int
    files: list[SkillFile]
    folder: str = Field(description="The skill's own name. It differs where `name` would replace a host's command.")
    description_length: int = Field(description="In a host's list of skills. 0 if only a person may invoke it.")
    rank: int = Field(description="From 1. Where not all fit, the first are kept, as in the index.")
    essential: bool = Field(description="Whether it is a guide or is pinned.")
    overridden: bool = Field(default=False, description="Whether a project has its own procedure of this name.")
    project: str | None = Field(default=None, description="Only if it belongs to the caller's project.")


class Skills(BaseModel):
    results: list[Skill]
    audience: str = Field(
        description="The same for all tokens of one team, person, agent and project. `sync` stores it."
    )


class SkillsView(Endpoint):
    needs = ("use",)

    @extend_schema("listSkills", [_VERBATIM], responses=Skills)
    def get(self, request: Request) -> HttpResponse:
        """Every procedure that the caller may use, as the files of a skill."""
        skills = list_skills(self.actor, verbatim=_is_verbatim(request))
        return Response({"results": skills, "audience": audience_key(self.actor)})


class SkillFileView(Endpoint):
    needs = ("use",)

    @extend_schema("getSkillFile", [_VERBATIM], responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, name: str, path: str) -> HttpResponse:
        """Its `SKILL.md`, which names its version, or an attached file. No use is recorded."""
        return download(path, skill_file(self.actor, name, path, verbatim=_is_verbatim(request)))


def _is_verbatim(request: Request) -> bool:
    given = {"verbatim": request.query_params.get("verbatim", "false")}
    return bool(checked_options(given, [], ["verbatim"])["verbatim"])
