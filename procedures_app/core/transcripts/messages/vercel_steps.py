"""One of the `steps` of a result of Vercel's AI SDK: a reply, with its calls and their results."""

from typing import Any

from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.messages import with_role


def recognises(step: dict[str, Any]) -> bool:
    return "finishReason" in step and isinstance(step.get("content"), list) and "role" not in step


def read(step: dict[str, Any], path: str, conversation: Conversation) -> None:
    with_role.read({"role": "assistant", "content": step["content"]}, path, conversation)
