"""OpenTelemetry's spans in a file, or as the body of a run. `traces/` reads them."""

from collections.abc import Iterator

from orgchart.errors import Invalid
from procedures_app.core.transcripts.content import Record
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.format import Format, Json, Piece
from procedures_app.core.transcripts.traces import otel, spans


def recognises(record: Json) -> bool:
    return spans.recognises(record) or spans.is_span(record)


def read(records: list[Record], conversation: Conversation) -> None:
    found = [span for record, at in records for span in _spans_in(record, at.removeprefix("body"))]
    path = records[0][1].removeprefix("body").removesuffix(".0")
    otel.read([spans.read_span(*span) for span in found], path, conversation)


def split(record: Json) -> Iterator[Piece | Invalid]:
    """A collector writes one batch per line. A batch may hold several traces, and a trace may span several batches."""
    for span, path in _spans_in(record, ""):
        try:
            yield spans.read_span(span, path).trace_id, span
        except Invalid as refusal:
            yield refusal


def _spans_in(record: Json, path: str) -> Iterator[Record]:
    return spans.raw_spans(record, path) if spans.recognises(record) else iter([(record, path or "0")])


FORMAT = Format(
    name="OpenTelemetry",
    give="OTLP JSON, Tempo's export or a list of spans",
    keys=(
        "resourceSpans",
        "scopeSpans",
        "instrumentationLibrarySpans",
        "traceId spanId name",
        "traceId spanId attributes",
        "context start_time",
    ),
    read=read,
    recognises=recognises,
    records_in=lambda data: [data] if recognises(data) else None,
    split=split,
    quotes_calls=True,
)
