"""Reads LangSmith's runs, flat or nested under `child_runs`. All those of one trace make one run here."""

from collections.abc import Iterator
from typing import Any

from procedures_app.core.transcripts.content import objects
from procedures_app.core.transcripts.scores import verdict_of
from procedures_app.core.transcripts.whole_runs.call_tree import Node, export_format


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("run_type"), str) and "name" in record


def trace_of(record: dict[str, Any]) -> str:
    return str(record.get("trace_id") or record.get("parent_run_id") or record.get("id") or "")


def nodes_in(record: dict[str, Any], path: str, parent: Node | None = None) -> Iterator[Node]:
    kind = record.get("run_type")
    node = Node(
        id=str(record.get("id") or path),
        parent_id=parent.id if parent else str(record.get("parent_run_id") or ""),
        trace_id=parent.trace_id if parent else trace_of(record),
        start=str(record.get("start_time") or record.get("dotted_order") or ""),
        kind="tool" if kind in ("tool", "retriever") else "model" if kind == "llm" else "other",
        name=record.get("name"),
        input=record.get("inputs"),
        output=record.get("outputs"),
        error=_without_traceback(record.get("error")) or ("" if record.get("status") == "error" else None),
        path=path,
        scores=tuple(_scores(record.get("feedback_stats"))),
        is_root=not parent and not record.get("parent_run_id"),
    )
    yield node
    for child, at in objects(record.get("child_runs"), f"{path}.child_runs"):
        yield from nodes_in(child, at, node)


def _scores(feedback: Any) -> Iterator[bool | None]:
    """Yield the verdicts in `feedback_stats`, where each key has the mean of its numbers and a count of each label."""
    for name, stats in feedback.items() if isinstance(feedback, dict) else ():
        stats = stats if isinstance(stats, dict) else {"avg": stats}
        labels = stats["values"] if isinstance(stats.get("values"), dict) else {}
        said = [verdict_of(name, label=label) for label, count in labels.items() if count]
        yield from said if said.count(None) < len(said) else [verdict_of(name, stats.get("avg"))]


def _without_traceback(error: Any) -> Any:
    return error.partition("Traceback (most recent call last)")[0].strip() or error if isinstance(error, str) else error


FORMAT = export_format(
    name="LangSmith",
    give="Runs, flat or nested",
    keys=("run_type name",),
    recognises=recognises,
    page_key="runs",
    trace_of=trace_of,
    nodes_in=nodes_in,
)
