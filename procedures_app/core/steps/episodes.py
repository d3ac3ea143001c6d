"""Cutting a long session into episodes, each with the request that began it."""

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.effects import family, is_exploration
from procedures_app.core.text.host_text import typed_text
from procedures_app.core.text.words import content_words
from procedures_app.core.transcripts.transcript import Transcript, Turn

# A conversation with up to this many calls is one episode however it wanders, unless the agent works on files.
_LONGEST_CONVERSATION = 50
_MOST_EPISODES = 100
_SHORT_REPLY = 6  # Words that carry meaning.
_GOES_ON = re.compile(
    r"\W*(yes|yeah|yep|no|nope|sure|go ahead|go on|do it|continue|keep going|proceed|try again|retry|resume"
    r"|that['’]?s? (is )?(not|wrong|right|correct)|still|it still|\d\W*$)\b",
    re.IGNORECASE,
)


class Episode(NamedTuple):
    first_call: int
    last_call: int  # Both are counted from 0, and both are inclusive.
    transcript: Transcript  # The episode's part of the run, without the blocks that a host tagged as its own.
    steps: list[StepCall]  # Their call indexes count from the start of the whole run.

    @property
    def work(self) -> int:
        """The number of steps that do more than explore."""
        return sum(not is_exploration(each.step) for each in self.steps)


def episodes(transcript: Transcript, steps: list[StepCall]) -> list[Episode]:
    """Split a run into episodes, so that every call is in exactly one. A run with one task is one episode."""
    calls, transcript = len(transcript.tool_calls), with_users_words(transcript, typed_text)
    whole = [Episode(0, calls - 1, transcript, steps)] if calls else []
    has_workspace = any(each.command or family(each.step) != each.step for each in steps)
    if not has_workspace and calls <= _LONGEST_CONVERSATION:
        return whole
    starts = _starts(transcript.turns, calls, any_question_is_answered=not has_workspace)[:_MOST_EPISODES]
    parts = [_part(transcript, steps, start, end) for start, end in zip_longest(starts, starts[1:])]
    return parts if sum(part.work > 0 for part in parts) > 1 else whole


def with_users_words(transcript: Transcript, changed: Callable[[str], str]) -> Transcript:
    """Return a transcript in which the request and each turn of the user's have been passed through `changed`."""
    turns = [
        turn.model_copy(update={"text": text})
        if turn.role == "user" and (text := changed(turn.text)) != turn.text
        else turn
        for turn in transcript.turns
    ]
    return transcript.model_copy(update={"request": changed(transcript.request), "turns": turns})


def _starts(turns: list[Turn], calls: int, *, any_question_is_answered: bool) -> list[int]:
    """Return the indexes of the turns that begin a task. Of several requests with no call between, the last counts."""
    starts: list[int] = []
    for at, turn in enumerate(turns):
        if turn.role != "user" or turn.calls_before >= calls:
            continue
        was_asked = at > 0 and turns[at - 1].role == "assistant" and "?" in turns[at - 1].text[-300:]
        words = content_words(turn.text[:300])
        is_hosts = not turn.text  # A button, or a file that was attached, can begin a task.
        goes_on = (not words and not is_hosts) or (len(words) <= _SHORT_REPLY and _GOES_ON.match(turn.text))
        if starts and (goes_on or (was_asked and any_question_is_answered)):
            continue
        if starts and turns[starts[-1]].calls_before == turn.calls_before:
            if is_hosts:
                continue
            starts.pop()
        starts.append(at)
    return starts


def _part(transcript: Transcript, steps: list[StepCall], start: int, end: int | None) -> Episode:
    turns = transcript.turns
    is_first = not any(turn.role == "user" and turn.calls_before < turns[start].calls_before for turn in turns[:start])
    first = 0 if is_first else turns[start].calls_before
    stop = len(transcript.tool_calls) if end is None else turns[end].calls_before
    part = transcript.model_copy(
        update={
            "request": turns[start].text,
            "tool_calls": transcript.tool_calls[first:stop],
            "turns": turns[start:end],
        }
    )
    places = [each.index for each in steps]
    return Episode(first, stop - 1, part, steps[bisect_left(places, first) : bisect_left(places, stop)])
