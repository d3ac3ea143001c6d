"""Evaluations in log records. Each is stored as a child of the span that it judges, with only its verdict."""

import hashlib
import time
from collections.abc import Iterator
from typing import Any

from orgchart.errors import Invalid
from procedures_app.core.transcripts.content import objects
from procedures_app.core.transcripts.traces.spans import Span, read_span
from procedures_app.runs.traces import EVALUATION_ID_START

_NO_SPAN = "f" * 16  # The parent of an evaluation of the whole trace. Without one it would pass for the root.
_NO_TRACE = "An evaluation needs the id of the trace that it judges. Emit it in the context of one of its spans."


def raw_evaluations(export: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Yield each evaluation's record unparsed, with its path. Not every SDK gives a record its event's name."""
    for resource, at in objects(export.get("resourceLogs"), "resourceLogs"):
        for scope, scope_at in objects(resource.get("scopeLogs"), f"{at}.scopeLogs"):
            for record, path in objects(scope.get("logRecords"), f"{scope_at}.logRecords"):
                pairs = record.get("attributes")
                keys = (pair.get("key") for pair in pairs if isinstance(pair, dict)) if isinstance(pairs, list) else ()
                if any(str(key).startswith("gen_ai.evaluation.") for key in keys):
                    yield record, path


def read_evaluation(record: dict[str, Any], path: str) -> Span:
    if not str(record.get("traceId") or "").strip("0"):
        raise Invalid.at(f"{path}.traceId", _NO_TRACE)
    span_id = record["spanId"] if str(record.get("spanId") or "").strip("0") else _NO_SPAN
    judged = read_span({"traceId": record["traceId"], "spanId": span_id, "attributes": record["attributes"]}, path)
    digest = hashlib.sha256(f"{judged.span_id} {judged.scores}".encode()).hexdigest()
    return Span(
        trace_id=judged.trace_id,
        span_id=(EVALUATION_ID_START + digest)[:16],  # The same if the record is sent again.
        parent_id=judged.span_id,
        start=time.time_ns(),  # After the trace's own spans, the first of which says when the run began.
        error=None,
        attributes={},
        scores=judged.scores,
    )
