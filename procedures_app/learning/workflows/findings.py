"""The slow part of observing a run. It needs no database, so that any process can do it."""

from typing import Any, NamedTuple

from procedures_app.core.learning.observe.observation import Observation, observe
from procedures_app.core.outcome_inference.inferring import Known, infer_episodes
from procedures_app.core.steps.calls import step_calls
from procedures_app.core.steps.failed import failed_steps
from procedures_app.core.transcripts.failures import mark_failures
from procedures_app.core.transcripts.transcript import Transcript


class Findings(NamedTuple):
    steps: list[str]
    failed_steps: list[int]
    verdicts: list[dict[str, Any]] | None
    has_open_episodes: bool
    observations: list[Observation]


def findings_in(text: str | None, boilerplate: frozenset[int], known: Known | None) -> Findings | None:
    """Read a run's stored contents, if it has any. With `known`, its episodes' outcomes are inferred too."""
    if text is None:
        return None
    transcript = mark_failures(Transcript.model_validate_json(text))
    calls = step_calls(transcript)
    inferred = list(infer_episodes(transcript, calls, known)) if known else []
    return Findings(
        steps=[each.step for each in calls],
        failed_steps=failed_steps(calls),
        verdicts=[each.to_store().to_json() for each in inferred] if known else None,
        has_open_episodes=any(each.is_open for each in inferred),
        observations=observe(transcript, calls, boilerplate),
    )
