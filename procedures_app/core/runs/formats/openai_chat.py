"""A message of OpenAI's Chat Completions."""

from typing import Any

from orgchart.errors import Invalid
from procedures_app.core.runs.content import an_object, objects, text_of
from procedures_app.core.runs.conversation import Conversation


def recognises(message: dict[str, Any]) -> bool:
    return "role" in message


def read(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    role, content = message["role"], message.get("content")
    if role == "user":
        conversation.say("user", text_of(content, f"{path}.content"))
    elif role == "assistant":
        conversation.next_reply()
        conversation.say("assistant", text_of(content, f"{path}.content"))
        read_calls(message, path, conversation)
    elif role in ("tool", "function"):
        conversation.answer(content, call_id=message.get("tool_call_id"), tool=message.get("name"))
    elif role not in ("system", "developer"):
        raise Invalid.at(f"{path}.role", "Use system, developer, user, assistant or tool.")


def read_calls(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    for call, at in objects(message.get("tool_calls"), f"{path}.tool_calls"):
        function = an_object(call.get("function") or call.get("custom") or call, f"{at}.function")
        arguments = function.get("arguments", function.get("input", function.get("args")))
        conversation.call(function.get("name"), arguments, path=f"{at}.function.name", call_id=call.get("id"))
    if message.get("function_call"):  # The API's older form.
        function = an_object(message["function_call"], f"{path}.function_call")
        conversation.call(function.get("name"), function.get("arguments"), path=f"{path}.function_call.name")
