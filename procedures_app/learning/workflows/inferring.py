"""Asks the model for the outcomes of a run's episodes that the rules could not tell, in a job of its own."""

from django.db import transaction

from procedures_app import language_model
from procedures_app.core.outcome_inference import question
from procedures_app.core.outcome_inference.inferring import Known, infer_episodes
from procedures_app.core.outcome_inference.verdicts import Reason, Verdict
from procedures_app.core.steps.calls import step_calls
from procedures_app.core.steps.episodes import Episode
from procedures_app.core.transcripts.failures import mark_failures
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.language_model import allowance
from procedures_app.models import Run, TeamSettings
from procedures_app.runs.outcome import is_to_be_inferred, queue_for_learning

_NOT_IN_SCHEMA = "The model's reply was not in the form that was asked for."


def known_of(run: Run) -> Known:
    return Known(run.model_verdicts or {}, run.episode_labels or {})


def ask_the_model(run_pk: int) -> None:
    """Ask the model about each open episode.

    Each answer is stored at once, so that a retry does not pay for it twice.
    """
    run = Run.objects.select_related("content").filter(pk=run_pk).first()
    transcript = run.transcript() if run else None
    if run is None or transcript is None:
        return
    inferred = list(infer_episodes(transcript, step_calls(mark_failures(transcript)), known_of(run)))
    current = {question.key_of(transcript, each.episode) for each in inferred}
    has_answers = False
    try:
        for episode in (each.episode for each in inferred if each.is_open):
            if not _may_still_ask(run):
                break
            _store(run_pk, question.key_of(transcript, episode), _answer(run.team_id, transcript, episode), current)
            has_answers = True
    finally:
        if has_answers:
            _queue_again(run_pk)


def _may_still_ask(run: Run) -> bool:
    """Whether the model may still be asked about the run.

    A model is slow. Meanwhile the run may be labelled, erased or scrubbed, or the team may change its settings.
    """
    now = Run.objects.filter(pk=run.pk, content__text=run.content.text).first()
    settings = TeamSettings.of(run.team_id)
    return now is not None and is_to_be_inferred(now, settings) and allowance.may_send_runs(run.team_id)


def _answer(team_id: int, transcript: Transcript, episode: Episode) -> Verdict:
    material = question.material(transcript, episode)
    try:
        reply = allowance.ask_for(team_id, question.INSTRUCTIONS, material, question.REPLY_SCHEMA)
    except language_model.NoAnswer as failure:
        return Verdict(Reason.NO_SIGN, model_problem=str(failure))
    return question.verdict_in(reply, transcript, episode) or Verdict(Reason.NO_SIGN, model_problem=_NOT_IN_SCHEMA)


@transaction.atomic
def _store(run_pk: int, key: str, verdict: Verdict, current: set[str]) -> None:
    """Store one answer of the model, and drop its answers about earlier states of a growing session."""
    run = Run.objects.select_for_update().get(pk=run_pk)
    kept = {other: answer for other, answer in (run.model_verdicts or {}).items() if other in current}
    run.model_verdicts = kept | {key: verdict.to_json()}
    run.save(update_fields=["model_verdicts"])


@transaction.atomic
def _queue_again(run_pk: int) -> None:
    run = Run.objects.select_for_update().get(pk=run_pk)
    if run.success is None:
        queue_for_learning(run)
