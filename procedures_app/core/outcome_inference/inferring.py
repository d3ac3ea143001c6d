"""Infers the outcome of each episode of a run: by the rules, or by what the model has answered."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from procedures_app.core.outcome_inference import question, rules
from procedures_app.core.outcome_inference.verdicts import EpisodeVerdict, Verdict
from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.episodes import Episode, episodes
from procedures_app.core.transcripts.transcript import Transcript


class Known(NamedTuple):
    """What is stored of a run's episodes: `Run.model_verdicts` and `Run.episode_labels`."""

    answers: dict[str, Any]
    labels: dict[str, bool]


class Inferred(NamedTuple):
    episode: Episode
    verdict: Verdict
    is_open: bool  # True if the model could be asked about the episode and has not been yet.

    def to_store(self) -> EpisodeVerdict:
        return EpisodeVerdict(self.episode.first_call, self.episode.last_call, self.episode.work, self.verdict)


def infer_episodes(transcript: Transcript, steps: list[StepCall], known: Known) -> Iterator[Inferred]:
    for episode in episodes(transcript, steps):
        verdict = rules.infer(transcript, episode)
        is_open = question.is_worth_asking(episode, verdict) and str(episode.first_call) not in known.labels
        if is_open and known.answers and (stored := known.answers.get(question.key_of(transcript, episode))):
            answer, is_open = Verdict.from_json(stored), False
            # If the model could not tell either, keep the rules' reason, which is more informative.
            verdict = answer._replace(reason=verdict.reason, call=verdict.call) if answer.success is None else answer
        yield Inferred(episode, verdict, is_open)
