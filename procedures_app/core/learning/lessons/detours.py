"""Works out what each failure of a run cost. No call counts for two failures, so the costs can be added up."""

from collections.abc import Sequence

from procedures_app.core.learning.lessons.attempts import Attempt
from procedures_app.core.learning.lessons.types import Cure, Detour
from procedures_app.core.transcripts.transcript import Transcript

_FURTHEST = 10  # Calls. A run that takes longer to get past a failure may have done other work meanwhile.


class Detours:
    def __init__(self, transcript: Transcript, attempts: list[Attempt]) -> None:
        self._calls, self._attempts = transcript.tool_calls, attempts
        self._after_a_prompt = {turn.calls_before for turn in transcript.turns if turn.role == "user"}
        self._counted = {each.call for each in attempts if each.error}

    def of(self, places: list[int], cures: Sequence[Cure]) -> Detour:
        """Return the cost of the attempts at these places, which failed alike, and of the calls that followed them.

        A step that cured the failure is no detour, because a run that knew would have taken it too.
        """
        between = {call for at in places for call in self._until_past(at, cures)}
        between -= self._counted | {cure.call for cure in cures}
        self._counted |= between
        calls = [self._calls[index] for index in between | {self._attempts[at].call for at in places}]
        return Detour.total(Detour(calls=1, seconds=each.seconds, tokens=each.tokens) for each in calls)

    def _until_past(self, at: int, cures: Sequence[Cure]) -> set[int]:
        """Return the calls before the next try, or none if an edit or a prompt shows that the run had moved on."""
        failed, between = self._attempts[at], set[int]()
        stand_ins = {cure.call for cure in cures if cure.kind == "command"}
        for index in range(at + 1, len(self._attempts)):
            attempt = self._attempts[index]
            if attempt.call > failed.call + _FURTHEST or attempt.edits:
                break
            if not self._after_a_prompt.isdisjoint(range(failed.call + 1, attempt.call + 1)):
                break
            if attempt.name == failed.name or attempt.call in stand_ins:
                return between - {attempt.call}
            between.add(attempt.call)
        return set()
