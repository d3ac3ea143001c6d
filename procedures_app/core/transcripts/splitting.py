"""Sorts the JSON values of one file into runs. A value may be a run, hold many, or be one record of a log."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from orgchart.errors import Invalid, Refusal
from procedures_app.core.transcripts.format import Format
from procedures_app.core.transcripts.media import without_media
from procedures_app.core.transcripts.messages import history, vercel_steps
from procedures_app.core.transcripts.registry import format_of, formats, whole_run
from procedures_app.core.validation import made_storable

_OWN_KEYS = ("messages", "request", "tool_calls")  # Of a run as `POST /runs` takes it.
_SIGNS_OF_A_RUN = ("tool_calls", "request messages")  # Settings and web requests have the other two keys, each alone.
_NOT_A_RUN = "A run is an object, or a list of messages."
_NOT_UNDERSTOOD = "This file is in no known format. `proclib formats` lists the formats."
_RECORDS_REDUCED_AT_ONCE, _FIRST_RECORDS = 200, 20


class Found(NamedTuple):
    """A run, a problem, or a record that is only part of a run."""

    place: str
    data: Any = None  # A run is always an object, for `read_report`.
    problem: str | None = None
    is_about_the_file: bool = False  # The problem is that the file has no run.
    format: str = ""
    parent: str | None = None  # For a subagent's log: the id of its session.
    part_of: str | None = None  # For a record: the id of its trace, or "" for the file's one log.


def described_formats() -> list[dict[str, Any]]:
    """Return what it takes to list the formats, and to find their files."""
    own = {"name": "Procedure Library", "give": "A run", "notes": "", "keys": _SIGNS_OF_A_RUN}
    own |= {"files": (), "folders": ()}
    return [own, *({key: getattr(each, key) for key in own} for each in formats())]


def sorted_values(values: Iterable[tuple[str, Any]]) -> Iterator[Found]:
    """Yield the runs that values hold whole, and the other values as parts. The values may be any stretch of a file."""
    records: list[Found] = []
    has_runs = False
    for place, value in values:
        try:
            for found in _sorted(place, made_storable(value)):
                if found.part_of != "":
                    has_runs = True
                    yield found
                elif has_runs and not isinstance(found.data, dict):
                    yield Found(found.place, problem=_NOT_A_RUN)
                else:
                    records.append(found)
        except Refusal as refusal:
            yield Found(place, problem=refusal.message)
        if len(records) >= _RECORDS_REDUCED_AT_ONCE:
            yield from _reduced(records)
            records = []
    yield from _reduced(records)


def joined(sorted_: Iterable[Found], file: str) -> Iterator[Found]:
    """Yield all of a file's runs, given all of its sorted values."""
    parts: dict[str, list[Found]] = defaultdict(list)
    has_runs = False
    for found in sorted_:
        if found.part_of is None:
            has_runs |= not found.problem
            yield found
        else:
            parts[found.part_of].append(found)
    log = parts.pop("", [])
    format = format_of([each.data for each in log])
    if parts and not has_runs and not format:  # An export's unknown records, which are to be counted as unread.
        next(reversed(parts.values())).extend(each for each in log if isinstance(each.data, dict))
        log = [each for each in log if not isinstance(each.data, dict)]
    for trace in parts.values():
        yield Found(trace[0].place, {"messages": [each.data for each in trace]}, format=trace[0].format)
    if format or has_runs or parts:
        yield from (Found(each.place, problem=_NOT_A_RUN) for each in log if not isinstance(each.data, dict))
        log = [each for each in log if isinstance(each.data, dict)]
        # With no format, reading each as a run will say what it lacks.
        yield from [_session(log, format, PurePosixPath(file))] if format else (Found(*each[:2]) for each in log)
    elif log:
        yield Found(_start_of(log), problem=_NOT_UNDERSTOOD, is_about_the_file=True)


def may_be_a_session(found: Found) -> bool:
    """Whether a run is a file's own records, and no subagent's. One that was split from others may have grown."""
    return not (found.problem or found.parent) and any(
        each.name == found.format and not each.split for each in formats()
    )


def _sorted(place: str, value: Any) -> Iterator[Found]:
    if isinstance(value, list):
        if (format := format_of(value)) and not format.split and not any(map(_is_run, value)):
            yield Found(place, {"messages": value}, format=format.name)
        else:
            for number, item in enumerate(value, 1):
                yield from _sorted(f"{place} (item {number})", item)
    elif (whole := whole_run(value)) and whole[0].split:
        for piece in whole[0].split(value):
            if isinstance(piece, Invalid):
                yield Found(place, problem=piece.message)
            elif piece[0] is None:
                yield Found(place, {"messages": [piece[1]]}, format=whole[0].name)
            else:
                yield Found(place, piece[1], format=whole[0].name, part_of=piece[0] or "unnamed")
    elif whole or _is_sent_as_a_run(value):
        yield Found(place, value, format=whole[0].name if whole else "")
    else:
        yield Found(place, value, part_of="")


def _is_run(value: Any) -> bool:
    return bool(whole_run(value)) or _is_sent_as_a_run(value)


def _is_sent_as_a_run(value: Any) -> bool:
    if not isinstance(value, dict) or value.keys().isdisjoint(_OWN_KEYS):
        return False
    if (format := format_of([value])) is history.FORMAT:  # A run may have a `role` or a `type` of its sender's.
        return ("messages" in value or "request" in value) and not vercel_steps.recognises(value)
    # A log's row of an unknown type may have one of these keys too.
    if "type" in value and "tool_calls" not in value:
        return format is None and bool(value.get("messages"))
    return format is None and ("messages" in value or "tool_calls" in value or isinstance(value["request"], str))


def _reduced(records: list[Found]) -> Iterator[Found]:
    format = format_of([each.data for each in records[:_FIRST_RECORDS]])
    for each in records:
        reduce = format.reduced if format and isinstance(each.data, dict) and format.owns(each.data) else None
        yield each._replace(data=without_media(reduce(each.data) if reduce else each.data))


def _session(log: list[Found], format: Format, file: PurePosixPath) -> Found:
    records, place = [each.data for each in log], _start_of(log)
    if not any(map(format.has_keys, records)):
        return Found(place, problem=f"This log of {format.name} has no messages.", is_about_the_file=True)
    if session := format.session_at and format.session_at(file):
        records[0] = {"session_id": session, **records[0]}
    parent = format.parent_of(records, file) if format.parent_of else None
    return Found(place, {"messages": records}, format=format.name, parent=parent)


def _start_of(log: list[Found]) -> str:
    return log[0].place.removesuffix(" (item 1)")
