"""granian does not say whether a body that came in chunks ended properly."""

import base64
import gzip
from io import BytesIO

import pytest
from google.protobuf.json_format import ParseDict
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from procedures_app.models import Trace
from proclib.bodies import with_bounded_bodies
from tests.api.otlp.sending import PROTOBUF, ROOT, post
from tests.core.transcripts.samples import ASK, chat_span, export, tool_span

RESOURCES = [
    [ROOT, chat_span(2, f"{ASK} with swordfish"), tool_span(5, "refund")],
    [tool_span(3, "login", '{"password": "swordfish"}'), tool_span(4, "get_order")],
]


def encoded(spans):
    ids = ("traceId", "spanId", "parentSpanId")
    spans = [each | {key: base64.b64encode(bytes.fromhex(each[key])).decode() for key in ids} for each in spans]
    return ParseDict(export(*spans), ExportTraceServiceRequest()).SerializeToString()


NODE = "my-agent/1 OTel-OTLP-Exporter-JavaScript/0.223.3"
COLLECTOR = "OpenTelemetry Collector Contrib/0.165.0"


def in_chunks(body, sender, path="/v1/traces"):
    """The refusal, or None if the body is passed on."""
    environ = {"PATH_INFO": path, "REQUEST_METHOD": "POST", "CONTENT_TYPE": PROTOBUF, "wsgi.input": BytesIO(body)}
    environ |= {"HTTP_TRANSFER_ENCODING": "chunked", "HTTP_USER_AGENT": sender}
    environ |= {"HTTP_CONTENT_ENCODING": "gzip"} if body.startswith(b"\x1f\x8b") else {}
    statuses = []
    answer = b"".join(with_bounded_bodies(lambda *_: [])(environ, lambda status, _: statuses.append(status[:3])))
    return (*statuses, Status.FromString(answer).message) if statuses else None


@pytest.mark.parametrize("path", ["/v1/traces", "/v1/logs"])
def test_an_export_that_may_have_been_cut_between_resources_is_refused_with_the_cure(path):
    first, second = map(encoded, RESOURCES)
    for body in first, first + second:
        status, message = in_chunks(body, COLLECTOR, path)
        assert (status, message.endswith("with gzip, as JSON, or with a Content-Length.")) == ("411", True)


def test_an_sdk_needs_no_length_for_exactly_one_resource():
    first, second = map(encoded, RESOURCES)
    body = first + second
    assert [size for size in range(len(body) + 1) if in_chunks(body[:size], NODE) is None] == [len(first)]


def test_gzip_needs_no_length_because_every_cut_of_it_is_refused(sender):
    packed, zipped = gzip.compress(b"".join(map(encoded, RESOURCES))), {"Content-Encoding": "gzip"}
    assert in_chunks(packed, COLLECTOR) is None
    cuts = range(len(packed) - 1, 0, -13)
    assert {post(sender, packed[:size], PROTOBUF, **zipped).status_code for size in cuts} == {400}
    assert not Trace.objects.exists()
