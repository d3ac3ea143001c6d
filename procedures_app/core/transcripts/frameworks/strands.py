"""A session that Strands Agents saved: Bedrock's messages, one a file."""

from procedures_app.core.transcripts.content import Record, an_object, objects
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format
from procedures_app.core.transcripts.messages import history


def read(records: list[Record], conversation: Conversation) -> None:
    conversation.name_session("strands" if records[0][0].get("created_at") else None, unique_with=records[0][0])
    for record, at in records:
        # A guardrail's replacement stands for the message, which the file still has.
        message = an_object(record.get("redact_message") or record.get("message") or {}, f"{at}.message")
        parts = objects(message.get("content"), f"{at}.message.content")
        speaker = None if any("toolResult" in part for part, _ in parts) else message.get("role")
        used = an_object(message.get("metadata") or {}, f"{at}.message.metadata").get("usage")
        conversation.at(record.get("created_at"), speaker, tokens_in(used, "totalTokens") or None)
        history.read_one(message, f"{at}.message", conversation)


FORMAT = Format(
    name="Strands Agents",
    give="The folder of a `FileSessionManager`",
    notes="Each agent of a session is a run.",
    keys=("message message_id created_at",),
    read=read,
    folders=("messages",),
)
