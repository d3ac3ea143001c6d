"""An item of OpenAI's Responses. Its messages have the shape of chat messages, and are read as those."""

from typing import Any

from procedures_app.core.runs.content import as_text
from procedures_app.core.runs.conversation import Conversation, record_result

_SILENT = ("reasoning", "item_reference", "compaction", "mcp_list_tools")


def recognises(item: dict[str, Any]) -> bool:
    kind = item.get("type")
    return isinstance(kind, str) and (kind in _SILENT or kind.endswith(("_call", "_output")) or kind.startswith("mcp_"))


def read(item: dict[str, Any], path: str, conversation: Conversation) -> None:
    kind = item["type"]
    if kind.endswith("_output"):
        failed = item.get("status") == "failed"
        conversation.answer(item.get("output"), call_id=item.get("call_id") or item.get("id"), failed=failed)
    elif kind.endswith("_call"):
        # A built-in tool, such as `web_search_call`, is named by its type and carries its own result.
        name = item.get("name") if kind in ("function_call", "custom_tool_call") or "name" in item else kind[:-5]
        given = (item[key] for key in ("arguments", "input", "action", "operation", "queries", "code") if key in item)
        call_id = item.get("call_id") or item.get("id")
        call = conversation.call(name, next(given, None), path=f"{path}.name", call_id=call_id)
        if item.get("error"):
            call.error = as_text(item["error"])
        else:
            result = item.get("output") or item.get("results") or item.get("outputs")
            record_result(call, result, failed=item.get("status") == "failed")
