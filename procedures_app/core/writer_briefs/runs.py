"""One whole run, as a model that judges its outcome is shown it: masked, and cut to a size."""

from typing import Any

from procedures_app.core.steps.calls import working_tool
from procedures_app.core.transcripts.transcript import ToolCall, Transcript
from procedures_app.core.writer_briefs.cutting import cut, size_of
from procedures_app.core.writer_briefs.masking import Masking

# Limits on the length of each text. The first at which the run fits is used.
_LENGTHS = (6_000, 3_000, 1_500, 800, 400, 200, 100)


def shown_run(transcript: Transcript, size: int, first_call: int = 0, last_call: int | None = None) -> dict[str, Any]:
    """Return a run's `request`, `tool_calls` and `conversation` in `size` characters of JSON. Calls count from 0."""
    last = len(transcript.tool_calls) - 1 if last_call is None else last_call
    calls = {at: call for at, call in enumerate(transcript.tool_calls) if first_call <= at <= last}
    calls = {at: call for at, call in calls.items() if working_tool(call.tool)}
    while len(calls) > 2 and size_of(_cut_run(transcript, calls, first_call, last, _LENGTHS[-2])) > size:
        calls = _fewer(calls)
    masking, shown = Masking(transcript), {}
    for length in _LENGTHS:
        run = _cut_run(transcript, calls, first_call, last, length)
        if size_of(run) <= size and size_of(shown := _masked(run, masking)) <= size:
            return shown
    shown = _masked(run, masking) | {"conversation": []}
    while shown["tool_calls"] and size_of(shown) > size:
        shown["tool_calls"].pop(0)
    return shown


def _fewer(calls: dict[int, ToolCall]) -> dict[int, ToolCall]:
    """Drop a tenth of the calls, from the middle. Failed calls, and those just after them, are dropped last."""
    middle, failed = sorted(calls)[len(calls) // 2], {at for at, call in calls.items() if call.error}
    ranked = sorted(calls, key=lambda at: (not failed.isdisjoint((at, at - 1, at - 2)), abs(at - middle)))
    return {at: calls[at] for at in sorted(ranked[max(1, len(calls) // 10) :])}


def _cut_run(transcript: Transcript, calls: dict[int, ToolCall], first: int, last: int, length: int) -> dict[str, Any]:
    asked = [turn.text for turn in transcript.turns if turn.role == "user" and turn.calls_before <= first]
    request = asked[-1] if first and asked else transcript.request
    turns = [turn for turn in transcript.turns if first <= turn.calls_before <= last + 1 and turn.text != request]
    return {
        "request": cut(request, 3 * length),
        "tool_calls": [
            {
                "call": at,
                "tool": call.tool,
                "arguments": cut(call.arguments, 2 * length),
                "result": cut(call.result, length),
                "error": cut(call.error, 2 * length),
            }
            for at, call in calls.items()
        ],
        "conversation": [
            {"role": turn.role, "text": cut(turn.text, length), "before_call": turn.calls_before}
            for turn in turns[-(length // 20) :]
        ],
    }


def _masked(run: dict[str, Any], masking: Masking) -> dict[str, Any]:
    text = masking.as_text
    calls = [
        call | {key: masking.value(call[key]) for key in ("arguments", "result")} | {"error": text(call["error"])}
        for call in run["tool_calls"]
    ]
    turns = [turn | {"text": text(turn["text"])} for turn in run["conversation"]]
    return {"request": text(run["request"]), "tool_calls": calls, "conversation": turns}
