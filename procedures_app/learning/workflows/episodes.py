"""A run's episodes, as a curator sees them. Callers have checked that the actor may reach the run."""

from typing import NamedTuple

from procedures_app.core.steps.calls import step_calls
from procedures_app.core.steps.episodes import episodes
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.models import Evidence, Procedure, Run
from procedures_app.runs.outcome_sources import Outcome, outcome_of_episode

_REQUEST_SHOWN = 2_000


class RunEpisode(NamedTuple):
    first_call: int
    last_call: int
    request: str | None  # None once the run's contents are gone.
    evidence_for: Procedure | None
    outcome: Outcome = Outcome()


def episodes_of(run: Run, transcript: Transcript | None) -> list[RunEpisode]:
    stored = [row for row in _evidence(run) if row.kind != Evidence.Kind.ROUTINE]
    if transcript is None:
        found = [RunEpisode(row.first_call, row.last_call, None, _supported(row)) for row in stored]
    else:
        supported = {row.first_call: _supported(row) for row in stored}
        found = [
            RunEpisode(first, last, part.request[:_REQUEST_SHOWN], supported.get(first))
            for first, last, part, _ in episodes(transcript, step_calls(transcript))
        ]
    return [each._replace(outcome=outcome_of_episode(run, each.first_call)) for each in found]


def routines_of(run: Run) -> list[RunEpisode]:
    rows = [row for row in _evidence(run) if row.kind == Evidence.Kind.ROUTINE]
    return [RunEpisode(row.first_call, row.last_call, None, _supported(row)) for row in rows]


def _evidence(run: Run) -> list[Evidence]:
    rows = Evidence.objects.filter(run=run).select_related("procedure").defer("facts", "signature", "sequence")
    return list(rows.order_by("first_call"))


def _supported(row: Evidence) -> Procedure | None:
    return row.procedure if row.supports else None
