"""Decoding the body of an OTLP export request into spans, or into evaluations of spans."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, cast

from django.http import HttpRequest
from google.protobuf.descriptor import Descriptor
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from orgchart.errors import Invalid, Refusal, TooLarge
from procedures_app.api.otlp.counting import count_fields
from procedures_app.api.otlp.evaluations import raw_evaluations, read_evaluation
from procedures_app.api.otlp.mending import with_valid_text
from procedures_app.core import limits
from procedures_app.core.request_memory import reserve_memory
from procedures_app.core.transcripts.content import an_object
from procedures_app.core.transcripts.traces.spans import Span, raw_spans, read_span, with_hex_ids
from procedures_app.core.validation import check_value_count, read_json

PROTOBUF, JSON = "application/x-protobuf", "application/json"


class _Unsupported(Refusal):
    status = 415


def spans_in(request: HttpRequest) -> tuple[list[Span], list[str]]:
    """The spans that can be read, and the reason for each that cannot."""
    return _read_each(request, raw_spans(_export(request, ExportTraceServiceRequest)), read_span)


def evaluations_in(request: HttpRequest) -> tuple[list[Span], list[str]]:
    """The same for the log records that are evaluations with a verdict. Other records are dropped."""
    evaluations = raw_evaluations(_export(request, ExportLogsServiceRequest))
    spans, rejected = _read_each(request, evaluations, read_evaluation)
    return [span for span in spans if span.scores], rejected


def _export(request: HttpRequest, kind: type[Message]) -> dict[str, Any]:
    if request.content_type not in (PROTOBUF, JSON):
        raise _Unsupported(f"Content-Type must be {PROTOBUF} or {JSON}.")
    return _from_protobuf(_body(request), kind) if request.content_type == PROTOBUF else _from_json(_body(request))


def _read_each(
    request: HttpRequest, items: Iterable[tuple[dict[str, Any], str]], read: Callable[[dict[str, Any], str], Span]
) -> tuple[list[Span], list[str]]:
    spans, rejected = [], []
    for item, path in items:
        try:
            spans.append(read(with_hex_ids(item) if request.content_type == PROTOBUF else item, path))
        except (Invalid, TooLarge) as refusal:
            rejected.append(refusal.message)
    return spans, rejected


def _body(request: HttpRequest) -> bytes:
    body = request.body
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding in ("", "identity"):
        return body
    if encoding != "gzip":
        raise _Unsupported("Content-Encoding must be gzip, or be left out.")
    try:
        return _within_limit(gzip.GzipFile(fileobj=io.BytesIO(body)).read(limits.REQUEST_BYTES + 1))
    except (OSError, EOFError, zlib.error):
        raise Invalid("The body is not valid gzip.") from None


def _within_limit(body: bytes) -> bytes:
    if len(body) > limits.REQUEST_BYTES:
        raise TooLarge(f"The request is over the limit of {limits.REQUEST_BYTES // 2**20} MB, uncompressed.")
    reserve_memory(len(body))
    return body


def _from_protobuf(body: bytes, kind: type[Message]) -> dict[str, Any]:
    descriptor = cast(Descriptor, kind.DESCRIPTOR)
    if len(body) > 2 * limits.VALUES:  # No field is shorter than two bytes.
        check_value_count(count_fields(body, descriptor, limits.VALUES))
    with suppress(DecodeError):
        return MessageToDict(kind.FromString(body))
    try:
        mended = with_valid_text(body, descriptor)
        return MessageToDict(kind.FromString(mended))
    except DecodeError:
        raise Invalid(f"The body is not a protobuf {descriptor.name}.") from None


def _from_json(body: bytes) -> dict[str, Any]:
    # Not `load_json`, which would refuse the whole batch for what one span holds.
    return an_object(read_json(body or b"{}"), "")
