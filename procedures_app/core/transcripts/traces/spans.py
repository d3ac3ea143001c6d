"""OpenTelemetry spans out of JSON: OTLP, Tempo's export, or a list as the Python SDK and Phoenix write them."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from orgchart.errors import Invalid
from procedures_app.core.transcripts.content import an_object, as_text, join, objects
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.media import without_media
from procedures_app.core.transcripts.scores import verdict_of
from procedures_app.core.transcripts.traces.attributes import (
    ORIGIN_ATTRIBUTES,
    conversation_of,
    has_tool_attributes,
    kept,
    project_of,
    repository_of,
)
from procedures_app.core.validation import made_storable

_ERROR_CODES = (2, "STATUS_CODE_ERROR", "ERROR")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(\w+\.message|choice|content\.\w+|client\.inference\.operation\.details)")
_EVALUATION = ("gen_ai.evaluation.name", "gen_ai.evaluation.score.value", "gen_ai.evaluation.score.label")
_TOKENS = [
    ("gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"),
    ("gen_ai.usage.prompt_tokens", "gen_ai.usage.completion_tokens"),
    ("llm.token_count.prompt", "llm.token_count.completion"),
]
_LONGEST_ORIGIN = 501  # Too long for a name or an address. Each span gets a copy.
_LAST_MOMENT = 2**63 - 1  # The largest time that a database can hold.


class Span(BaseModel):
    trace_id: str
    span_id: str
    parent_id: str  # Empty for the root.
    start: int  # Nanoseconds.
    end: int = 0
    tokens: int | None = None
    error: str | None  # Empty when it failed without a message.
    attributes: dict[str, Any]
    name: str = ""  # Kept only for a tool's span. Another span's name may be a query or a URL.
    conversation: str = ""  # A hash of the conversation's id.
    project: str = ""
    repository: str = ""
    message_events: int = 0  # The number of messages in span events, which are not read.
    lost_attributes: bool = False  # Whether the sender's limit cut off some attributes.
    scores: list[bool] = []  # What its evaluations say of the outcome. Their names and explanations are not kept.


def recognises(data: Any) -> bool:
    if isinstance(data, list):
        return bool(data) and is_span(data[0])
    return isinstance(data, dict) and ("resourceSpans" in data or "batches" in data)


def is_span(data: Any) -> bool:
    return isinstance(data, dict) and (
        {"traceId", "spanId"} <= data.keys() or (isinstance(data.get("context"), dict) and "span_id" in data["context"])
    )


def raw_spans(data: Any, path: str = "") -> Iterator[tuple[dict[str, Any], str]]:
    """Yield each span unparsed, with its path, so that a caller can refuse one and keep the rest."""
    if isinstance(data, list):
        yield from objects(data, path)
        return
    key = "batches" if "batches" in an_object(data, path) else "resourceSpans"
    for resource, at in objects(data.get(key), join(path, key)):
        origin = _origin_of(resource.get("resource"))
        for scopes in ("scopeSpans", "instrumentationLibrarySpans"):
            for scope, scope_at in objects(resource.get(scopes), f"{at}.{scopes}"):
                for span, span_at in objects(scope.get("spans"), f"{scope_at}.spans"):
                    span = span | {"resource": {"attributes": origin}} if origin else span
                    yield with_hex_ids(span) if key == "batches" else span, span_at


def _origin_of(resource: Any) -> dict[str, Any]:
    with suppress(Invalid):
        attributes = _attributes(an_object(resource, "").get("attributes"), "")
        return {key: attributes[key][:_LONGEST_ORIGIN] for key in ORIGIN_ATTRIBUTES if type(attributes.get(key)) is str}
    return {}


def with_hex_ids(span: dict[str, Any]) -> dict[str, Any]:
    """Convert a span's ids from base64, which Tempo writes as Protobuf's JSON does, to hexadecimal."""
    return span | {
        key: base64.b64decode(span[key]).hex()
        for key in ("traceId", "spanId", "parentSpanId")
        if re.fullmatch("[A-Za-z0-9+/]{22}==|[A-Za-z0-9+/]{11}=", str(span.get(key)))
    }


def read_span(span: dict[str, Any], path: str) -> Span:
    span = made_storable(span, (path,))
    context = an_object(span.get("context") or {}, f"{path}.context")
    parent = span.get("parentSpanId") or span.get("parent_id")
    attributes = _attributes(span.get("attributes"), f"{path}.attributes")
    events, origin = span.get("events"), _origin_of(span.get("resource"))
    return Span(
        trace_id=_id(span.get("traceId") or context.get("trace_id"), 32, f"{path}.traceId"),
        span_id=_id(span.get("spanId") or context.get("span_id"), 16, f"{path}.spanId"),
        parent_id=_id(parent, 16, f"{path}.parentSpanId") if parent and parent != "0" * 16 else "",
        start=_moment(span, "start", path),
        end=_end(span),
        tokens=next((count for keys in _TOKENS if (count := tokens_in(attributes, *keys)) is not None), None),
        error=_error(span, path),
        attributes=kept(attributes),
        name=as_text(span.get("name") or "") if has_tool_attributes(attributes) else "",
        conversation=conversation_of(attributes),
        project=project_of(attributes) or project_of(origin),
        repository=repository_of(attributes) or repository_of(origin),
        message_events=sum(map(_is_a_message, events)) if isinstance(events, list) else 0,
        lost_attributes=span.get("droppedAttributesCount") not in (None, 0, "0"),
        scores=_scores(attributes, events, path),
    )


def _scores(attributes: dict[str, Any], events: Any, path: str) -> list[bool]:
    """Return the verdicts of a span's evaluations. The conventions put them in events, some senders in attributes."""
    evaluations = [attributes] + [
        _attributes(event.get("attributes"), f"{path}.events.{number}.attributes")
        for number, event in enumerate(events if isinstance(events, list) else [])
        if isinstance(event, dict) and event.get("name") == "gen_ai.evaluation.result"
    ]
    said = {verdict_of(*map(each.get, _EVALUATION)) for each in evaluations if "error.type" not in each}
    return sorted(verdict for verdict in said if verdict is not None)


