"""The calls and results of OpenAI's Chat Completions. Some SDKs for JavaScript spell their keys in camel case."""

from typing import Any

from procedures_app.core.transcripts.content import an_object, objects
from procedures_app.core.transcripts.conversation import Conversation

KEYS = ("tool_calls", "toolCalls", "function_call")


def read_calls(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    key = "tool_calls" if message.get("tool_calls") else "toolCalls"
    for call, at in objects(message.get(key), f"{path}.{key}"):
        function = an_object(call.get("function") or call.get("custom") or call, f"{at}.function")
        arguments = function.get("arguments", function.get("input", function.get("args")))
        conversation.call(function.get("name"), arguments, path=f"{at}.function.name", call_id=call.get("id"))
    if message.get("function_call"):  # The API's older form.
        function = an_object(message["function_call"], f"{path}.function_call")
        conversation.call(function.get("name"), function.get("arguments"), path=f"{path}.function_call.name")


def read_result(message: dict[str, Any], conversation: Conversation) -> None:
    call_id, failed = message.get("tool_call_id") or message.get("toolCallId"), message.get("status") == "error"
    conversation.answer(message.get("content"), call_id=call_id, tool=message.get("name"), failed=failed)
