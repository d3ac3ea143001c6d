"""Pydantic AI's messages: requests to the model and its responses, each a list of parts."""

import re

from procedures_app.core.transcripts.content import Record, objects, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format, Json

_LEFT_OUT = re.compile(r"system-prompt|thinking|file|speech|compaction|retry-.+|instruction.*|capability.*|.+-delta")


def read(records: list[Record], conversation: Conversation) -> None:
    # Not the first run's id, nor the conversation's: many runs may start from one saved history.
    conversation.id = run_id if isinstance(run_id := records[-1][0].get("run_id"), str) and len(run_id) == 36 else None
    for message, path in records:
        if message.get("kind") == "response":
            used = tokens_in(message.get("usage"), "input_tokens", "output_tokens", "request_tokens", "response_tokens")
            conversation.at(message.get("timestamp"), "assistant", used)
        elif message.get("kind") != "request":
            conversation.count_unread("message", message.get("kind"))
        for part, at in objects(message.get("parts"), f"{path}.parts"):
            _read_part(part, at, conversation)


def _read_part(part: Json, path: str, conversation: Conversation) -> None:
    kind, tool, call_id = str(part.get("part_kind")), part.get("tool_name"), part.get("tool_call_id")
    if kind == "user-prompt":
        conversation.at(part.get("timestamp"), "user")
        conversation.say("user", text_of(part.get("content"), f"{path}.content"))
    elif kind == "text":
        conversation.say("assistant", text_of(part.get("content"), f"{path}.content"))
    elif kind.endswith("tool-call"):
        conversation.call(tool, part.get("args"), path=f"{path}.tool_name", call_id=call_id)
    elif kind.endswith("tool-return") or (kind == "retry-prompt" and tool):
        conversation.at(part.get("timestamp"))
        failed = kind == "retry-prompt" or part.get("outcome") not in (None, "success", "skipped")
        conversation.answer(part.get("content"), call_id=call_id, tool=tool, failed=failed)
    elif not _LEFT_OUT.fullmatch(kind):
        conversation.count_unread("part", kind)


FORMAT = Format(
    name="Pydantic AI",
    give="`all_messages_json()`",
    notes="A call that the model was told to retry is a failed one.",
    keys=("kind=request parts", "kind=response parts"),
    read=read,
)
