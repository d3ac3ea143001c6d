"""`POST /v1/traces`. Every answer, a refusal too, is a message of the protocol in the request's own encoding."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from procedures_app.api.access import actor_of, as_refusal, refusal_response
from procedures_app.api.otlp.decoding import JSON, PROTOBUF, spans_in
from procedures_app.runs.traces import receive_spans

_REASONS_SHOWN = 5


@csrf_exempt
def traces(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _answer(request, Status(message="Use POST."), HttpResponse(status=405, headers={"Allow": "POST"}))
    try:
        actor = actor_of(request)
        actor.require("report")  # Before any work is spent on the body.
        spans, rejected = spans_in(request)
        rejected += receive_spans(actor, spans)
    except Exception as error:
        if (refusal := as_refusal(error)) is None:
            raise
        return _answer(request, Status(message=refusal.message), refusal_response(refusal))
    message = ExportTraceServiceResponse()
    if rejected:
        message.partial_success.rejected_spans = len(rejected)
        message.partial_success.error_message = " ".join(list(dict.fromkeys(rejected))[:_REASONS_SHOWN])
    return _answer(request, message, HttpResponse())


def _answer(request: HttpRequest, message: Message, response: HttpResponse) -> HttpResponse:
    is_json = request.content_type == JSON
    response.content = MessageToJson(message, indent=None) if is_json else message.SerializeToString()
    response["Content-Type"] = JSON if is_json else PROTOBUF
    return response
