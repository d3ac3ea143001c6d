"""Reads a message that has a role, passing each of its parts to the reader for that provider."""

import re
from typing import Any, Literal

from procedures_app.core.transcripts.content import has_text, is_left_out, kind_of, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.messages import anthropic, bedrock, gemini, openai_chat, vercel

_PART_READERS = (anthropic, bedrock, gemini, vercel)
_SPEAKERS: dict[str, Literal["user", "assistant"]] = {
    "user": "user", "human": "user", "assistant": "assistant", "model": "assistant", "ai": "assistant",
}  # fmt: skip
_KEYS_KNOWN = ("parts", "toolInvocations", "internal_chat_message_metadata_passthrough", *openai_chat.KEYS)
_MAY_HOLD_CALLS = re.compile(r"(?i)tool|call|function|action|message|step")


def recognises(message: dict[str, Any]) -> bool:
    return isinstance(message.get("role"), str)


def read(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    role, key = message["role"].lower(), "parts" if message.get("parts") else "content"
    content, at = message.get(key), f"{path}.{key}"
    if isinstance(content, dict) and role in _SPEAKERS:
        content = content["parts"] if isinstance(content.get("parts"), list) else [content]
    has_calls = isinstance(content, list) and any(map(_reader_of, content))
    if role in ("system", "developer"):
        return
    if role in ("tool", "function") and not has_calls:
        openai_chat.read_result(message, conversation)
        return
    if role not in _SPEAKERS and not has_calls:
        conversation.count_unread("role", message["role"])
        return
    speaker = _SPEAKERS.get(role, "user")
    if speaker == "assistant":
        conversation.next_reply()
    if isinstance(content, list) and has_calls:
        for number, part in enumerate(content):
            read_part(speaker, part, f"{at}.{number}", conversation)
    else:
        conversation.say(speaker, text_of(content, at))
        count_unknown_parts(content, conversation)
        # Only here: a message with call parts repeats the same calls in `toolInvocations`.
        vercel.read_invocations(message, path, conversation)
    openai_chat.read_calls(message, path, conversation)
    for name, value in message.items():
        if name not in _KEYS_KNOWN and value and isinstance(value, dict | list) and _MAY_HOLD_CALLS.search(name):
            conversation.count_unread("key", name)


def read_part(speaker: Literal["user", "assistant"], part: Any, path: str, conversation: Conversation) -> None:
    if reader := _reader_of(part):
        reader.read(part, path, conversation)
    else:
        conversation.say(speaker, text_of([part], path))
        count_unknown_parts([part], conversation)


def count_unknown_parts(content: Any, conversation: Conversation) -> None:
    for part in content if isinstance(content, list) else ():
        if not has_text(part) and not is_left_out(part):
            conversation.count_unread("part", kind_of(part))


def _reader_of(part: Any) -> Any:
    return next((reader for reader in _PART_READERS if isinstance(part, dict) and reader.recognises(part)), None)
