"""A LangChain message, as `dumpd`, `messages_to_dict` or `model_dump` writes it."""

from typing import Any

from procedures_app.core.runs.content import an_object, objects, text_of
from procedures_app.core.runs.conversation import Conversation
from procedures_app.core.runs.formats import openai_chat

_KINDS = ("human", "ai", "tool", "function", "system", "remove")


def recognises(message: dict[str, Any]) -> bool:
    return "role" not in message and _kind(message) in _KINDS


def read(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    kind = _kind(message)
    for wrapper in ("kwargs", "data"):
        if wrapper in message:
            path = f"{path}.{wrapper}"
            message = an_object(message[wrapper], path)
    content = message.get("content")
    if kind == "human":
        conversation.say("user", text_of(content, f"{path}.content"))
    elif kind == "ai":
        conversation.next_reply()
        conversation.say("assistant", text_of(content, f"{path}.content"))
        # The provider's own form of each call is repeated in `content` or `additional_kwargs`.
        if message.get("tool_calls") or message.get("invalid_tool_calls"):
            for key in ("tool_calls", "invalid_tool_calls"):
                for call, at in objects(message.get(key), f"{path}.{key}"):
                    if key == "tool_calls" or call.get("name"):
                        conversation.call(call.get("name"), call.get("args"), path=f"{at}.name", call_id=call.get("id"))
        else:
            at = f"{path}.additional_kwargs"
            openai_chat.read_calls(an_object(message.get("additional_kwargs") or {}, at), at, conversation)
    elif kind in ("tool", "function"):
        failed = message.get("status") == "error"
        conversation.answer(content, call_id=message.get("tool_call_id"), tool=message.get("name"), failed=failed)


def _kind(message: dict[str, Any]) -> str:
    name = message.get("type")
    if name == "constructor" and isinstance(message.get("id"), list) and message["id"]:
        name = message["id"][-1]
    return str(name).removesuffix("Chunk").removesuffix("Message").lower()
