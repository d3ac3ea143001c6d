"""The tool blocks of Amazon Bedrock's Converse API."""

from typing import Any

from procedures_app.core.transcripts.content import an_object, as_text, objects
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.media import LEFT_OUT


def recognises(block: dict[str, Any]) -> bool:
    return bool(block.get("toolUse") or block.get("toolResult"))


def read(block: dict[str, Any], path: str, conversation: Conversation) -> None:
    if block.get("toolUse"):
        use = an_object(block["toolUse"], f"{path}.toolUse")
        conversation.call(use.get("name"), use.get("input"), path=f"{path}.toolUse.name", call_id=use.get("toolUseId"))
        return
    result = an_object(block["toolResult"], f"{path}.toolResult")
    blocks = objects(result.get("content"), f"{path}.toolResult.content")
    values = [each.get("text", each.get("json", _without_bytes(each))) for each, _ in blocks]
    value = values[0] if len(values) == 1 else "\n".join(map(as_text, values))
    conversation.answer(value, call_id=result.get("toolUseId"), failed=result.get("status") == "error")


def _without_bytes(block: dict[str, Any]) -> dict[str, Any]:
    """Remove a block's file contents. The SDKs hold raw bytes, which a log may have as Python's repr or as numbers."""
    files = {kind: each for kind, each in block.items() if isinstance(each, dict) and type(each.get("source")) is dict}
    return block | {
        kind: each | {"source": {"bytes": LEFT_OUT}} for kind, each in files.items() if "bytes" in each["source"]
    }
