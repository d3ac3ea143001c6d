"""Refuses a body that came with no length, unless being cut off would show.

granian ends such a body in the same way whether its last chunk arrived or its connection was lost.
"""

import re
import struct
from typing import IO
from wsgiref.types import WSGIEnvironment

from django.utils.http import parse_header_parameters

from orgchart.errors import Refusal
from procedures_app.api.otlp.counting import is_one_resource
from procedures_app.api.otlp.decoding import PROTOBUF
from procedures_app.api.otlp.view import OTLP_PATHS

_EDGE = 1024
# These parse a body as one JSON value, perhaps in gzip, and so refuse a part of one.
_PARSED_WHOLE = re.compile(r"/api/v1/(?!org-chart)|/(graphql|mcp|v1/traces|v1/logs)$")
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{|\[\s*[{\]"])')
# In the User-Agent of each OpenTelemetry SDK. JavaScript's never sends a length.
_SDK_EXPORTER = "OTel-OTLP-Exporter-"
_ZIP_END = struct.Struct("<4s8xII2x")  # The mark, and the size and place of the archive's directory.


class LengthRequired(Refusal):
    status = 411
    code = "length_required"


def check_is_whole(environ: WSGIEnvironment, body: IO[bytes], size: int) -> None:
    body.seek(0)
    start = body.read(_EDGE)
    body.seek(max(0, size - _EDGE))
    if not _shows_its_end(environ, start, body.read(), size):
        cure = "with gzip, as JSON, or with" if environ["PATH_INFO"] in OTLP_PATHS else "whole, with"
        raise LengthRequired(
            f"This body came in chunks and may have been cut off, so nothing was done. Send it {cure} a Content-Length."
        )


def _shows_its_end(environ: WSGIEnvironment, start: bytes, end: bytes, size: int) -> bool:
    content_type, parameters = parse_header_parameters(environ.get("CONTENT_TYPE", ""))
    path = environ["PATH_INFO"]
    if not size:
        return environ["REQUEST_METHOD"] in ("GET", "HEAD", "OPTIONS")
    is_gzip = environ.get("HTTP_CONTENT_ENCODING", "").strip().lower() == "gzip"
    if path in OTLP_PATHS and content_type == PROTOBUF and not is_gzip:
        # An export that is cut between two resources is valid. An SDK exports only its own resource.
        return _SDK_EXPORTER in environ.get("HTTP_USER_AGENT", "") and is_one_resource(start, size)
    if content_type == "multipart/form-data":
        return end.rstrip().endswith(f"\r\n--{parameters.get('boundary')}--".encode())
    if start.startswith(b"PK"):  # A part of a zip opens as any zip that is stored in it.
        mark, length, place = _ZIP_END.unpack(end[-_ZIP_END.size :].rjust(_ZIP_END.size))
        return bool(mark == b"PK\x05\x06" and place + length + _ZIP_END.size == size)
    if path == "/api/v1/org-chart":
        return content_type != "text/csv" and _JSON.match(start) is not None
    return _PARSED_WHOLE.match(path) is not None
