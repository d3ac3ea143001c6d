"""A Langfuse trace with its observations, as its page or its API gives it, or observations alone."""

from collections.abc import Iterator
from typing import Any

from orgchart.errors import Invalid
from procedures_app.core.transcripts.content import an_object, objects
from procedures_app.core.transcripts.scores import verdict_of
from procedures_app.core.transcripts.whole_runs.call_tree import Node, export_format

_TYPES = (
    "SPAN", "EVENT", "GENERATION", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL",
)  # fmt: skip


def recognises(record: dict[str, Any]) -> bool:
    if isinstance(record.get("observations"), list):
        return "trace" in record or {"id", "timestamp"} <= record.keys() or bool(_trace_of_a_download(record))
    return record.get("type") in _TYPES and bool(record.get("traceId") or record.get("trace_id"))


def trace_of(record: dict[str, Any]) -> str:
    trace = record.get("trace") if isinstance(record.get("trace"), dict) else record
    named = record.get("traceId") or record.get("trace_id") or (trace or {}).get("id")
    return str(named or _trace_of_a_download(record) or "")


def _trace_of_a_download(record: dict[str, Any]) -> Any:
    """Return the trace id of a download from a newer server, which writes only `observations` and `scores`."""
    observations = record.get("observations") if "scores" in record else None
    first = observations[0] if isinstance(observations, list) and observations else None
    return first.get("traceId") if isinstance(first, dict) else None


def nodes_in(record: dict[str, Any], path: str) -> Iterator[Node]:
    if "observations" not in record:
        yield _observation(record, trace_of(record), path)
        return
    if isinstance(record["observations"], list) and any(isinstance(each, str) for each in record["observations"]):
        problem = "These are only the ids of observations. Export the observations, or fetch the trace by its id."
        raise Invalid.at(f"{path}.observations", problem)
    trace, trace_id = an_object(record.get("trace") or record, f"{path}.trace"), trace_of(record)
    nodes = [_observation(each, trace_id, at) for each, at in objects(record["observations"], f"{path}.observations")]
    scores = _scores(trace.get("scores") or record.get("scores"), {node.id for node in nodes if node.is_root})
    top = Node(f"trace {trace_id}", "", trace_id, "", "other", "", trace.get("input"), trace.get("output"), None, path)
    yield from [top._replace(scores=tuple(scores), is_root=True), *nodes]


def _scores(scores: Any, roots: set[str]) -> Iterator[bool | None]:
    """Yield the verdict of each score on the trace or its root. A list of traces has only the ids of scores."""
    for score in scores if isinstance(scores, list) else ():
        if not isinstance(score, dict) or (score.get("dataType") or score.get("data_type")) in ("TEXT", "CORRECTION"):
            continue
        observation = score.get("observationId") or score.get("observation_id")
        if not observation or str(observation) in roots:
            label = score.get("stringValue") or score.get("string_value")
            yield verdict_of(score.get("name"), score.get("value"), label)


def _observation(record: dict[str, Any], trace_id: str, path: str) -> Node:
    kind, problem = record.get("type"), record.get("statusMessage") or record.get("status_message") or ""
    parent_id = str(record.get("parentObservationId") or record.get("parent_observation_id") or "")
    return Node(
        id=str(record.get("id") or path),
        parent_id=parent_id,
        trace_id=trace_id,
        start=str(record.get("startTime") or record.get("start_time") or ""),
        kind="tool" if kind in ("TOOL", "RETRIEVER") else "model" if kind == "GENERATION" else "other",
        name=record.get("name"),
        input=record.get("input"),
        output=record.get("output"),
        error=problem if record.get("level") == "ERROR" else None,
        path=path,
        is_root=not parent_id,
    )


FORMAT = export_format(
    name="Langfuse",
    give="Traces with their observations, or observations",
    keys=(
        "observations trace",
        "observations id timestamp",
        *(f"type={kind} {key}" for kind in sorted(_TYPES) for key in ("traceId", "trace_id")),
    ),
    recognises=recognises,
    page_key="data",
    trace_of=trace_of,
    nodes_in=nodes_in,
)
