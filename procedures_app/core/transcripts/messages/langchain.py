"""A LangChain message, as `dumpd`, `messages_to_dict` or `model_dump` writes it."""

from typing import Any

from procedures_app.core.transcripts.content import an_object, kind_of, objects, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.messages import openai_chat, with_role

_KINDS = ("human", "ai", "tool", "function", "system", "remove")
_REPEATED_CALLS = ("tool_use", "tool_call", "function_call", "invalid_tool_call")


def recognises(message: dict[str, Any]) -> bool:
    return "role" not in message and _kind(message) in _KINDS


def read(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    kind = _kind(message)
    for wrapper in ("kwargs", "data"):
        if wrapper in message:
            path = f"{path}.{wrapper}"
            message = an_object(message[wrapper], path)
    if kind == "human":
        conversation.say("user", text_of(message.get("content"), f"{path}.content"))
        with_role.count_unknown_parts(message.get("content"), conversation)
    elif kind == "ai":
        _read_reply(message, path, conversation)
    elif kind in ("tool", "function"):
        openai_chat.read_result(message, conversation)


def _read_reply(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    """Read a model's reply, taking each call once although `content` or `additional_kwargs` repeats it."""
    content = message.get("content")
    has_calls = message.get("tool_calls") or message.get("invalid_tool_calls")
    if has_calls and isinstance(content, list):
        content = [part for part in content if kind_of(part) not in _REPEATED_CALLS]
    with_role.read({"role": "assistant", "content": content}, path, conversation)
    for key in ("tool_calls", "invalid_tool_calls"):
        for call, at in objects(message.get(key), f"{path}.{key}"):
            if key == "tool_calls" or call.get("name"):
                conversation.call(call.get("name"), call.get("args"), path=f"{at}.name", call_id=call.get("id"))
            else:
                conversation.count_unread("call with no name")
    if not has_calls:
        at = f"{path}.additional_kwargs"
        openai_chat.read_calls(an_object(message.get("additional_kwargs") or {}, at), at, conversation)


def _kind(message: dict[str, Any]) -> str:
    name = message.get("type")
    if name == "constructor" and isinstance(message.get("id"), list) and message["id"]:
        name = message["id"][-1]
    return str(name).removesuffix("Chunk").removesuffix("Message").lower()
