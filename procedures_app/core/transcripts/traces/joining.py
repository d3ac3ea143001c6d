"""Joins the transcripts of a conversation's traces into one, and splits them again."""

from collections import Counter

from procedures_app.core.transcripts.transcript import Transcript


def joined(parts: list[Transcript]) -> Transcript:
    whole = Transcript(request=next((part.request for part in parts if part.request), ""))
    for part in parts:
        before = len(whole.tool_calls)
        whole.turns += [turn.model_copy(update={"calls_before": before + turn.calls_before}) for turn in part.turns]
        whole.tool_calls += part.tool_calls
    whole.tool_definitions = list({tool.name: tool for part in parts for tool in part.tool_definitions}.values())
    return whole


def split(whole: Transcript, sizes: list[tuple[int, int]]) -> list[Transcript]:
    """Split a joined transcript. `sizes` has the number of calls and of turns in each part."""
    parts, first_call, first_turn = [], 0, 0
    for calls, turn_count in sizes:
        turns = [
            turn.model_copy(update={"calls_before": turn.calls_before - first_call})
            for turn in whole.turns[first_turn : first_turn + turn_count]
        ]
        request = next((turn.text for turn in turns if turn.role == "user"), "")
        own = {"request": request, "tool_calls": whole.tool_calls[first_call : first_call + calls], "turns": turns}
        parts.append(whole.model_copy(update=own))
        first_call, first_turn = first_call + calls, first_turn + turn_count
    return parts


def without_overlap(earlier: Transcript, later: Transcript) -> tuple[Transcript, Transcript]:
    """Remove the overlap between a trace and a later one that resumes its turn.

    The later trace repeats the request, and has the results of the calls that were waiting.
    """
    calls = list(earlier.tool_calls)
    again = Counter(call.tool for call in later.tool_calls)
    while calls and calls[-1].result is None and calls[-1].error is None and again[calls[-1].tool]:
        again[calls.pop().tool] -= 1
    turns = [turn.model_copy(update={"calls_before": min(turn.calls_before, len(calls))}) for turn in earlier.turns]
    new_turns = [turn for turn in later.turns if turn.role != "user" or turn.calls_before]
    return (
        earlier.model_copy(update={"tool_calls": calls, "turns": turns}),
        later.model_copy(update={"turns": new_turns}),
    )
