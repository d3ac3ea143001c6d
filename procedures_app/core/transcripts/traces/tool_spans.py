"""Reads the call in a tool's span, removing the wrappers that instrumentations put around arguments and results."""

import ast
import re
from contextlib import suppress
from typing import Any

from orgchart.errors import Invalid, TooLarge
from procedures_app.core.transcripts.traces.attributes import first_of, has_tool_attributes, parsed_if_json
from procedures_app.core.transcripts.traces.entries import Call, as_key
from procedures_app.core.transcripts.traces.spans import Span
from procedures_app.core.validation import made_storable, read_json

# The attributes that GenAI, OpenInference, Vercel AI, OpenLLMetry, Google's ADK and earlier pydantic-ai use.
_NAME = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_CALL_ID = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments", "input.value", "ai.toolCall.args", "ai.toolCall.input", "traceloop.entity.input",
    "gcp.vertex.agent.tool_call_args", "tool_arguments",
)  # fmt: skip
_RESULT = (
    "gen_ai.tool.call.result", "output.value", "ai.toolCall.result", "ai.toolCall.output", "traceloop.entity.output",
    "gcp.vertex.agent.tool_response", "tool_response",
)  # fmt: skip
_HANDOFF = re.compile(r"handoff\b")  # OpenInference gives a handoff of the Agents SDK a tool's span, with no tool.
_MERGED = "(merged tools)"  # ADK's sum of parallel calls, each of which has its own span.
_GENERIC_ERROR = "Error running tool"  # The Agents SDK's status. The cause is in what the model was told.
_LONGEST_PYTHON = 10_000


def is_tool(span: Span) -> bool:
    name = first_of(span.attributes, _NAME)
    return has_tool_attributes(span.attributes) and name != _MERGED and not (name is None and _HANDOFF.match(span.name))


def call_in(span: Span) -> Call:
    attributes = span.attributes
    tool = first_of(attributes, _NAME) or span.name.removeprefix("execute_tool").strip() or None
    call = Call(span, tool, _arguments(span), str(first_of(attributes, _CALL_ID) or ""), _result(span))
    if message := _tool_message(parsed_if_json(call.result)):
        call.result, call.failed = message.get("content"), message.get("status") == "error"
        call.call_id = str(message.get("tool_call_id") or call.call_id)
    if span.error is not None or attributes.get("error.type"):
        call.failed = True
        if span.error and not (_GENERIC_ERROR in span.error and call.result):
            call.result = span.error
    return call


def _arguments(span: Span) -> Any:
    value = parsed_if_json(first_of(span.attributes, _ARGUMENTS))
    if isinstance(value, dict) and "traceloop.span.kind" in span.attributes:
        if {"input_str", "kwargs"} <= value.keys():  # OpenLLMetry on LangChain.
            value = value["inputs"] if isinstance(value.get("inputs"), dict) else parsed_if_json(value["input_str"])
        elif value.keys() == {"args", "kwargs"} and not value["args"]:  # OpenLLMetry's decorator.
            value = value["kwargs"]
    if isinstance(value, str) and value.startswith("{'") and len(value) <= _LONGEST_PYTHON:  # LangChain's `str(dict)`.
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            parsed = parsed_if_json(as_key(ast.literal_eval(value)))
            value = parsed[0] if isinstance(parsed, list) else value
    return value


def _result(span: Span) -> Any:
    value = first_of(span.attributes, _RESULT)
    held = parsed_if_json(value) if "traceloop.span.kind" in span.attributes else None
    if isinstance(held, dict) and held.keys() == {"output", "kwargs"}:  # OpenLLMetry on LangChain.
        return held["output"]
    if isinstance(value, str) and value.startswith('"'):  # Some instrumentations write even plain text as JSON.
        with suppress(Invalid, TooLarge):
            return made_storable(read_json(value))
    return value


def _tool_message(value: Any) -> dict[str, Any] | None:
    """LangChain's `ToolMessage` in any of its three forms, alone or in a LangGraph `Command`."""
    if not isinstance(value, dict):
        return None
    if isinstance(update := value.get("update"), dict) and isinstance(messages := update.get("messages"), list):
        return _tool_message(messages[-1]) if messages else None
    message = first_of(value, ("kwargs", "data")) or value
    return message if isinstance(message, dict) and {"content", "tool_call_id"} <= message.keys() else None
