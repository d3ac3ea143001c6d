"""A run's calls and turns in order, as a person reads them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.utils.text import Truncator

from procedures_app.core.transcripts.transcript import Transcript

_LONGEST_TEXT = 4_000


def timeline(transcript: Transcript) -> list[dict[str, Any]]:
    """Return a run's calls and turns in order, each numbered from 1. Pass each entry to show through `in_words`."""
    turns: list[tuple[int, dict[str, Any]]] = [
        (turn.calls_before, {"turn": turn, "number": index + 1}) for index, turn in enumerate(transcript.turns)
    ]
    calls: list[tuple[int, dict[str, Any]]] = [
        (index, {"call": call, "number": index + 1}) for index, call in enumerate(transcript.tool_calls)
    ]
    return [entry for _, entry in sorted([*turns, *calls], key=lambda placed: placed[0])]


def in_words(entry: dict[str, Any]) -> dict[str, Any]:
    if "turn" in entry:
        speaker = "Person" if entry["turn"].role == "user" else "Agent"
        return {"number": entry["number"], "speaker": speaker, "text": _cut(entry["turn"].text)}
    call = entry["call"]
    texts = {"arguments": _plain(call.arguments), "result": _plain(call.result), "error": _cut(call.error or "")}
    return {"number": entry["number"], "tool": call.tool, "failed": call.error is not None, **texts}


def _plain(value: Any) -> str:
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):  # Tools often answer with JSON inside text.
            return _cut("\n".join(_lines(json.loads(value), ""))).encode(errors="replace").decode()
    return "" if value is None else _cut("\n".join(_lines(value, "")))


def _lines(value: Any, indent: str) -> Iterator[str]:
    if not isinstance(value, dict | list):
        yield indent + _word(value)
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
        label = f"{indent}{str(key).replace('_', ' ')}:"
        parts = item if isinstance(item, list) else [item]
        if any(isinstance(part, dict | list) for part in parts):
            yield label
            yield from _lines(item, indent + "    ")
        else:
            yield f"{label} {', '.join(map(_word, parts))}"


def _word(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else "none" if value is None else str(value)


def _cut(text: str) -> str:
    return Truncator(text[: _LONGEST_TEXT * 2]).chars(_LONGEST_TEXT, truncate="… (cut here)")
