"""Adding a run to a procedure's counts, and taking it out again. Callers hold the team's lock."""

from django.db.models import F

from procedures_app import jobs
from procedures_app.core.mining.draft import with_example
from procedures_app.core.mining.grouping import Sketch, adds_variety, attempted_job
from procedures_app.core.mining.tally import counted
from procedures_app.extraction.placing import members_of
from procedures_app.models import Evidence, Lesson, Pattern, Run

_RECENT_FAILURES = 100


def count(run: Run, evidence: Evidence, procedure_id: int) -> None:
    lesson = Lesson.objects.get_or_create(procedure_id=procedure_id)[0]
    evidence.procedure_id = procedure_id
    evidence.save(force_insert=True)
    if evidence.succeeded:
        lesson.successes = counted(lesson.successes, evidence.facts, 1)
        lesson.examples = with_example(lesson.examples, evidence.example)
        pattern = _remember(run, Sketch.from_json(evidence.sketch), procedure_id)
        if pattern.runs.bit_count() == 1:  # Each time the evidence doubles.
            _adopt_failures(run, pattern, lesson)
    else:
        lesson.failures = counted(lesson.failures, evidence.facts, 1)
    save_lesson(lesson)


def withdraw(run: Run, evidence: Evidence) -> None:
    if evidence.procedure_id is None:
        return
    lesson = Lesson.objects.get(pk=evidence.procedure_id)
    if evidence.succeeded:
        lesson.successes = counted(lesson.successes, evidence.facts, -1)
        others = Evidence.objects.filter(procedure_id=lesson.pk, succeeded=True).exclude(pk=run.pk)
        if not others.filter(example=evidence.example).exists():
            lesson.examples = [example for example in lesson.examples if example != evidence.example]
        changes = Sketch.from_json(evidence.sketch).changes_key
        patterns = Pattern.objects.filter(procedure_id=lesson.pk, agent=run.agent_id, changes_key=changes)
        # The run stays a member: whatever its outcome, it shows what this job looks like.
        Pattern.objects.filter(pk__in=patterns.filter(runs__gt=0).values("pk")[:1]).update(runs=F("runs") - 1)
    else:
        lesson.failures = counted(lesson.failures, evidence.facts, -1)
    save_lesson(lesson)


def save_lesson(lesson: Lesson) -> None:
    lesson.edition += 1
    lesson.save()


def _remember(run: Run, sketch: Sketch, procedure_id: int) -> Pattern:
    identity = {"procedure_id": procedure_id, "agent_id": run.agent_id, "changes_key": sketch.changes_key}
    pattern = Pattern.objects.filter(**identity).first() or Pattern(**identity, tools_key=sketch.tools_key)
    pattern.runs += 1
    pattern.last_run = run.pk
    if adds_variety(sketch, members_of(pattern)):
        pattern.members[str(run.pk)] = sketch.to_json()
        pattern.save()
    else:
        pattern.save(update_fields=["runs", "last_run"])
    return pattern


def _adopt_failures(run: Run, pattern: Pattern, lesson: Lesson) -> None:
    """A job often fails before it first succeeds."""
    unplaced = Evidence.objects.filter(
        procedure=None, succeeded=False, run__team_id=run.team_id, run__agent=run.agent_id, run__job_of=None
    )
    job = {lesson.pk: members_of(pattern)}
    recent = unplaced.order_by("-pk").values_list("pk", "sketch")[:_RECENT_FAILURES]
    adopted = [pk for pk, sketch in recent if attempted_job(Sketch.from_json(sketch), job)]
    for facts in Evidence.objects.filter(pk__in=adopted).values_list("facts", flat=True):
        lesson.failures = counted(lesson.failures, facts, 1)
    Evidence.objects.filter(pk__in=adopted).update(procedure_id=lesson.pk)
    Run.objects.filter(pk__in=adopted).update(job_of=lesson.pk)
    jobs.enqueue_many(run.team_id, "score", adopted)
