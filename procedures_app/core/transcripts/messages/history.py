"""Reads a list of messages, recognising each on its own, since frameworks mix providers' shapes in one history."""

from typing import Any

from procedures_app.core.transcripts.content import Record
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.format import Format
from procedures_app.core.transcripts.messages import langchain, openai_responses, vercel_steps, with_role

_READERS = (langchain, with_role, openai_responses, vercel_steps)
_KEYS = (
    "role content", "role parts", "role tool_calls", "role toolCalls", "type call_id", "type callId",
    *(f"type={kind} content" for kind in ("human", "ai", "tool", "HumanMessage", "AIMessage", "AIMessageChunk")),
    "type=constructor kwargs", "type=human data", "type=ai data", "finishReason content",
)  # fmt: skip
_NOTES = (
    "Shapes may be mixed. Vercel: model messages, UI messages or a result's `steps`; a denied call is a failed one. "
    "LangChain: as `dumpd`, `messages_to_dict` or `model_dump` writes them."
)


def recognises(message: Any) -> bool:
    return isinstance(message, dict) and any(reader.recognises(message) for reader in _READERS)


def read(records: list[Record], conversation: Conversation) -> None:
    for message, at in records:
        conversation.notes.time(message.get("createdAt"))
        read_one(message, at, conversation)


def read_one(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    reader = next((reader for reader in _READERS if reader.recognises(message)), None)
    if reader:
        reader.read(message, path, conversation)
    else:
        conversation.count_unread("item", message.get("type"))


FORMAT = Format(
    name="Model messages",
    give="A list from OpenAI chat or Responses, Anthropic, Gemini, Bedrock Converse, Vercel AI SDK 4 to 6 or LangChain",
    notes=_NOTES,
    keys=_KEYS,
    read=read,
    recognises=recognises,
)
