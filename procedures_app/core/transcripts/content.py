"""What every format needs: checked access to untrusted JSON, and the text in a message's content."""

import json
import re
from collections.abc import Iterator
from typing import Any

from orgchart.errors import Invalid, TooLarge
from procedures_app.core.validation import made_storable, read_json

_TEXT_PARTS = ("text", "input_text", "output_text")
_NOT_SAID = ("reasoning", "reasoning_text", "summary_text", "thinking")
# Reasoning, files, sources and markers, as any provider names them.
_LEFT_OUT = re.compile(
    r"(redacted_)?thinking|thought.*|reasoning.*|summary_text|refusal|(input_|output_)?(image|audio|video|file).*"
    r"|document|(inline|file)_?[dD]ata|source(-url|-document)?|search_?[rR]esult|citationsContent|container_upload"
    r"|step-start|data-.+|cachePoint|guardContent|compaction"
)

Record = tuple[dict[str, Any], str]  # An object, with its path.


def join(path: str, key: str | int) -> str:
    return f"{path}.{key}" if path else str(key)


def an_object(value: Any, path: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Invalid.at(path or "body", "Input should be an object.")
    return value


def objects(value: Any, path: str) -> Iterator[Record]:
    """Each object of a list, with its path. An absent list is an empty one."""
    if value is None:
        return
    if not isinstance(value, list):
        raise Invalid.at(path, "Input should be a list.")
    for number, item in enumerate(value):
        yield an_object(item, join(path, number)), join(path, number)


def text_of(content: Any, path: str) -> str:
    """Return the text of a message, without its images, reasoning or tool calls."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise Invalid.at(path, "Input should be text or a list of parts.")
    return "\n".join(text for part in content if (text := _text_in(part)))


def kind_of(part: Any) -> str:
    """Return a part's type. Bedrock and Gemini have no `type`, and name a part by its one key."""
    if not isinstance(part, dict):
        return ""
    return str(part["type"] if "type" in part else next((key for key in part if part[key] is not None), ""))


def has_text(part: Any) -> bool:
    return isinstance(part.get("text") if isinstance(part, dict) else part, str)


def is_left_out(part: Any) -> bool:
    """Whether a part is of a kind that no run keeps."""
    return part is None or bool(_LEFT_OUT.fullmatch(kind_of(part)))


def result_of(content: Any) -> Any:
    """Return a tool's result, unwrapping the text parts that providers put it in."""
    if isinstance(content, list) and any(
        isinstance(part, dict) and part.get("type") in _TEXT_PARTS for part in content
    ):
        return text_of(content, "")
    return content


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def looks_like_json(value: Any) -> bool:
    return isinstance(value, str) and value.lstrip().startswith(("{", "["))


def json_or_text(value: Any) -> Any:
    """The object or list that a string holds; otherwise the value as it came."""
    if looks_like_json(value):
        try:
            return made_storable(read_json(value))
        except (Invalid, TooLarge):
            pass
    return value


def _text_in(part: Any) -> str:
    if isinstance(part, dict) and part.get("type") not in _NOT_SAID and part.get("thought") is not True:
        part = part.get("text")
    return part if isinstance(part, str) else ""
