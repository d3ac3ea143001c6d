"""A curator's routes for importing and exporting procedures as files."""

import base64
from typing import Literal

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from orgchart.errors import Invalid
from procedures_app.api.rest.content import StorableJsonParser, media_type_of
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.query import checked_options
from procedures_app.core.validation import Many, Strict
from procedures_app.transfer.exporting import FORMATS, export_zip
from procedures_app.transfer.importing import import_uploads
from procedures_app.transfer.report import ImportReport

_IMPORT_TEXTS = ["agent", "project", "override_reason"]
_IMPORT_FLAGS = ["publish", "overwrite", "dry_run", "prune"]
_EXPORT_FLAGS = ["strict", "drafts"]


class UploadedFile(Strict):
    path: str = Field(description="Such as procedures/shared/refund-order.proc.")
    content: str
    encoding: Literal["utf-8", "base64"] = "utf-8"


class ImportRequest(Strict):
    files: Many[UploadedFile] = []
    agent: str | None = Field(default=None, description="Gets them all, whatever their folders say.")
    project: str | None = Field(default=None, description="Gets them all, whatever their files say.")
    publish: bool = False
    overwrite: bool = False
    dry_run: bool = False
    prune: bool = Field(default=False, description="Unpublishes what the files no longer hold.")
    override_reason: str = Field(default="", description="Publishes in spite of the scan. It is audited.")


def _decoded(file: UploadedFile, index: int) -> tuple[str, bytes]:
    try:
        return file.path, base64.b64decode(file.content) if file.encoding == "base64" else file.content.encode()
    except ValueError:
        raise Invalid.at(f"files.{index}.content", "This is not base64.") from None


class ImportView(Endpoint):
    needs = ("curate",)
    parser_classes = [StorableJsonParser, MultiPartParser]

    @extend_schema(
        "importFiles",
        [*map(OpenApiParameter, _IMPORT_TEXTS), *(OpenApiParameter(name, bool) for name in _IMPORT_FLAGS)],
        request={"application/json": ImportRequest, "application/zip": OpenApiTypes.BINARY},
        responses=ImportReport,
    )
    def post(self, request: Request) -> HttpResponse:
        """Import `.proc` files and skills, sent as JSON, a zip or a multipart form. A file that is refused is
        reported, and the others go on."""
        given, body = request.query_params.dict(), ImportRequest()
        if media_type_of(request) == MultiPartParser.media_type:
            uploads = [(file.name or "", file.read()) for _, files in request.FILES.lists() for file in files]
            given |= request.POST.dict()
        elif request.body.startswith(b"PK"):
            uploads = [("upload.zip", request.body)]
        else:
            body = self.body(ImportRequest)
            uploads = [_decoded(file, index) for index, file in enumerate(body.files)]
        if not uploads:
            raise Invalid.at("files", "Send at least one file.")
        options = checked_options(given, _IMPORT_TEXTS, _IMPORT_FLAGS) | body.model_dump(
            exclude={"files"}, exclude_defaults=True
        )
        return Response(import_uploads(self.actor, uploads, **options).model_dump())


class ExportView(Endpoint):
    needs = ("curate",)

    @extend_schema(
        "exportFiles",
        [OpenApiParameter("format", enum=FORMATS), *(OpenApiParameter(name, bool) for name in _EXPORT_FLAGS)],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> HttpResponse:
        """The canonical versions, or the drafts, as a zip. Its LEFT-OUT.txt names what `strict` skipped, and the
        header X-Proclib-Left-Out says what else it does not hold."""
        options = checked_options(request.query_params.dict(), ["format"], _EXPORT_FLAGS)
        content, report = export_zip(self.actor, **options)
        headers = {"Content-Disposition": 'attachment; filename="procedures.zip"', "X-Proclib-Left-Out": report.summary}
        return HttpResponse(content, content_type="application/zip", headers=headers)
