import gzip
import json
from datetime import timedelta

import pytest
from django.db.models import F
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from procedures_app.core import limits
from procedures_app.models import Job, Run, RunContent, Trace, TraceSpan
from procedures_app.tasks import run_due_jobs
from tests.cast import Api
from tests.core.runs.samples import ASK, TRACE, chat_span, export, span, tool_span

PROTOBUF = "application/x-protobuf"
ROOT = span(1, {"proclib.success": True})


def post(sender, body, content_type="application/json", **headers):
    return sender.client.post("/v1/traces", body, content_type, headers=headers)


def send(sender, *spans):
    response = post(sender, json.dumps(export(*spans)))
    assert response.status_code == 200
    return response.json()


def after(**time):
    Trace.objects.update(last_span_at=F("last_span_at") - timedelta(**time))
    Job.objects.update(due_at=F("due_at") - timedelta(**time))
    run_due_jobs()


def tools(**which):
    return [call.tool for call in Run.objects.get(run_id=TRACE, **which).transcript().tool_calls]


@pytest.fixture
def sender(api):
    return api("report")


def test_batches_in_any_order_become_one_run_once_the_trace_is_quiet(sender):
    for batch in [tool_span(4, "refund")], [ROOT], [tool_span(3, "get_order"), chat_span(2, ASK)], [ROOT]:
        assert send(sender, *batch) == {}
        after(seconds=4)
        assert not Run.objects.exists()
    after(seconds=4)
    assert tools(success=True) == ["get_order", "refund"]
    assert Run.objects.get().transcript().request == ASK
    after(hours=1)
    assert not TraceSpan.objects.exists()
    assert send(sender, tool_span(5, "too_late"))["partialSuccess"]["rejectedSpans"] == "1"


def test_a_trace_without_a_root_waits_ten_minutes_and_late_spans_continue_it(sender):
    send(sender, tool_span(2, "get_order"))
    after(minutes=9)
    assert not Run.objects.exists()
    after(minutes=1)
    assert sender.get(f"/runs/{TRACE}").json()["status"] == "waiting"
    send(sender, ROOT, tool_span(3, "refund"))
    after(seconds=10)
    assert tools(success=True) == ["get_order", "refund"]


def test_a_late_span_does_not_bring_back_an_erased_run(sender, api):
    send(sender, ROOT, tool_span(2, "get_order"))
    after(seconds=10)
    api("curate").send("DELETE", f"/runs/{TRACE}")
    send(sender, tool_span(3, "refund"))
    after(seconds=10)
    assert not RunContent.objects.exists()


def test_a_trace_that_is_no_agents_makes_no_run(sender):
    send(sender, span(1, {"http.method": "GET"}))
    after(hours=1)
    assert not Run.objects.exists()
    assert not Trace.objects.exists()


def test_spans_are_redacted_before_they_are_stored_and_earlier_ones_follow(sender):
    send(sender, chat_span(2, "Get in with swordfish"), span(4, {"http.request.body": "swordfish"}))
    send(sender, tool_span(3, "login", json.dumps({"password": "swordfish"})))
    stored = " ".join(TraceSpan.objects.values_list("text", flat=True))
    assert "swordfish" not in stored
    assert "Get in with [REDACTED]" in stored


def test_a_trace_belongs_to_its_sender_and_an_outsider_has_their_own(team, api, outsider):
    assert send(api("report", person="ann@example.com"), ROOT, tool_span(2, "ours")) == {}
    assert "another person" in send(api("report"), tool_span(3, "teammates"))["partialSuccess"]["errorMessage"]
    assert send(Api(outsider, "report"), ROOT, tool_span(3, "theirs")) == {}
    after(seconds=10)
    assert tools(team=team, person="ann@example.com") == ["ours"]
    assert tools(team=outsider.team_id) == ["theirs"]


def test_bad_spans_are_counted_and_the_rest_go_in(sender):
    bad = [tool_span(3, "a", trace="zz"), tool_span(4, "b", result="\x00"), tool_span(5, "c", result="\ud800")]
    answer = send(sender, ROOT, tool_span(2, "good", trace=TRACE.upper(), unknownField=1), *bad)["partialSuccess"]
    assert answer["rejectedSpans"] == "3"
    assert "spans.2.traceId" in answer["errorMessage"]
    after(seconds=10)
    assert tools() == ["good"]


def test_protobuf_is_answered_in_protobuf(sender):
    request = ExportTraceServiceRequest()
    spans = request.resource_spans.add().scope_spans.add().spans
    spans.add(trace_id=bytes.fromhex(TRACE), span_id=b"12345678")
    spans.add(trace_id=b"short", span_id=b"12345678")
    response = post(sender, gzip.compress(request.SerializeToString()), PROTOBUF, content_encoding="gzip")
    assert response["Content-Type"] == PROTOBUF
    assert ExportTraceServiceResponse.FromString(response.content).partial_success.rejected_spans == 1
    assert Trace.objects.get().trace_id == TRACE


@pytest.mark.parametrize(
    ("body", "content_type", "encoding", "status", "says"),
    [
        (b"{", "application/json", "", 400, "JSON"),
        (b"[]", "application/json", "", 400, "object"),
        pytest.param(b"[" * 100_000, "application/json", "", 400, "Nested", id="deep"),
        (b'{"resourceSpans": 1}', "application/json", "", 400, "resourceSpans"),
        (b"\xff\xff", PROTOBUF, "", 400, "protobuf"),
        (b"plain", PROTOBUF, "gzip", 400, "gzip"),
        (b"plain", PROTOBUF, "br", 415, "gzip"),
        (b"plain", "text/plain", "", 415, "Content-Type"),
    ],
)
def test_a_bad_request_gets_a_status_message(sender, body, content_type, encoding, status, says):
    response = post(sender, body, content_type, content_encoding=encoding)
    assert response.status_code == status
    is_json = content_type == "application/json"
    assert says in (response.json()["message"] if is_json else Status.FromString(response.content).message)


def test_gzip_may_not_expand_past_the_limit(sender):
    body = gzip.compress(b" " * (limits.REQUEST_BYTES + 1))
    assert post(sender, body, content_encoding="gzip").status_code == 413


def test_a_trace_and_a_teams_backlog_are_bounded(sender, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_BYTES", 1500)
    assert send(sender, tool_span(2, "a", result="a" * 700)) == {}
    assert "over the limit" in send(sender, tool_span(3, "a", result="a" * 700))["partialSuccess"]["errorMessage"]
    monkeypatch.setattr(limits, "PENDING_RUNS", 1)
    response = post(sender, json.dumps(export(ROOT)))
    assert (response.status_code, response["Retry-After"]) == (429, "5")


def test_only_a_post_with_the_permission_to_report_gets_in(client, api, sender):
    assert client.post("/v1/traces", "{}", "application/json").status_code == 401
    assert post(api("use,curate"), "{}").status_code == 403
    assert sender.client.get("/v1/traces").status_code == 405
    assert post(sender, "{}").status_code == 200