def _is_a_message(event: Any) -> bool:
    return isinstance(event, dict) and bool(_MESSAGE_EVENT.fullmatch(str(event.get("name"))))


def _id(value: Any, digits: int, path: str) -> str:
    text = value.lower().removeprefix("0x") if isinstance(value, str) else ""
    if not re.fullmatch(f"[0-9a-f]{{{digits}}}", text) or not text.strip("0"):
        raise Invalid.at(path, f"An id is {digits} hexadecimal digits, not all zero.")
    return text


def _moment(span: dict[str, Any], which: str, path: str) -> int:
    try:
        if isinstance(given := span.get(f"{which}_time"), str):
            moment = int(datetime.fromisoformat(given).timestamp() * 1e9)
        else:
            moment = int(span.get(f"{which}TimeUnixNano") or given or 0)
        return min(max(moment, 0), _LAST_MOMENT)
    except (TypeError, ValueError, OverflowError):
        raise Invalid.at(f"{path}.{which}TimeUnixNano", "This is not a time.") from None


def _end(span: dict[str, Any]) -> int:
    """Return a span's end time, or 0 if it is invalid. Only a run's duration needs it, so the span is not refused."""
    with suppress(Invalid):
        return _moment(span, "end", "")
    return 0


def _error(span: dict[str, Any], path: str) -> str | None:
    status = an_object(span.get("status") or {}, f"{path}.status")
    if status.get("code", status.get("status_code", span.get("status_code"))) not in _ERROR_CODES:
        return None
    message = status.get("message") or status.get("description") or span.get("status_message")
    for event, at in objects(span.get("events"), f"{path}.events"):
        message = message or _attributes(event.get("attributes"), f"{at}.attributes").get("exception.message")
    return str(without_media(as_text(message or "")))


def _attributes(pairs: Any, path: str) -> dict[str, Any]:
    if isinstance(pairs, dict):
        return pairs
    return {str(pair.get("key")): _value(pair.get("value"), f"{at}.value") for pair, at in objects(pairs, path)}


def _value(value: Any, path: str) -> Any:
    value = an_object(value or {}, path)
    if "kvlistValue" in value:
        return _attributes(an_object(value["kvlistValue"], path).get("values"), path)
    if "arrayValue" in value:
        return [_value(item, at) for item, at in objects(an_object(value["arrayValue"], path).get("values"), path)]
    if re.fullmatch(r"-?[0-9]{1,20}", str(value.get("intValue"))):
        return int(value["intValue"])
    return next((value[key] for key in ("stringValue", "boolValue", "doubleValue") if key in value), None)
