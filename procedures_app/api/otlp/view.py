"""`POST /v1/traces` and `/v1/logs`. Every answer, even a refusal, is an OTLP message in the request's encoding."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from orgchart.errors import Refusal
from procedures_app.api.access import actor_of, as_refusal, refusal_response
from procedures_app.api.otlp.decoding import JSON, PROTOBUF, evaluations_in, spans_in
from procedures_app.core.transcripts.traces.spans import Span
from procedures_app.runs.traces import receive_spans

OTLP_PATHS = ("/v1/traces", "/v1/logs")
_REASONS_SHOWN = 5


@csrf_exempt
def traces(request: HttpRequest) -> HttpResponse:
    return _receive(request, spans_in, ExportTraceServiceResponse, "rejected_spans")


@csrf_exempt
def logs(request: HttpRequest) -> HttpResponse:
    return _receive(request, evaluations_in, ExportLogsServiceResponse, "rejected_log_records")


def _receive(
    request: HttpRequest,
    read: Callable[[HttpRequest], tuple[list[Span], list[str]]],
    answer: Callable[..., Message],
    count_field: str,
) -> HttpResponse:
    if request.method != "POST":
        response = HttpResponse(status=405, headers={"Allow": "POST"})
        return _answer(request.content_type, Status(message="Use POST."), response)
    try:
        actor = actor_of(request)
        actor.require("report")  # Before any work is spent on the body.
        spans, rejected = read(request)
        rejected += receive_spans(actor, spans) if spans else []
    except Exception as error:
        if (refusal := as_refusal(error)) is None:
            raise
        return otlp_refusal(request.content_type, refusal)
    reasons = " ".join(list(dict.fromkeys(rejected))[:_REASONS_SHOWN])
    message = answer(partial_success={count_field: len(rejected), "error_message": reasons} if rejected else None)
    return _answer(request.content_type, message, HttpResponse())


def otlp_refusal(content_type: str | None, refusal: Refusal) -> HttpResponse:
    return _answer(content_type, Status(message=refusal.message), refusal_response(refusal))


def _answer(content_type: str | None, message: Message, response: HttpResponse) -> HttpResponse:
    is_json = content_type == JSON
    response.content = MessageToJson(message, indent=None) if is_json else message.SerializeToString()
    response["Content-Type"] = JSON if is_json else PROTOBUF
    return response
