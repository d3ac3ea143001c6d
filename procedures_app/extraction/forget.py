"""Dropping what was taken from a run's text, when its contents are erased or expire.

Counts of steps stay. So does wording that the draft already quotes, which holds placeholders and is the draft's own.
"""

from django.db import transaction

from procedures_app.core.mining.grouping import Sketch
from procedures_app.core.mining.tally import counted, wording
from procedures_app.core.mining.words import terms
from procedures_app.extraction.placing import members_of
from procedures_app.lifecycle.change import lock_team
from procedures_app.models import Evidence, Lesson, Pattern, Procedure, Run


@transaction.atomic
def forget_run(run: Run) -> None:
    lock_team(run.team_id)
    evidence = Evidence.objects.filter(pk=run.pk).first()
    if evidence is None:
        return
    lesson = Lesson.objects.select_related("procedure").filter(pk=evidence.procedure_id or 0).first()
    quoted = _text_of(lesson.procedure) if lesson else ""
    dropped = {key for key in evidence.facts if wording(key).lower() not in quoted}
    if lesson:
        tally = "successes" if evidence.succeeded else "failures"
        setattr(lesson, tally, counted(getattr(lesson, tally), dropped, -1))
        lesson.examples = [text for text in lesson.examples if text != evidence.example or text.lower() in quoted]
        lesson.save()
    for procedure_id in {evidence.procedure_id, Run.objects.values_list("job_of", flat=True).get(pk=run.pk)}:
        if procedure_id:
            drop_wording(run.pk, procedure_id)
    sketch = Sketch.from_json(evidence.sketch)
    evidence.sketch = sketch.without((sketch.asked | sketch.said) - terms(quoted, 2_000)).to_json()
    evidence.facts = {key: index for key, index in evidence.facts.items() if key not in dropped}
    evidence.example = ""
    evidence.save()


def drop_wording(run_pk: int, procedure_id: int) -> None:
    """Of the run's words, a pattern keeps only those that the draft or another of its members has too."""
    for pattern in Pattern.objects.filter(procedure=procedure_id).select_related("procedure"):
        if str(run_pk) in pattern.members:
            own = Sketch.from_json(pattern.members.pop(str(run_pk)))
            shared = terms(_text_of(pattern.procedure), 2_000).union(*(m.asked | m.said for m in members_of(pattern)))
            pattern.members[str(run_pk)] = own.without((own.asked | own.said) - shared).to_json()
            pattern.save(update_fields=["members"])


def _text_of(procedure: Procedure) -> str:
    draft = procedure.draft
    parts = [draft.name, draft.trigger, *draft.examples, *draft.pitfalls, *draft.verification]
    return "\n".join([*parts, *(step.details for step in draft.steps)]).lower()
