"""Keeping the statistics in step with one run. Safe to repeat."""

from django.db import transaction

from procedures_app import jobs
from procedures_app.core.following import facts_of
from procedures_app.core.mining.tally import counted
from procedures_app.insights.joining import join_uses
from procedures_app.insights.toolboxes import note_tools
from procedures_app.lifecycle.change import lock_team
from procedures_app.models import Mark, Procedure, Run, Score

_Facts = dict[tuple[int, int], list[str]]  # By procedure and version number.


@transaction.atomic
def score_run(run_pk: int) -> None:
    lock_team(Run.objects.values_list("team_id", flat=True).get(pk=run_pk))
    run = Run.objects.get(pk=run_pk)
    note_tools(run)
    now = _facts(run)
    before = {(mark.score.procedure_id, mark.score.number): mark.facts for mark in run.marks.select_related("score")}
    if now == before:
        return
    if before:
        run.marks.all().delete()
    for key in {*before, *now}:
        score = Score.objects.get_or_create(procedure_id=key[0], number=key[1])[0]
        score.counts = counted(counted(score.counts, before.get(key, []), -1), now.get(key, []), 1)
        score.save(update_fields=["counts"])
        if key in now:
            Mark.objects.create(run=run, score=score, facts=now[key])
    live = Procedure.objects.filter(pk__in=[pk for pk, _ in {*before, *now}], canonical__isnull=False)
    for pk in live.values_list("pk", flat=True):
        jobs.enqueue(run.team_id, "suggest", pk, postpone=False)


def _facts(run: Run) -> _Facts:
    if run.success is None:
        return {}
    loaded = {(v.procedure_id, v.number): getattr(v.document, "steps", []) for v in join_uses(run)}
    # A run that loaded something without a recorded use is no example of either kind.
    if not loaded and not run.invoked and run.job_of_id:
        loaded = {(run.job_of_id, Score.NOTHING_LOADED): []}
    return {
        key: facts_of(run.steps, run.calls, steps, success=run.success, self_reported=run.self_reported)
        for key, steps in loaded.items()
    }
