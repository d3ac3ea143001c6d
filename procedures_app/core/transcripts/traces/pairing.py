"""Merges a model's request for a tool with that tool's span into one call. Either may be missing."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import replace
from heapq import merge

from procedures_app.core.transcripts.traces.entries import Call, Words, as_key

# The keys by which calls are matched, most reliable first. Each returns None if a call lacks that key.
_KEYS: list[Callable[[Call], str | None]] = [
    lambda call: as_key(call.call_id, call.tool) if call.call_id else None,
    lambda call: as_key(call.tool, call.arguments),
    lambda call: as_key(call.tool),
    lambda call: call.call_id or None,  # A span may name a tool without the prefix that the model knows it by.
]


def paired(entries: list[Words | Call], ran: list[Call]) -> list[Words | Call]:
    """Merge tool spans into the model's entries, in the model's order.

    A span that no model asked for is placed by time.
    """
    asked = [entry for entry in entries if isinstance(entry, Call)]
    spans_of: dict[Call, Call] = {}
    unasked = ran
    for key_of in _KEYS:
        waiting: dict[str | None, deque[Call]] = defaultdict(deque)
        for call in asked:
            if call not in spans_of and (key := key_of(call)):
                waiting[key].append(call)
        unasked, candidates = [], unasked
        for call in candidates:
            if same := waiting[key_of(call)]:
                spans_of[same.popleft()] = call
            else:
                unasked.append(call)
    found: list[Words | Call] = []
    for entry in entries:
        if isinstance(entry, Call) and entry in spans_of:
            found.append(_merged(entry, spans_of[entry]))
        elif isinstance(entry, Words) or not (ran and _is_framework_call(entry)):
            found.append(entry)
    return list(merge(found, unasked, key=lambda entry: entry.span.start))


def _merged(asked: Call, ran: Call) -> Call:
    # OpenInference gives a lone argument without its name.
    is_whole = isinstance(ran.arguments, dict) or (ran.arguments is not None and not asked.arguments)
    return replace(
        ran,
        tool=ran.tool or asked.tool,
        arguments=ran.arguments if is_whole else asked.arguments,
        result=asked.result if ran.result is None else ran.result,
        failed=ran.failed or asked.failed,
    )


def _is_framework_call(call: Call) -> bool:
    """Whether a call is a handoff or pydantic-ai's typed answer. These have no span even where tools do."""
    return str(call.tool).startswith(("transfer_to_", "final_result"))
