"""Keeping a learned draft in step with its evidence."""

from django.db import transaction
from django.db.models import Sum

from procedures_app import jobs, language_model
from procedures_app.core.mining.draft import Draft, write_draft
from procedures_app.core.mining.tally import Tally
from procedures_app.core.rewording import reworded
from procedures_app.lifecycle.change import lock_team
from procedures_app.lifecycle.learned import is_the_workers, rewrite_learned_draft
from procedures_app.models import Lesson, Pattern, Rewording


def mined_draft(lesson: Lesson) -> Draft | None:
    """What the evidence says now, whoever has written the procedure."""
    successes = Tally(lesson.successes)
    rivals = Pattern.objects.exclude(procedure=lesson.pk).filter(
        procedure__team_id=lesson.procedure.team_id,
        procedure__agent=lesson.procedure.agent_id,
        changes_key__in=Pattern.objects.filter(procedure=lesson.pk).values("changes_key"),
    )
    has_rivals = 2 * (rivals.aggregate(runs=Sum("runs"))["runs"] or 0) > successes.runs
    return write_draft(successes, Tally(lesson.failures), lesson.examples, has_rivals=has_rivals)


def refresh_draft(procedure_id: int) -> None:
    """Written outside the team's lock, and saved only if the counts have not moved: whoever moved them writes next."""
    lesson = Lesson.objects.select_related("procedure").filter(pk=procedure_id).first()
    if lesson is None or not is_the_workers(lesson.procedure) or (draft := mined_draft(lesson)) is None:
        return
    if is_worth_rewording(lesson):
        jobs.enqueue(lesson.procedure.team_id, "reword", procedure_id, postpone=False)
    document = reworded(draft.document, Rewording.of(procedure_id).wording)
    said = zip([*document.pitfalls, *document.verification], [*draft.pitfalls, *draft.verification], strict=True)
    claims = {text: [claim.fact, claim.among] for text, claim in said}
    if document == lesson.procedure.draft and claims == lesson.claims:
        return
    with transaction.atomic():
        lock_team(lesson.procedure.team_id)
        unmoved = Lesson.objects.filter(pk=procedure_id, edition=lesson.edition)
        if unmoved.exists() and rewrite_learned_draft(lesson.procedure.team_id, procedure_id, document):
            unmoved.update(claims=claims)


def is_worth_rewording(lesson: Lesson) -> bool:
    """A model is asked at a draft's second run, and again each time that its evidence has doubled."""
    runs = Tally(lesson.successes).runs
    return language_model.is_configured() and runs >= 2 * max(1, Rewording.of(lesson.pk).runs_when_asked)
