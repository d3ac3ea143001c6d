"""A session of Goose, as it exports one, or as its earlier releases kept it: a message a line."""

import re
from typing import Any

from procedures_app.core.text.tags import without_blocks
from procedures_app.core.transcripts.content import Record, an_object, objects, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format, Json
from procedures_app.core.transcripts.messages import with_role

_REQUESTS = ("toolRequest", "frontendToolRequest")
_LEFT_OUT = (
    "redactedThinking", "toolConfirmationRequest", "actionRequired", "systemNotification", "contextLengthExceeded",
    "summarizationRequested", "conversationCompacted",
)  # fmt: skip
_INJECTED = re.compile(r"<(info-msg|turn-context)>")


def recognises(record: Json) -> bool:
    parts = record["content"] if isinstance(record.get("content"), list) else []
    has_a_call = any(type(part) is dict and part.get("type") in (*_REQUESTS, "toolResponse") for part in parts)
    is_marked = isinstance(record.get("metadata"), dict) and "userVisible" in record["metadata"]
    return has_a_call or is_marked or {"working_dir", "message_count"} <= record.keys()


def records_in(data: Json) -> list[Any] | None:
    return [data] if "working_dir" in data and isinstance(data.get("conversation"), list) else None


def read(records: list[Record], conversation: Conversation) -> None:
    for record, at in records:
        if "role" in record:
            _read_message(record, at, conversation)
        elif "working_dir" in record:
            conversation.name_session(record.get("id"), unique_with=record.get("created_at"))  # Such as 20260914_1.
            conversation.notes.folder(record["working_dir"])
            total = tokens_in(record.get("accumulated_usage"), "total_tokens")
            conversation.cost.tokens = total or tokens_in(record, "accumulated_total_tokens")
            for message, place in objects(record.get("conversation"), f"{at}.conversation"):
                _read_message(message, place, conversation)
        else:
            conversation.count_unread("record", record.get("type"))


def _read_message(message: Json, path: str, conversation: Conversation) -> None:
    parts = list(objects(message.get("content"), f"{path}.content"))
    has_results = any(part.get("type") == "toolResponse" for part, _ in parts)
    conversation.at(message.get("created"), None if has_results else message.get("role"))
    is_shown = an_object(message.get("metadata") or {}, f"{path}.metadata").get("userVisible") is not False
    for part, at in parts:
        if part.get("type") in _REQUESTS:
            if call := an_object(an_object(part.get("toolCall"), f"{at}.toolCall").get("value") or {}, at):
                conversation.call(call.get("name"), call.get("arguments"), path=f"{at}.name", call_id=part.get("id"))
            else:
                conversation.count_unread("call with no name")
        elif part.get("type") == "toolResponse":
            result, failed = _outcome(an_object(part.get("toolResult"), f"{at}.toolResult"), at)
            conversation.answer(result, call_id=part.get("id"), failed=failed)
        elif is_shown and part.get("type") not in _LEFT_OUT:
            text = without_blocks(text_of([part], at), _INJECTED)
            if (role := message.get("role")) in ("user", "assistant"):
                conversation.say(role, text)
            else:
                conversation.count_unread("role", role)
            with_role.count_unknown_parts([part], conversation)


def _outcome(result: Json, path: str) -> tuple[Any, bool]:
    if result.get("status") == "error":
        return result.get("error"), True
    value = result["value"] if isinstance(result.get("value"), dict) else {"content": result.get("value")}
    # A tool may give its output twice: once for the model, and once for the user.
    parts = [part for part, at in objects(value.get("content"), path) if _is_for_the_model(part.get("annotations"))]
    return parts or value.get("structuredContent"), value.get("isError") is True


def _is_for_the_model(notes: Any) -> bool:
    return not isinstance(notes, dict) or notes.get("audience") != ["user"]


FORMAT = Format(
    name="Goose",
    give="`goose session export --format json`, or an older `.jsonl`",
    keys=("working_dir conversation", "role content"),
    read=read,
    recognises=recognises,
    shares=lambda record: "role" in record,
    records_in=records_in,
)
