"""Finds the published fixes for a call's error. Nothing here reaches the server.

A hook loads this after every call, so it imports only what `json` does anyway.
"""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

HEADING = "The team's guide has a fix for this error:"
_MOST_AT_ONCE = 3
_ENDS = 20_000  # Characters read at each end of an output.
_START = 500  # A tool that is no shell says at once that it failed. The rest is data, which may hold any words.
_READERS = "cd|ls|cat|head|tail|less|nl|sed|awk|grep|rg|find|echo|wc|sort|uniq|cut|jq|git (?:log|show|diff|grep|blame)"


def fixes_for(
    fixes: Iterable[dict[str, Any]],
    tool: str,
    arguments: Any,
    result: Any,
    *,
    failed: bool,
    take: Callable[[str], bool],
) -> str:
    """Return the text that gives an agent the fixes for this call, or "".

    `failed` is false whenever the caller cannot tell, as when a pipe hid the exit code. `take` is asked about each fix
    that fits, and answers whether the run has yet to get it.
    """
    arguments = _parsed(arguments)
    output, call = _output(result, _command_in(arguments), failed), _plain(" ".join([tool, *_texts(arguments)]))
    given: list[str] = []
    for fix in fixes:
        error = _plain(fix["error"])
        if error not in output or len(given) == _MOST_AT_ONCE or not _is_its_command(fix["commands"], call):
            continue
        is_only_quoted = _plain(fix["text"]) in output or (not failed and error in call)
        if not is_only_quoted and take(fix["text"]):
            given.append(fix["text"].replace("\n", "\n  "))  # So that the server can tell where it ends.
    return "\n- ".join([HEADING, *given]) if given else ""


def _output(result: Any, command: str, failed: bool) -> str:
    """Return the part of a result in which an error would be the call's own."""
    if not failed and command and _only_reads(command):
        return ""
    text = "\n".join(_texts(_parsed(result)))
    if not failed and not command:
        return _plain(text[:_START])
    return _plain(text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]}\n{text[-_ENDS:]}")


def _command_in(arguments: Any) -> str:
    return " ".join(_texts(arguments.get("command") or arguments.get("cmd"))) if isinstance(arguments, dict) else ""


def _only_reads(command: str) -> bool:
    parts = re.split(r"&&|[|;\n]", re.sub(r"""'[^']*'|"[^"]*"|\\.""", "_", command))
    return all(re.match(rf"(?:{_READERS})(?:\s|$)", part.strip()) for part in parts if part.strip())


def _is_its_command(commands: list[list[str]], call: str) -> bool:
    return not commands or any(all(_plain(word) in call for word in words) for words in commands)


def _plain(text: str) -> str:
    """Return a text without colours, capitals or line breaks, none of which a fix's author keeps to."""
    return " ".join(re.sub(r"\x1b\[[0-9;]*m", "", text).lower().split())


def _parsed(value: Any) -> Any:
    """Return what a JSON text holds, since an error's quotes are escaped in it."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith(("{", "[")) else value
    except (ValueError, RecursionError):
        return value


def _texts(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list | tuple):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
        elif value is not None:
            yield str(value)
