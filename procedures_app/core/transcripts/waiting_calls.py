"""The calls of a model's latest reply that have no result yet."""

from collections import defaultdict, deque
from typing import Any

from procedures_app.core.transcripts.transcript import ToolCall


class WaitingCalls:
    def __init__(self) -> None:
        self._queues: dict[tuple[str, ...], deque[ToolCall]] = defaultdict(deque)
        self._answered: set[int] = set()

    def add(self, call: ToolCall, call_id: Any) -> None:
        own = [("id", str(call_id))] if call_id else [("no id",), ("no id", call.tool)]
        for key in (*own, ("any",), ("any", call.tool)):
            self._queues[key].append(call)

    def remove(self, call: ToolCall) -> None:
        self._answered.add(id(call))

    def with_id(self, call_id: Any) -> ToolCall | None:
        return self._first(("id", str(call_id))) if call_id else None

    def first(self, tool: Any, *, without_id: bool) -> ToolCall | None:
        kind = "no id" if without_id else "any"
        return self._first((kind, str(tool)) if tool else (kind,))

    def _first(self, key: tuple[str, ...]) -> ToolCall | None:
        queue = self._queues.get(key)
        while queue and id(queue[0]) in self._answered:
            queue.popleft()
        return queue[0] if queue else None
