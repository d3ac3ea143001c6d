"""A list of messages. Each is recognised on its own, as frameworks mix providers' shapes in one history."""

from typing import Any

from orgchart.errors import Invalid
from procedures_app.core.runs.content import objects
from procedures_app.core.runs.conversation import Conversation
from procedures_app.core.runs.formats import anthropic, langchain, openai_chat, openai_responses

_READERS = (anthropic, langchain, openai_chat, openai_responses)


def recognises(message: Any) -> bool:
    return isinstance(message, dict) and any(reader.recognises(message) for reader in _READERS)


def read(messages: Any, path: str, conversation: Conversation) -> None:
    for message, at in objects(messages, path):
        read_one(message, at, conversation)


def read_one(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    for reader in _READERS:
        if reader.recognises(message):
            reader.read(message, path, conversation)
            return
    raise Invalid.at(path, "This is not an OpenAI, Anthropic or LangChain message: it has no role or known type.")
