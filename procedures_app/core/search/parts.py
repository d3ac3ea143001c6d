"""The parts of a run that are searched: its request, the user's words, and each call with its result."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from procedures_app.core.search.words import composed
from procedures_app.core.transcripts.transcript import Transcript

_STARTS_AS_JSON = re.compile(r'\s*(\{\s*"|\[\s*["{\[])')
_JSON_ESCAPES = re.compile(r'(?:\\u[\da-fA-F]{4}|\\["\\/bfnrt])+')
_COLOURS = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


class Part(NamedTuple):
    text: str
    call: int | None = None  # Both are indexes, and both are None for a request that is no turn.
    turn: int | None = None


def parts_of(transcript: Transcript) -> Iterator[Part]:
    turns = {at: turn.text for at, turn in enumerate(transcript.turns) if turn.role == "user"}
    if not any(transcript.request in text for text in turns.values()):
        yield Part(_plain(transcript.request))
    for at, text in turns.items():
        yield Part(_plain(text), turn=at)
    for at, call in enumerate(transcript.tool_calls):
        values = (each for each in (call.tool, call.arguments, call.error, call.result) if each is not None)
        yield Part(_plain("\n".join(line for value in values for line in _lines(value))), call=at)


def _plain(text: str) -> str:
    return composed(_COLOURS.sub("", text))


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            lines = _lines(item)
            yield f"{key}: {next(lines, '')}"
            yield from lines
    elif isinstance(value, list):
        for item in value:
            yield from _lines(item)
    elif not isinstance(value, str):
        yield json.dumps(value)
    elif _STARTS_AS_JSON.match(value):  # Tools often answer with JSON inside text, which a host may have cut short.
        yield _JSON_ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), value).encode(errors="replace").decode()
    else:
        yield value
