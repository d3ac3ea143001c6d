"""Aider's chat history, which is known only so that it can be refused with the reason."""

from orgchart.errors import Invalid
from procedures_app.core.transcripts.content import Record
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.format import Format


def read(records: list[Record], conversation: Conversation) -> None:
    raise Invalid.at("messages", "This is Aider's chat history. It names no tools, so nothing can be learned from it.")


FORMAT = Format(
    name="Aider",
    give="`.aider.chat.history.md`",
    notes="Refused: it names no tools, so nothing can be learned from it.",
    keys=("text_file text",),
    read=read,
    recognises=lambda record: "text_file" in record and "# aider chat started at " in str(record.get("text"))[:1000],
    files=(".aider.chat.history.md", "*aider.chat.history*.md"),
)
