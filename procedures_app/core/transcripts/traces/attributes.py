"""Which of a span's attributes are kept. A span may also hold headers, queries, images and much else."""

import json
import re
from hashlib import sha256
from typing import Any

from orgchart.errors import Invalid, TooLarge
from procedures_app.core.project_names import name_or_none
from procedures_app.core.transcripts.content import as_text, looks_like_json
from procedures_app.core.transcripts.media import LEFT_OUT, without_media
from procedures_app.core.transcripts.origin.remotes import without_credentials
from procedures_app.core.validation import made_storable, read_json

SUCCESS = "proclib.success"
_PROJECT = "proclib.project"
_REPOSITORY = ("vcs.repository.url.full", "vcs.repository.name")
ORIGIN_ATTRIBUTES = (_PROJECT, *_REPOSITORY)  # A span has these from its resource, unless it has its own.
FILE_PARTS = (
    "blob", "binary", "file", "uri", "image", "image_url", "input_image", "input_file", "input_audio", "audio",
    "image-url", "audio-url", "video-url", "document-url",
)  # fmt: skip
_KEPT = re.compile(
    r"proclib\.success$|gen_ai\.(operation\.name|request\.model$|tool\.|(input|output)\.messages"
    r"|(prompt|completion)\.\d)"
    r"|llm\.(input_messages|output_messages|tools|request\.functions)\.|llm\.request\.type$|openinference\.span\.kind"
    r"|tool\.(name|id|desc)|tool_call\.id|(input|output)\.value|tool_(arguments|response)$|gcp\.vertex\.agent\.tool_"
    r"|error\.type|traceloop\.(span\.kind|entity\.(name|input|output))"
    r"|ai\.(operationId$|toolCall\.|prompt(\.messages|\.tools)?$|response\.(text|object|toolCalls)$)"
)
_FILE_ATTRIBUTE = re.compile(r"\.message_content\.(image|audio|video|file)\.")
_MESSAGES = ("gen_ai.input.messages", "gen_ai.output.messages", "ai.prompt", "ai.prompt.messages")
# Every step of a graph repeats its whole state in these attributes, so they are kept only on a tool's span.
_TOOL_ONLY_ATTRIBUTES = ("output.value", "traceloop.entity.input", "traceloop.entity.output")
_KINDS = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind", "ai.operationId")
_CONVERSATION = (
    "gen_ai.conversation.id", "session.id", "traceloop.association.properties.thread_id",
    "traceloop.association.properties.session_id", "ai.telemetry.metadata.sessionId",
)  # fmt: skip
# An object with fewer small numbers under the keys 0, 1, 2 may be a tool's own data, and not a file's bytes.
_FEWEST_BYTES = 64


def kept(attributes: dict[str, Any]) -> dict[str, Any]:
    unused = () if has_tool_attributes(attributes) else _TOOL_ONLY_ATTRIBUTES
    return {
        key: _without_files(value, in_messages=key in _MESSAGES)
        for key, value in attributes.items()
        if _KEPT.match(key) and key not in unused and not _FILE_ATTRIBUTE.search(key)
    }


def kind_of(attributes: dict[str, Any]) -> str:
    return str(first_of(attributes, _KINDS) or "").lower()


def has_tool_attributes(attributes: dict[str, Any]) -> bool:
    if kind := kind_of(attributes):
        return kind in ("tool", "execute_tool", "ai.toolcall")
    return "gen_ai.tool.name" in attributes or "ai.toolCall.name" in attributes


def conversation_of(attributes: dict[str, Any]) -> str:
    """Return a hash of the conversation's id, since the id itself may be a session cookie or a person's address."""
    named = next((attributes[key] for key in _CONVERSATION if attributes.get(key)), None)
    return sha256(as_text(named).encode()).hexdigest() if named else ""


def project_of(attributes: dict[str, Any]) -> str:
    return name_or_none(given) or "" if isinstance(given := attributes.get(_PROJECT), str) else ""


def repository_of(attributes: dict[str, Any]) -> str:
    return without_credentials(first_of(attributes, _REPOSITORY)) or ""


def first_of(attributes: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((attributes[key] for key in keys if attributes.get(key) is not None), None)


def parsed_if_json(value: Any) -> Any:
    """Return the object or list that a string holds, with any NUL or half emoji replaced, or else the value itself."""
    try:
        return made_storable(read_json(value)) if looks_like_json(value) else value
    except (Invalid, TooLarge):
        return value


def _without_files(value: Any, *, in_messages: bool) -> Any:
    held = parsed_if_json(value)
    cleaned = without_media(_without_bytes(held, in_messages=in_messages))
    if held is value:
        return cleaned
    # Text stays as it was written, unless it held a file or had to be mended for the redactor to look inside it.
    return value if cleaned == json.loads(value) else as_text(cleaned)


def _without_bytes(value: Any, *, in_messages: bool) -> Any:
    """Remove file contents that are not in base64, such as the arrays of numbers that JavaScript writes."""
    if isinstance(value, list):
        return [_without_bytes(item, in_messages=in_messages) for item in value]
    if not isinstance(value, dict):
        return value
    if in_messages and value.get("type") in FILE_PARTS:
        return {"type": value["type"]}
    is_an_array = len(value) >= _FEWEST_BYTES and all(
        key == str(place) and type(byte) is int and 0 <= byte < 256 for place, (key, byte) in enumerate(value.items())
    )
    if is_an_array or (value.get("type") == "Buffer" and isinstance(value.get("data"), list)):
        return LEFT_OUT
    # A call's own arguments and result may have a `type` of "file".
    return {
        key: _without_bytes(item, in_messages=in_messages and key in ("messages", "prompt", "parts", "content"))
        for key, item in value.items()
    }
