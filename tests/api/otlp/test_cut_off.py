"""Node's exporter sends protobuf with no length, and granian does not say whether such a body ended properly."""

import base64
import gzip

import pytest
from django.db import transaction
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from procedures_app.models import Evidence, Run, Trace
from tests.api.otlp.sending import PROTOBUF, ROOT, after, post
from tests.core.transcripts.samples import ASK, chat_span, export, tool_span

RESOURCES = [
    [ROOT, chat_span(2, f"{ASK} with swordfish"), tool_span(5, "refund")],
    [tool_span(3, "login", '{"password": "swordfish"}'), tool_span(4, "get_order")],
]


def encoded(spans):
    ids = ("traceId", "spanId", "parentSpanId")
    spans = [each | {key: base64.b64encode(bytes.fromhex(each[key])).decode() for key in ids} for each in spans]
    return ParseDict(export(*spans), ExportTraceServiceRequest()).SerializeToString()


def state_after(sender, *bodies, seconds=0):
    with transaction.atomic():
        for body in bodies:
            assert post(sender, body, PROTOBUF).status_code == 200
            after(seconds=seconds)
        after(minutes=11)
        run = Run.objects.get()
        state = run.transcript(), run.success, run.steps, run.status, list(Evidence.objects.values_list("facts"))
        transaction.set_rollback(True)
    return state


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("seconds", [1, 1_200])
def test_a_resend_after_a_cut_between_resources_gives_what_one_whole_send_gives(sender, order, seconds):
    first, second = map(encoded, RESOURCES[::order])
    whole = state_after(sender, first + second)
    assert [call.tool for call in whole[0].tool_calls] == ["login", "get_order", "refund"]
    assert state_after(sender, first, first + second, seconds=seconds) == whole


def test_any_other_cut_is_refused_and_with_gzip_every_cut_is(sender):
    first, second = map(encoded, RESOURCES)
    body, packed = first + second, gzip.compress(first + second)
    cuts = {*range(1, len(body), 37), len(first) - 1, len(first) + 1, len(body) - 1} - {len(first)}
    assert {post(sender, body[:size], PROTOBUF).status_code for size in cuts} == {400}
    zipped = {"Content-Encoding": "gzip"}
    assert {post(sender, packed[:size], PROTOBUF, **zipped).status_code for size in range(len(packed) - 1, 0, -13)} == {
        400
    }
    assert not Trace.objects.exists()
