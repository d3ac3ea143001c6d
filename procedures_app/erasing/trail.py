"""Finds what was learned from given runs, to undo a bad run's effects or to decide what to do after an erasure."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from orgchart.actor import Actor
from orgchart.batches import batches
from procedures_app import visibility
from procedures_app.core.outcomes.suggestion_kinds import KINDS
from procedures_app.learning.guides.forgetting import guides_learned_from
from procedures_app.models import Procedure, ProcedureVersion, Run, RunDraft, RunScore, Suggestion
from procedures_app.outcomes.suggestions.from_errors import stale_steps_from


@dataclass(frozen=True)
class AffectedProcedure:
    procedure: Procedure
    versions: list[ProcedureVersion]  # The versions published since the first of the runs arrived.
    suggestions: list[Suggestion]
    goes_with_the_runs: bool  # It was made from one of them, and left alone.

    @property
    def needs_a_person(self) -> bool:
        """Whether a person wrote or published the procedure's text, so that the worker will not change it."""
        if self.goes_with_the_runs:
            return False
        procedure = self.procedure
        is_reworded = procedure.kind == Procedure.Kind.GUIDE and procedure.lessons.exclude(reworded="").exists()
        return procedure.curated_revision > 0 or procedure.source != Procedure.Source.EXTRACTED or is_reworded


def trail_of(actor: Actor, run_pks: Collection[int]) -> list[AffectedProcedure]:
    """Each procedure that the runs are evidence for, that was made from one, or whose suggestions they bear on."""
    since: dict[int, datetime] = {}
    scored: set[int] = set()
    made: list[RunDraft] = []
    for batch in batches(run_pks):
        rows = visibility.curated_evidence(actor).filter(run__in=batch, counts=True)
        for *procedure_ids, at in rows.values_list("procedure", "cluster__procedure", "run__received_at"):
            since |= {pk: min(at, since.get(pk, at)) for pk in procedure_ids if pk}
        made += RunDraft.objects.filter(run__in=batch).select_related("run", "procedure")
        scored.update(RunScore.objects.filter(run__in=batch).values_list("version_totals__procedure", flat=True))
        run_ids = Run.objects.filter(pk__in=batch).values_list("run_id", flat=True)
        scored.update(each.procedure_id for each in stale_steps_from(actor.team_id, run_ids))
    since |= guides_learned_from(actor.team_id, run_pks)
    since |= {each.pk: min(each.run.received_at, since.get(each.pk, each.run.received_at)) for each in made}
    untouched, found = {each.pk for each in made if each.is_untouched}, []
    for procedure in visibility.curated_procedures(actor).in_bulk([*since, *scored]).values():
        versions = (
            visibility.versions_of(procedure).filter(published_at__gte=since[procedure.pk])
            if procedure.pk in since
            else ()
        )
        suggestions = procedure.suggestions.filter(
            Q(version=procedure.canonical_id or 0) | Q(version=None), dismissed=False
        )
        from_runs = [each for each in suggestions if KINDS[each.kind].comes_from_runs]
        if procedure.pk in since or from_runs:
            found.append(AffectedProcedure(procedure, list(versions), from_runs, procedure.pk in untouched))
    return sorted(found, key=lambda each: (each.procedure.name, each.procedure.pk))
