"""What another package imports to add a transcript format."""

from procedures_app.core.transcripts.content import Record, an_object, objects, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.format import Format

__all__ = ["Conversation", "Format", "Record", "an_object", "objects", "text_of"]
