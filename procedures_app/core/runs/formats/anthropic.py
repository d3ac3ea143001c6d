"""A message of Anthropic's Messages API that holds tool blocks. Any other has the shape of a chat message."""

from typing import Any

from procedures_app.core.runs.content import text_of
from procedures_app.core.runs.conversation import Conversation


def recognises(message: dict[str, Any]) -> bool:
    content = message.get("content")
    return (
        message.get("role") in ("user", "assistant")
        and isinstance(content, list)
        and any(_kind(block).endswith(("tool_use", "tool_result")) for block in content)
    )


def read(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    if message["role"] == "assistant":
        conversation.next_reply()
    for number, block in enumerate(message["content"]):
        at = f"{path}.content.{number}"
        # By ending, to take in the tools that the provider runs: `server_tool_use`, `web_search_tool_result`.
        if _kind(block).endswith("tool_use"):
            conversation.call(block.get("name"), block.get("input"), path=f"{at}.name", call_id=block.get("id"))
        elif _kind(block).endswith("tool_result"):
            content = block.get("content")
            failed = block.get("is_error") is True or _kind(content).endswith("_error")
            conversation.answer(content, call_id=block.get("tool_use_id"), failed=failed)
        else:
            conversation.say(message["role"], text_of([block], at))


def _kind(block: Any) -> str:
    return str(block.get("type")) if isinstance(block, dict) else ""
