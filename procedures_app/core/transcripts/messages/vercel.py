"""The tool parts of Vercel's AI SDK, versions 4 to 6: of model messages, and of UI messages."""

from typing import Any

from procedures_app.core.transcripts.content import an_object, kind_of, objects
from procedures_app.core.transcripts.conversation import Conversation

_WRAPPED_OUTPUTS = ("text", "json", "content", "error-text", "error-json")
_DENIED = "The user did not allow this call."


def recognises(part: dict[str, Any]) -> bool:
    return "type" in part and (kind_of(part).startswith("tool-") or part["type"] == "dynamic-tool")


def read(part: dict[str, Any], path: str, conversation: Conversation) -> None:
    kind = kind_of(part)
    if kind == "tool-invocation" and "toolInvocation" in part:
        _read_with_its_result(an_object(part["toolInvocation"], f"{path}.toolInvocation"), path, conversation)
    elif "state" in part or kind == "dynamic-tool":  # A UI message has the tool's name in the part's type.
        _read_with_its_result({"toolName": kind.removeprefix("tool-"), **part}, path, conversation)
    elif kind == "tool-call":
        _read_call(part, path, conversation)
    elif kind in ("tool-result", "tool-error"):
        result, failed = _outcome(part)
        conversation.answer(result, call_id=part.get("toolCallId"), tool=part.get("toolName"), failed=failed)
    elif not kind.startswith("tool-approval-"):
        conversation.count_unread("part", kind)


def read_invocations(message: dict[str, Any], path: str, conversation: Conversation) -> None:
    for invocation, at in objects(message.get("toolInvocations"), f"{path}.toolInvocations"):
        _read_with_its_result(invocation, at, conversation)


def _read_call(part: dict[str, Any], path: str, conversation: Conversation) -> None:
    arguments = next((part[key] for key in ("input", "args", "rawInput") if part.get(key) is not None), None)
    conversation.call(part.get("toolName"), arguments, path=f"{path}.toolName", call_id=part.get("toolCallId") or path)


def _read_with_its_result(part: dict[str, Any], path: str, conversation: Conversation) -> None:
    _read_call(part, path, conversation)
    state, call_id = part.get("state"), part.get("toolCallId") or path
    if state in ("output-error", "output-denied"):
        conversation.answer(part.get("errorText") if state == "output-error" else _DENIED, call_id=call_id, failed=True)
    elif "output" in part or "result" in part:
        conversation.answer(part.get("output", part.get("result")), call_id=call_id)


def _outcome(part: dict[str, Any]) -> tuple[Any, bool]:
    output = part.get("output", part.get("result"))
    if part["type"] == "tool-error":
        return part.get("error"), True
    if isinstance(output, dict) and output.get("type") == "execution-denied":
        return output.get("reason") or _DENIED, True
    if isinstance(output, dict) and output.get("type") in _WRAPPED_OUTPUTS and "value" in output:
        return output["value"], output["type"].startswith("error-")
    return output, part.get("isError") is True
