"""A curator says that a learned draft is the same job as another procedure."""

from collections import Counter

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict, Invalid
from procedures_app import jobs, visibility
from procedures_app.core.mining.draft import with_example
from procedures_app.extraction.counting import save_lesson
from procedures_app.extraction.drafting import refresh_draft
from procedures_app.lifecycle import change
from procedures_app.lifecycle.delete import delete
from procedures_app.models import Evidence, Lesson, Pattern, Procedure, Run


def merge_into(actor: Actor, source_id: int, target_id: int) -> Procedure:
    """The evidence moves, later such runs go to the target, and the source is dismissed. Returns the target."""
    with change.changing(actor, target_id) as target:
        source = visibility.curated_procedure(actor, source_id)
        if source.pk == target.pk:
            raise Invalid.at("target", "Choose another procedure: a draft cannot be merged into itself.")
        if source.source != Procedure.Source.EXTRACTED or source.state != Procedure.State.DRAFT:
            raise Conflict(
                f"Only a learned draft can be merged, and {source.name} is {source.source} and {source.state}.",
                code="not_a_learned_draft",
            )
        if target.agent_id not in (None, source.agent_id):
            raise Invalid.at("target", f"{target.name} belongs to another agent than these runs. Share it first.")
        _add_lesson(source, target)
        Pattern.objects.filter(procedure=source).update(procedure=target)
        Evidence.objects.filter(procedure=source).update(procedure=target)
        moved = Run.objects.filter(evidence_for=source).update(evidence_for=target)
        jobs.enqueue_many(actor.team_id, "score", Run.objects.filter(job_of=source).values_list("pk", flat=True))
        Run.objects.filter(job_of=source).update(job_of=target)
        delete(actor, source.pk)
        audit.record(actor, "procedure.merge", source.name, procedure=source.pk, into=target.pk, runs=moved)
    refresh_draft(target.pk)
    return visibility.curated_procedure(actor, target.pk)


def _add_lesson(source: Procedure, target: Procedure) -> None:
    old, lesson = (Lesson.objects.get_or_create(procedure=procedure)[0] for procedure in (source, target))
    lesson.successes = dict(Counter(lesson.successes) + Counter(old.successes))
    lesson.failures = dict(Counter(lesson.failures) + Counter(old.failures))
    for example in old.examples:
        lesson.examples = with_example(lesson.examples, example)
    save_lesson(lesson)
    old.delete()
