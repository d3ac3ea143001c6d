"""The suggestion for a line that agents load and do not heed."""

from collections.abc import Iterator

from procedures_app.models import Effect, Run
from procedures_app.outcomes.effect.of_a_procedure import effect_of
from procedures_app.outcomes.suggestions.types import NewSuggestion, ProcedureUnderReview

_LINKS = 5


def unheeded_lines(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    for line in effect_of(subject.procedure)[0]:
        is_unchanged = line.text in subject.draft.pitfalls and line.text not in subject.draft.rules
        if line.kind == "fix" and line.verdict == "unheeded" and is_unchanged:
            hit_runs = Effect.objects.values_list("hit_runs", flat=True).get(pk=subject.procedure.pk)
            latest = Run.objects.filter(pk__in=hit_runs.get(f"{line.key}/after", [])[-_LINKS:])
            evidence = {"runs": line.after.runs, "hit": line.after.hit, "links": [{"run": e.run_id} for e in latest]}
            message = (
                f"{line.after.hit:,} of the {line.after.runs:,} runs that loaded this line still hit its failure. "
                f"Reword it, mend the cause, or have agents read it first, as a rule: {line.text}"
            )
            yield NewSuggestion("unheeded", line.key, message, evidence, {"line": line.text})
