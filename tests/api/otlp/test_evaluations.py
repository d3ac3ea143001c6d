"""Evaluations that are sent as log records."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.trace import NonRecordingSpan, SpanContext, set_span_in_context

from procedures_app.models import Run, Trace
from tests.api.otlp.sending import PROTOBUF, after, send
from tests.api.otlp.test_outcomes import WORK, outcome
from tests.backups.everything import tables_holding
from tests.core.transcripts.samples import TRACE, span
from tests.core.transcripts.test_given_outcomes import evaluation

SCORED = "given", "The trace's scores say so."


def record(number, attributes):
    return {key: span(number, attributes)[key] for key in ("traceId", "spanId", "attributes")}


def send_logs(sender, *records):
    body = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]})
    response = sender.client.post("/v1/logs", body, "application/json")
    assert response.status_code == 200
    return response.json()


@pytest.fixture(scope="module")
def exported():
    """The body that the SDK's exporter sends for a good evaluation of the root span."""
    bodies = []

    class Keeper(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Keeper) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        provider = LoggerProvider()
        exporter = OTLPLogExporter(f"http://127.0.0.1:{server.server_port}/v1/logs")
        provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
        root = NonRecordingSpan(SpanContext(int(TRACE, 16), int(span(1, {})["spanId"], 16), is_remote=True))
        provider.get_logger("judge").emit(
            event_name="gen_ai.evaluation.result",
            context=set_span_in_context(root),
            attributes=evaluation("pass", **{"gen_ai.evaluation.explanation": "Zanzibar"}),
        )
        provider.shutdown()
    return bodies[0]


@pytest.mark.parametrize("log_is_first", [True, False])
@pytest.mark.parametrize("minutes", [0, 30])
def test_the_sdks_evaluation_gives_the_outcome_whichever_arrives_first(sender, api, exported, log_is_first, minutes):
    def log():
        response = sender.client.post("/v1/logs", exported, PROTOBUF)
        assert (response.status_code, response.content) == (200, b"")

    first, second = (log, lambda: send(sender, span(1, {}), *WORK))[:: 1 if log_is_first else -1]
    first()
    after(minutes=minutes)
    assert not (log_is_first and Run.objects.exists())
    second()
    assert outcome(api) == (True, *SCORED)
    assert Run.objects.get().status == "learned" and tables_holding("Zanzibar") == []


@pytest.mark.parametrize(
    ("records", "success"),
    [
        ([record(2, evaluation("fail"))] * 2, False),
        ([record(2, evaluation("fail")) | {"spanId": ""}], False),
        ([record(4, evaluation("fail"))], None),  # Of a tool's call.
        ([record(1, evaluation("fail")), record(1, evaluation("pass"))], None),
        ([record(1, evaluation("fail", **{"error.type": "timeout"}))], None),
    ],
)
def test_records_count_as_span_events_do(sender, api, records, success):
    assert send_logs(sender, *records) == {}
    send(sender, span(1, {}), *WORK)
    assert outcome(api)[0] is success


def test_other_records_are_dropped_and_an_evaluation_of_no_trace_is_rejected(sender):
    lost = record(1, evaluation("pass")) | {"traceId": ""}
    answer = send_logs(sender, record(1, {"user": "ana"}), {"attributes": 7}, lost)["partialSuccess"]
    assert answer["rejectedLogRecords"] == "1" and "the id of the trace" in answer["errorMessage"]
    assert not Trace.objects.exists()


def test_another_senders_evaluation_neither_counts_nor_keeps_the_spans_out(sender, api):
    judge = api("report", person="judge@example.com")
    send_logs(judge, record(1, evaluation("fail")))
    assert send(sender, span(1, {}), *WORK) == {}
    assert "another person" in send_logs(judge, record(1, evaluation("fail")))["partialSuccess"]["errorMessage"]
    assert outcome(api)[0] is None


def test_logs_need_a_token_that_can_report(client, api):
    assert client.post("/v1/logs", "{}", "application/json").status_code == 401
    assert api("use").client.post("/v1/logs", "{}", "application/json").status_code == 403
