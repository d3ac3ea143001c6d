"""Every transcript format, and the choice of one for some input."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from orgchart.errors import Invalid, Refusal
from procedures_app.core.transcripts.content import Record
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.format import Format, Json
from procedures_app.core.transcripts.frameworks import (
    adk,
    autogen,
    browser_use,
    inspect_ai,
    pydantic_ai,
    smolagents,
    strands,
)
from procedures_app.core.transcripts.messages import history
from procedures_app.core.transcripts.sessions import (
    aider,
    claude_code,
    cline,
    codex,
    copilot_cli,
    cursor,
    droid,
    gemini_cli,
    goose,
    mini_swe_agent,
    opencode,
    openhands,
    pi,
    qwen_code,
    swe_agent,
)  # fmt: skip
from procedures_app.core.transcripts.whole_runs import atif, langfuse, langsmith, opentelemetry

ENTRY_POINTS = "proclib.formats"
# The first wins a tie, so a format comes before those whose records it shares.
_BUILT_IN = (
    cursor, gemini_cli, copilot_cli, qwen_code, claude_code, codex, opencode, openhands, pi, droid, goose, cline,
    mini_swe_agent, swe_agent, aider, adk, autogen, browser_use, inspect_ai, pydantic_ai, smolagents, strands,
    atif, opentelemetry, langsmith, langfuse, history,
)  # fmt: skip
_SHORT_LOG = 6  # Records. In a longer log, one record is no sign of a format.
_SAMPLE = 200

_log = logging.getLogger(__name__)


@cache
def formats() -> tuple[Format, ...]:
    added = []
    for each in added_formats():
        if isinstance(each, Format):
            added.append(each)
        else:
            _log.error(each)
    return (*added, *(module.FORMAT for module in _BUILT_IN))


def added_formats() -> Iterator[Format | str]:
    """Yield the format of each entry point, or why it could not be loaded."""
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda each: each.name):
        try:
            loaded = point.load()
            yield _guarded(loaded if isinstance(loaded, Format) else loaded.FORMAT)
        except Exception as error:
            yield f"The format '{point.name}' could not be loaded from {point.value}: {error!r}"


def format_of(values: list[Any]) -> Format | None:
    """Return the format that most of these records are in."""
    sample = values[:_SAMPLE] + values[_SAMPLE :: len(values) // _SAMPLE + 1]
    records = [each for each in sample if isinstance(each, dict)]
    best, most = None, 0
    for format in formats():
        own = sum(map(format.owns, records))
        if own > (len(records) > _SHORT_LOG):
            shared = sum(format.shares(each) and not format.owns(each) for each in records) if format.shares else 0
            best, most = (format, own + shared) if own + shared > most else (best, most)
        if most == len(records):
            break
    return best


def whole_run(value: Any) -> tuple[Format, list[Any]] | None:
    """Return the format and the records of a run that is written as one object."""
    for format in formats() if isinstance(value, dict) else ():
        if format.records_in and (records := format.records_in(value)):
            return format, records
    return None


def _guarded(added: Format) -> Format:
    """Keep another package's format from seeing other formats' records, and from failing a whole report."""

    def read(records: list[Record], conversation: Conversation) -> None:
        try:
            added.read(records, conversation)
        except Refusal:
            raise
        except Exception as error:
            raise Invalid.at("messages", f"The reader for {added.name} failed with {error!r:.200}.") from error

    def records_in(data: Json) -> list[Any] | None:
        return added.records_in(data) if added.records_in and added.has_keys(data) else None

    return replace(added, read=read, records_in=records_in, recognises=lambda r: added.has_keys(r) and added.owns(r))
