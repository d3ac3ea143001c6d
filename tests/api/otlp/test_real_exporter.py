import json

import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.instrumented import InstrumentationSettings

from procedures_app.core import limits
from tests.core.transcripts.samples import SAMPLES, TRACE
from tests.live import wait_for

pytestmark = pytest.mark.one_database


def shop_agent(provider):
    replies = iter(
        [
            ToolCallPart("get_order", {"order_id": "1001"}),
            ToolCallPart("get_order", {"order_id": "W1001"}),
            ToolCallPart("refund_order", {"order_id": "W1001", "password": "swordfish"}),
            TextPart("Refunded."),
        ]
    )
    agent = Agent(FunctionModel(lambda messages, info: ModelResponse(parts=[next(replies)])))
    agent.instrument = InstrumentationSettings(tracer_provider=provider)

    @agent.tool_plain
    def get_order(order_id: str):
        if not order_id.startswith("W"):
            raise ModelRetry("Order ids start with W.")
        return {"status": "paid"}

    @agent.tool_plain
    def refund_order(order_id: str, password: str):
        return "refunded"

    return agent


def run_once(client, run_id, status):
    wait_for(lambda: client.get(f"/api/v1/runs/{run_id}").json().get("status") == status)
    return client.get(f"/api/v1/runs/{run_id}").json()


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_a_pydantic_ai_agents_spans_are_learned_from(server, compression, monkeypatch):
    live, token = server
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{live.url}/v1/traces")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS", f"Authorization=Bearer%20{token}")
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(compression=compression)))
    with provider.get_tracer("shop").start_as_current_span("request") as root:
        shop_agent(provider).run_sync("Refund order 1001, using swordfish")
        root.set_attribute("proclib.success", True)
    provider.shutdown()

    run = run_once(live.client(token), f"{root.get_span_context().trace_id:032x}", "learned")
    assert run["request"] == "Refund order 1001, using [REDACTED]"
    assert [call["tool"] for call in run["tool_calls"]] == ["get_order", "get_order", "refund_order"]
    assert "start with W" in run["tool_calls"][0]["error"]
    assert run["tool_calls"][2]["arguments"] == {"order_id": "W1001", "password": "[REDACTED]"}


def test_a_body_sent_in_chunks_is_read(server):
    live, token = server
    client, body = live.client(token), json.dumps(SAMPLES["genai"]).encode()
    chunks = iter([body[:100], body[100:]])
    assert client.post("/v1/traces", content=chunks, headers={"Content-Type": "application/json"}).json() == {}
    assert len(run_once(client, TRACE, "waiting")["tool_calls"]) == 2


def test_a_request_over_the_limit_gets_a_status_message_in_its_own_encoding(server):
    live, token = server
    client, body = live.client(token), b" " * (limits.REQUEST_BYTES + 1)
    as_json = client.post("/v1/traces", content=body, headers={"Content-Type": "application/json; charset=utf-8"})
    assert (as_json.status_code, as_json.json()) == (413, {"message": "The request is over the limit of 32 MB."})
    as_protobuf = client.post("/v1/traces", content=body, headers={"Content-Type": "application/x-protobuf"})
    assert (as_protobuf.status_code, as_protobuf.headers["Content-Type"]) == (413, "application/x-protobuf")
    assert "32 MB" in Status.FromString(as_protobuf.content).message
