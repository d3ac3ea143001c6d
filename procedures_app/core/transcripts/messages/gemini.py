"""The function parts of the Gemini API, as its REST form or its Python SDK spells them."""

from typing import Any

from procedures_app.core.transcripts.content import an_object
from procedures_app.core.transcripts.conversation import Conversation

_CALLS, _RESPONSES = ("functionCall", "function_call"), ("functionResponse", "function_response")


def recognises(part: dict[str, Any]) -> bool:
    return any(part.get(key) for key in (*_CALLS, *_RESPONSES))


def read(part: dict[str, Any], path: str, conversation: Conversation) -> None:
    key = next(key for key in (*_CALLS, *_RESPONSES) if part.get(key))
    function = an_object(part[key], f"{path}.{key}")
    name, call_id = function.get("name"), function.get("id")
    if key in _CALLS:
        conversation.call(name, function.get("args"), path=f"{path}.{key}.name", call_id=call_id)
    else:
        result, failed = outcome_of(function.get("response"))
        conversation.answer(result, call_id=call_id, tool=name, failed=failed)


def outcome_of(response: Any) -> tuple[Any, bool]:
    """Return a tool's result and whether it failed. The API reserves the keys `output` and `error` for these."""
    if isinstance(response, dict) and response.keys() <= {"output", "error", "result"}:
        if response.get("error"):
            return response["error"], True
        return response.get("output", response.get("result")), False
    if isinstance(response, dict) and response.get("status") == "error":  # As Google's ADK asks tools to say it.
        return response.get("error_message") or response, True
    return response, False
