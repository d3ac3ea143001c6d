"""Reads the messages in a span, in the conventions of GenAI (whole or indexed), OpenInference or Vercel AI."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from procedures_app.core.transcripts.content import looks_like_json
from procedures_app.core.transcripts.traces.attributes import FILE_PARTS, first_of, parsed_if_json

_INDEXED = re.compile(r"([0-9]{1,6})\.(?:message\.|message_content\.|tool_call\.)?(?:function\.)?(.+)")
_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "model": "assistant", "ai": "assistant"}
_TEXTS = ("text", "input_text", "output_text")
_CALLS = ("tool_call", "server_tool_call", "tool-call", "tool_use")
_RESULTS = ("tool_call_response", "server_tool_call_response", "tool-result", "tool_result")
_NOT_KEPT = (*FILE_PARTS, "reasoning", "thinking", "redacted_thinking", "compaction")


class Part(NamedTuple):
    kind: str  # "user" or "assistant" for words; "call"; "result"; or "unread", whose value is (what, kind).
    value: Any  # The words, arguments or result.
    tool: Any = None
    call_id: str = ""
    failed: bool = False


def sent_parts(attributes: dict[str, Any]) -> list[Part]:
    prompt = parsed_if_json(attributes.get("ai.prompt"))
    whole = first_of(attributes, ("gen_ai.input.messages", "ai.prompt.messages"))
    if whole is None and isinstance(prompt, dict):
        whole = prompt.get("messages") or [{"role": "user", "content": prompt.get("prompt")}]
        whole = prompt["prompt"] if isinstance(prompt.get("prompt"), list) else whole
    return _first_found(whole, attributes, ("gen_ai.prompt", "llm.input_messages"), None)


def answered_parts(attributes: dict[str, Any]) -> list[Part]:
    whole = attributes.get("gen_ai.output.messages")
    return _first_found(whole, attributes, ("gen_ai.completion", "llm.output_messages"), "assistant") or [
        *_words("assistant", first_of(attributes, ("ai.response.text", "ai.response.object"))),
        *map(_call, _objects(attributes.get("ai.response.toolCalls"))),
    ]


def last_request_in(value: Any) -> str | None:
    """Return the user's last message in an agent's input, or None if the input is not a chat's messages."""
    value = parsed_if_json(value)
    messages = _objects(value.get("messages") if isinstance(value, dict) else value)
    found = (part for message in reversed(messages) for part in _of_message(_out_of_langchain(message), None))
    return next((part.value for part in found if part.kind == "user"), None)


def tool_definitions(attributes: dict[str, Any]) -> list[dict[str, Any]]:
    schemas = [tool.get("tool.json_schema") for tool in _numbered(attributes, "llm.tools")]
    return [
        *_objects(first_of(attributes, ("gen_ai.tool.definitions", "ai.prompt.tools"))),
        *_objects(schemas),
        *_numbered(attributes, "llm.request.functions"),
    ]


def _first_found(whole: Any, attributes: dict[str, Any], prefixes: tuple[str, ...], role: str | None) -> list[Part]:
    found = [part for message in _objects(whole) for part in _of_message(message, role)]
    for prefix in prefixes:
        messages = map(_out_of_indexed, _numbered(attributes, prefix))
        found = found or [part for message in messages for part in _of_message(message, role)]
    if not found and whole and not isinstance(parsed_if_json(whole), list):
        what = "list of messages that was cut short" if looks_like_json(whole) else "list of messages that is not JSON"
        return [Part("unread", (what, None))]
    return found


def _out_of_indexed(message: dict[str, Any]) -> dict[str, Any]:
    content = message.get("content") or [{"type": "text"} | part for part in _numbered(message, "contents")]
    # OpenLLMetry writes a list of parts as JSON.
    if message.get("role") != "tool" and any(part.get("type") in _TEXTS + _RESULTS for part in _objects(content)):
        content = parsed_if_json(content)
    return message | {"content": content or None, "tool_calls": _numbered(message, "tool_calls")}


def _out_of_langchain(message: dict[str, Any]) -> dict[str, Any]:
    inner = first_of(message, ("data", "kwargs"))
    message = message | inner if isinstance(inner, dict) else message
    return {"role": message.get("type")} | message


def _of_message(message: dict[str, Any], default_role: str | None) -> Iterator[Part]:
    role, content = message.get("role", default_role), first_of(message, ("parts", "content"))
    parts = _objects(content) if isinstance(content, list) or "parts" in message else []
    if role == "tool" and "parts" not in message and not any(part.get("toolCallId") for part in parts):
        yield Part("result", content, message.get("name"), str(message.get("tool_call_id") or ""))
        return
    texts = [first_of(part, ("content", "text")) for part in parts if part.get("type") in _TEXTS]
    text = "\n".join(text for text in texts if isinstance(text, str)) if parts else content
    yield from (_result(part) for part in parts if part.get("type") in _RESULTS and role != "assistant")
    yield from _words(role, text)
    for part in parts:
        if part.get("type") in _CALLS:
            yield _call(part)
        elif part.get("type") in _RESULTS and role == "assistant":  # The result of a tool that the provider ran.
            yield _result(part)
        elif part.get("type") not in _TEXTS + _RESULTS + _NOT_KEPT:
            yield Part("unread", ("part", part.get("type")))
    if not any(part.get("type") in _CALLS for part in parts):
        yield from map(_call, _objects(message.get("tool_calls")))


def _call(part: dict[str, Any]) -> Part:
    call = part["function"] if isinstance(part.get("function"), dict) else part
    arguments = parsed_if_json(first_of(call, ("arguments", "input", "args", "server_tool_call")))
    call_id = str(first_of(part, ("toolCallId", "id")) or "")
    return Part("call", {} if arguments in (None, "") else arguments, first_of(call, ("name", "toolName")), call_id)


def _result(part: dict[str, Any]) -> Part:
    result = first_of(part, ("response", "result", "server_tool_call_response", "output", "content"))
    failed = part.get("is_error") is True or part.get("isError") is True
    if part.get("type") == "tool-result" and isinstance(result, dict) and "type" in result:
        failed = result["type"] in ("error-text", "error-json", "execution-denied")
        result = first_of(result, ("value", "reason"))
    call_id = str(first_of(part, ("toolCallId", "tool_use_id", "id")) or "")
    return Part("result", result, first_of(part, ("name", "toolName")), call_id, failed)


def _words(role: Any, text: Any) -> list[Part]:
    speaker = _ROLES.get(str(role))
    return [Part(speaker, text)] if speaker and isinstance(text, str) and text.strip() else []


def _objects(value: Any) -> list[dict[str, Any]]:
    value = parsed_if_json(value)
    items = map(parsed_if_json, value) if isinstance(value, list) else ()
    return [item for item in items if isinstance(item, dict)]


def _numbered(attributes: dict[str, Any], prefix: str) -> list[dict[str, Any]]:
    """`prefix.0.role` and `prefix.1.role` as a list of objects."""
    items: dict[int, dict[str, Any]] = defaultdict(dict)
    for key, value in attributes.items():
        if key.startswith(f"{prefix}.") and (match := _INDEXED.fullmatch(key, len(prefix) + 1)):
            items[int(match[1])][match[2]] = value
    return [items[number] for number in sorted(items)]
