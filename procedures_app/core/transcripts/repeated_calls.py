"""Tells a call that a log wrote again from one that the model made again."""

from typing import Any

from procedures_app.core.transcripts.transcript import ToolCall


class RepeatedCalls:
    """Some hosts repeat a call in their next row, and some models give many calls one id.

    So a call with the id, tool and arguments of an earlier one counts only if each gets a result of its own.
    """

    def __init__(self) -> None:
        self._latest: dict[str, ToolCall] = {}  # By a call's id.
        self._held: dict[int, tuple[ToolCall, ToolCall]] = {}  # Each repeat, with the call that it repeats.
        self._answered: set[int] = set()

    def hold(self, call: ToolCall, call_id: Any) -> bool:
        """Note a call, and return whether it must wait for a result before it counts."""
        earlier = self._latest.get(str(call_id))
        if earlier and (earlier.tool, earlier.arguments) == (call.tool, call.arguments):
            self._held[id(call)] = call, earlier
        elif call_id:
            self._latest[str(call_id)] = call
        return id(call) in self._held

    def answered(self, call: ToolCall) -> tuple[ToolCall, bool]:
        """Return the call that takes this one's result, and whether that call counts only from now."""
        _, earlier = self._held.get(id(call), (call, call))
        is_new = earlier is not call and id(earlier) in self._answered
        self._answered.add(id(earlier))
        return (call, True) if is_new else (earlier, False)
