"""The routes that agents call."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse, HttpResponseNotModified
from django.utils.cache import get_conditional_response
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from pydantic_core import to_json
from rest_framework.request import Request
from rest_framework.response import Response

from orgchart.downloads import download
from procedures_app.api.rest.endpoint import DirectEndpoint, Endpoint
from procedures_app.api.rest.openapi import number
from procedures_app.api.rest.query import number_in
from procedures_app.core.documents.document import Guidance
from procedures_app.core.validation import Strict
from procedures_app.serving.fetch import fetch, fetch_file
from procedures_app.serving.fixes import Fix
from procedures_app.serving.index import audience_of, index_for
from procedures_app.serving.invoke import invoke
from procedures_app.serving.match import MOST_MATCHES, match


class Listed(BaseModel):
    name: str
    trigger: str


class Audience(BaseModel):
    person: str | None
    role: str | None
    agent: str | None
    project: str | None = Field(default=None, description="Only if the caller named one.")


class Index(BaseModel):
    prompt: str
    procedures: list[Listed]
    tokens: int
    omitted: int
    guide: str | None = Field(description="The guide to invoke before any work.")
    audience: Audience


class Procedure(BaseModel):
    name: str
    version: int
    document: Guidance
    prompt: str
    fixes: list[Fix] = Field(description="To give the agent when a call fails.")


class InvokeRequest(Strict):
    inputs: dict[str, Any] | None = None
    run_id: str | None = None


class InputWarning(BaseModel):
    code: str
    message: str


class Invocation(Procedure):
    inputs: dict[str, Any]
    warnings: list[InputWarning]
    held_out: bool = Field(description="A holdout has told this run to go on without a procedure.")
    arm: Literal["control", "trial"] | None = Field(description="Of a trial. Keep a `trial` answer from other runs.")


class MatchRequest(Strict):
    request: str
    limit: int = Field(default=5, ge=1, le=MOST_MATCHES)


class Match(Listed):
    score: float


class Matches(BaseModel):
    best: str | None = Field(description="Null when nothing fits.")
    matches: list[Match]


def _with_keys(encoded: bytes, **keys: Any) -> bytes:
    """Add to a JSON object that is kept encoded, without encoding it again."""
    return encoded[:-1] + b"," + to_json(keys)[1:]


def _unless_unchanged(request: HttpRequest, digest: bytes, content: Callable[[], bytes]) -> HttpResponse:
    """Answer with the content, or with 304 if the caller has it. `digest` must cover every byte of the content."""
    etag = f'"{sha256(digest).hexdigest()[:32]}"'
    response = get_conditional_response(request, etag) if "HTTP_IF_NONE_MATCH" in request.META else None
    if not isinstance(response, HttpResponseNotModified):
        response = HttpResponse(content(), content_type="application/json")
    response["ETag"] = etag
    return response


class IndexView(DirectEndpoint):
    needs = ("use",)

    @extend_schema("getIndex", [number("budget", "The most tokens it may take.")], responses={200: Index, 304: None})
    def get(self, request: HttpRequest) -> HttpResponse:
        """The text for the system prompt."""
        index, audience = index_for(self.actor, number_in(request, "budget")), audience_of(self.actor)
        digest = index.digest + to_json(audience)
        return _unless_unchanged(request, digest, lambda: _with_keys(index.json, audience=audience))


class ProcedureView(DirectEndpoint):
    needs = ("use",)

    @extend_schema("getProcedure", responses={200: Procedure, 304: None})
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        """The canonical version. No use is recorded."""
        body = fetch(self.actor, name)
        return _unless_unchanged(request, body.digest, lambda: body.json)


class FileView(Endpoint):
    needs = ("use",)

    @extend_schema("getFile", responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, name: str, path: str) -> HttpResponse:
        """An attached file of the canonical version, as a download."""
        content = fetch_file(self.actor, name, path)
        return download(path, content)


class InvokeView(DirectEndpoint):
    needs = ("use",)

    @extend_schema("invokeProcedure", request=InvokeRequest, responses=Invocation)
    def post(self, request: HttpRequest, name: str) -> HttpResponse:
        """The canonical version, or in a trial the run's arm, with warnings about the inputs. Records the use."""
        asked = self.body(InvokeRequest)
        result = invoke(self.actor, name, asked.inputs, asked.run_id)
        content = _with_keys(
            result.body.json, inputs=result.inputs, warnings=result.warnings, held_out=result.held_out, arm=result.arm
        )
        return HttpResponse(content, content_type="application/json")


class MatchView(Endpoint):
    needs = ("use",)

    @extend_schema("matchProcedures", request=MatchRequest, responses=Matches)
    def post(self, request: Request) -> HttpResponse:
        """The procedures nearest to a request, best first."""
        asked = self.body(MatchRequest)
        return Response(match(self.actor, asked.request, asked.limit))
