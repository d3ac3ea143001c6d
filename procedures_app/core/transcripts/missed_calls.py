"""Finds tool calls in input from which a reader got none. Stored, such a run would pass for one that did nothing."""

import re
from typing import Any

from procedures_app.core.transcripts.transcript import Transcript

_CALL = re.compile(r"(?i)(?:\w{1,20}[_.-])?(?:tool|function)[_.-]?(?:use|call|request|invocation)s?(?:[_.-]?event)?")
_KEYS_OF_A_KIND = ("type", "kind", "part_kind", "event", "role")
_WRITTEN_CALL = re.compile(
    r"(?m)^(?:<(?:(?:\w{1,20}:)?tool_(?:calls?|use)>|function=|function_calls>|invoke name=)|Action Input:"
    r"|<(?:execute_command|read_file|write_to_file|list_files|search_files|use_mcp_tool)>)"
    r"|<tool_call>(?=\s{0,9}\{)|\[TOOL_CALLS\](?=[\[\w])|<[|\uff5c]tool.calls?.(?:section.)?begin[|\uff5c]>"
    r'|\A\[\{"type": ?"tool_use"'
)


def sign_of_calls(records: Any, transcript: Transcript) -> str | None:
    """Return the name of the first part that is plainly a call, or None."""
    for turn in transcript.turns:
        if turn.role == "assistant" and (written := _WRITTEN_CALL.search(turn.text)):
            return written[0]
    # Results, and keys that may hold their calls. Results alone may be those of a history that was cut short.
    keys = [kind[5:-1] for kind in transcript.unread if kind.startswith("key '")]
    return _in_json(records) or (keys[0] if keys and "result with no call" in transcript.unread else None)


def _in_json(value: Any) -> str | None:
    if isinstance(value, dict):
        kinds = [value[key] for key in _KEYS_OF_A_KIND if isinstance(value.get(key), str)]
        holders = [key for key, held in value.items() if held and isinstance(held, dict | list)]
        # `usage` counts the uses of a provider's own tools, even when there were none.
        inner = (held for key, held in value.items() if key not in ("usage", "stats"))
        return next(filter(_CALL.fullmatch, kinds + holders), None) or next(filter(None, map(_in_json, inner)), None)
    return next(filter(None, map(_in_json, value)), None) if isinstance(value, list) else None
