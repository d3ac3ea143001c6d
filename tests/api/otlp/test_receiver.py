import gzip
import json
from pathlib import Path

import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from procedures_app.core import limits
from procedures_app.core.transcripts.reading import read_report
from procedures_app.models import Run, RunContent, Trace, TraceSpan
from tests.api.otlp.sending import PROTOBUF, ROOT, after, post, send, tools
from tests.backups.everything import tables_holding
from tests.cast import Api
from tests.core.transcripts.samples import ASK, TRACE, chat_span, export, span, tool_span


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
    bad = [tool_span(3, "a", trace="zz"), tool_span(4, "b", startTimeUnixNano="soon"), tool_span(5, "c", status=1)]
    answer = send(sender, ROOT, tool_span(2, "good", trace=TRACE.upper(), unknownField=1), *bad)["partialSuccess"]
    assert answer["rejectedSpans"] == "3"
    assert "spans.2.traceId" in answer["errorMessage"]
    after(seconds=10)
    assert tools() == ["good"]


def test_a_nul_in_a_result_drops_no_span(sender):
    body = (Path(__file__).parent / "inputs" / "otlp-nul-result.json").read_bytes()
    assert post(sender, body).json() == {}
    after(seconds=10)
    for transcript in Run.objects.get(success=True).transcript(), read_report(json.loads(body)).transcript:
        assert [(call.tool, call.result) for call in transcript.tool_calls] == [
            ("list_files", "a\ufffdb"),
            ("delete_file", None),
        ]


@pytest.mark.parametrize("broken", ["\x00", "\ud83d"])
def test_a_broken_character_hides_neither_a_message_nor_a_secret_beside_it(sender, broken):
    login = tool_span(3, "login", json.dumps({"note": broken, "password": ["swordfish"]}), result=broken)
    assert send(sender, ROOT, chat_span(2, f"Log in {broken}"), login) == {}
    assert tables_holding("swordfish") == []
    after(seconds=10)
    transcript = Run.objects.get().transcript()
    assert transcript.request == "Log in \ufffd"
    assert transcript.tool_calls[0].arguments == {"note": "\ufffd", "password": "[REDACTED]"}


def test_half_an_emoji_in_protobuf_drops_no_span(sender):
    request = ExportTraceServiceRequest()
    half = b"\xed\xa0\xbd"  # An id may hold the same bytes, and must stay as it is.
    found = request.resource_spans.add().scope_spans.add().spans.add(trace_id=half + b"x" * 13, span_id=b"12345678")
    for key, value in {"gen_ai.tool.name": "read", "gen_ai.tool.call.result": "café ???"}.items():
        found.attributes.add(key=key).value.string_value = value
    response = post(sender, request.SerializeToString().replace(b"???", half), PROTOBUF)
    assert (response.status_code, response.content) == (200, b"")
    after(seconds=10)
    assert Run.objects.get(run_id=found.trace_id.hex()).transcript().tool_calls[0].result.rstrip("\ufffd") == "café "


def test_files_in_spans_are_not_stored(sender):
    data = "c2VjcmV0IHBpY3R1cmU="
    parts = [{"type": "text", "content": ASK}, {"type": "blob", "modality": "image", "content": data}]
    numbers = {"type": "image", "image": {"0": 137, "1": 213}}
    results = [
        {"type": "image", "mimeType": "image/png", "data": data},
        {"type": "Buffer", "data": [137, 213]},
        dict.fromkeys(map(str, range(64)), 213),
    ]
    send(
        sender,
        span(1, {"ai.prompt": json.dumps({"messages": [{"role": "user", "content": [numbers]}]})}),
        span(2, {"gen_ai.input.messages": json.dumps([{"role": "user", "parts": parts}])}),
        span(3, {"llm.input_messages.0.message.contents.0.message_content.image.image.url": data}),
        span(4, {"input.value": f"Look at data:image/png;base64,{data}"}),
        tool_span(5, "screenshot", json.dumps({"type": "file", "path": "a.png"}), json.dumps(results)),
    )
    stored = " ".join(TraceSpan.objects.values_list("text", flat=True))
    assert data not in stored and "213" not in stored
    after(seconds=10)
    transcript = Run.objects.get().transcript()
    assert (transcript.request, transcript.tool_calls[0].arguments) == (ASK, {"type": "file", "path": "a.png"})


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
