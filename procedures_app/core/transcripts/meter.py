"""Shares the time and the tokens that a log records among its calls, so that each second and token counts once."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from procedures_app.core.text.tool_names import bare_name
from procedures_app.core.text.words import word_set
from procedures_app.core.transcripts.cost import Cost
from procedures_app.core.transcripts.times import time_in
from procedures_app.core.transcripts.transcript import ToolCall

# Seconds. A longer silence is taken for a person who is away or a machine that is asleep.
_LONGEST_SILENCE = 600
# Any time that these take is a person's: they ask a question, or are instant once they have been approved.
_WAIT_FOR_A_PERSON = word_set(
    "askuserquestion askuser requestuserinput question enterplanmode exitplanmode "
    "edit multiedit notebookedit write writefile replace create applypatch read readfile"
)
_REFUSED = re.compile(r"(?i)user doesn't want|(rejected|aborted|cancelled|interrupted) by (the )?user|user rejected")


@dataclass
class _Reply:
    tokens: int | None = None
    calls: list[ToolCall] = field(default_factory=list)


class Meter:
    """A reader gives each record's time to `at`, and then says what the record is."""

    def __init__(self) -> None:
        self._now: datetime | None = None
        self._latest: datetime | None = None
        self._seconds: float | None = None
        self._since_last_result = 0.0
        self._reply = _Reply()
        self._replies: dict[object, _Reply] = {}

    def at(self, time: Any) -> None:
        self._now = time_in(time)

    def prompted(self) -> None:
        """The agent was spoken to, and had been idle until now."""
        self._advance(is_work=False)
        self._since_last_result = 0

    def waited(self) -> None:
        """A person decided on a call, which had waited until now."""
        self._advance(is_work=False)

    def replied(self) -> None:
        """The model wrote a reply, or a part of one."""
        self._advance(is_work=True)

    def begin_reply(self, reply_id: Any = None) -> None:
        """Begin the reply that the next calls and tokens belong to, or go back to the one with this id."""
        self._reply = self._replies.setdefault(str(reply_id) if reply_id else object(), _Reply())

    def spent(self, tokens: int | None) -> None:
        """Note the reply's tokens. A log may repeat them on each of its rows, growing as the reply is written."""
        if tokens is not None:
            self._reply.tokens = max(tokens, self._reply.tokens or 0)

    def called(self, call: ToolCall) -> None:
        self._reply.calls.append(call)

    def answered(self, call: ToolCall) -> None:
        """Give a call the working time since the last result or prompt, which includes the model's."""
        is_timed = self._now is not None and self._latest is not None
        waits = re.sub("[^a-z]", "", bare_name(call.tool).lower()) in _WAIT_FOR_A_PERSON
        self._advance(is_work=not waits and not _REFUSED.search((call.error or "")[:200]))
        if is_timed:
            call.seconds, self._since_last_result = round(self._since_last_result, 3), 0

    def settle(self) -> Cost:
        """Share each reply's tokens evenly among its calls, and return the run's cost."""
        counted = [(reply.tokens, reply.calls) for reply in self._replies.values() if reply.tokens is not None]
        for tokens, calls in counted:
            for place, call in enumerate(calls):
                call.tokens = (tokens + place) // len(calls)
        return Cost(
            seconds=round(self._seconds, 3) if self._seconds else None,
            tokens=sum(tokens for tokens, _ in counted) if counted else None,
        )

    def _advance(self, *, is_work: bool) -> None:
        if self._now is None:
            return
        gap = (self._now - (self._latest or self._now)).total_seconds()
        if is_work and 0 <= gap <= _LONGEST_SILENCE:
            self._seconds = (self._seconds or 0) + gap
            self._since_last_result += gap
        if gap >= 0 or gap < -_LONGEST_SILENCE:  # Parallel results are a little out of order. More is a wrong clock.
            self._latest = self._now
