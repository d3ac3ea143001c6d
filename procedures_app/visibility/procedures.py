"""The procedures and versions that a curator or a writer may read."""

from typing import Any, NamedTuple

from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    FloatField,
    IntegerField,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    When,
    Window,
)
from django.db.models.functions import Cast, Coalesce, RowNumber

from orgchart.actor import Actor
from orgchart.errors import Forbidden, NotFound
from procedures_app.core.documents.document import Document
from procedures_app.models import (
    Lesson,
    Procedure,
    ProcedureVersion,
    RunDraft,
    Trial,
    WriterProposal,
)
from procedures_app.visibility.withholding import readable

_TRIED_VERSIONS = ProcedureVersion.objects.filter(Q(supersession__isnull=False) | Q(trial__state=Trial.State.RUNNING))
# A condition on a procedure: its draft is the text of a running canary or of a version that was rolled back, and so is
# not waiting to be published.
DRAFT_WAS_TRIED = Exists(_TRIED_VERSIONS.filter(procedure=OuterRef("pk"), sha256=OuterRef("draft_sha256")))
_GUIDES_FIRST = 1e6  # A guide serves every task, so it is more useful than any workflow.


def curated_procedures(actor: Actor) -> QuerySet[Procedure]:
    """Return all of the team's procedures, in every state. A withheld draft is loaded as a stand-in."""
    actor.require("curate")
    procedures = Procedure.objects.filter(team_id=actor.team_id)
    if actor.reads_runs:
        return procedures
    # Django sets an annotation as an attribute, which here runs the model's setter.
    return procedures.annotate(is_withheld=F("quotes_runs"))  # type: ignore[no-redef]


def curated_procedure(actor: Actor, procedure_id: int) -> Procedure:
    return readable(actor, procedure_to_change(actor, procedure_id))


def procedure_to_change(actor: Actor, procedure_id: int) -> Procedure:
    """Return a procedure as it is stored, for `lifecycle` alone. Its draft may be withheld from the actor."""
    actor.require("curate")
    procedures = Procedure.objects.filter(team_id=actor.team_id).select_related("agent", "project", "canonical")
    procedure = procedures.filter(pk=procedure_id).first()
    if procedure is None:
        raise NotFound("This team has no such procedure.")
    return procedure


def proposable_procedures(actor: Actor) -> QuerySet[Procedure]:
    """Return the procedures that a writer may read and propose text for, whatever their scope.

    A writer that is bound to an agent gets only shared procedures and that agent's own.
    """
    actor.require("propose")
    if actor.team_role == "viewer" or not actor.reads_runs:
        raise Forbidden(f"This token has the role {actor.team_role}, which may not both read runs and write drafts.")
    procedures = Procedure.objects.filter(team_id=actor.team_id).exclude(state__in=Procedure.PUT_AWAY)
    return procedures.filter(Q(agent=None) | Q(agent=actor.agent_id)) if actor.agent_id else procedures


def proposable_procedure(actor: Actor, procedure_id: int) -> Procedure:
    procedure = proposable_procedures(actor).filter(pk=procedure_id).first()
    if procedure is None:
        raise NotFound("This team has no such procedure.")
    return procedure


def with_evidence_runs(procedures: QuerySet[Procedure]) -> QuerySet[Any]:
    """Annotate procedures with the fields of `DraftSupport`."""
    is_learned_draft = Q(source=Procedure.Source.EXTRACTED, state=Procedure.State.DRAFT)
    # A guide has no totals: it rests on its lessons.
    is_guide, lessons = Q(kind=Procedure.Kind.GUIDE), Lesson.objects.filter(guide=OuterRef("pk"))
    most_runs = Subquery(lessons.order_by("-runs").values("runs")[:1])
    lines = Subquery(lessons.filter(in_guide=True).order_by().values("guide").annotate(n=Count("pk")).values("n"))
    runs = Coalesce(Case(When(is_guide, then=most_runs), default="totals__runs", output_field=IntegerField()), 0)
    of_a_guide = When(is_learned_draft & is_guide, then=Cast(lines, FloatField()) + _GUIDES_FIRST)
    usefulness = Coalesce(Case(of_a_guide, When(is_learned_draft, then="totals__usefulness")), 0.0)
    is_empty = Case(When(is_learned_draft & Q(curated_revision=0, totals__adds_nothing=True), then=True), default=False)
    proposals = WriterProposal.objects.filter(procedure=OuterRef("pk"))
    is_written = Exists(proposals.filter(is_applied=True)) | Exists(lessons.filter(in_guide=True).exclude(writer=""))
    return procedures.annotate(
        evidence_runs=runs,
        usefulness=usefulness,
        adds_nothing=is_empty,
        is_outline=Case(When(is_learned_draft & Q(curated_revision=0) & ~is_written, then=True), default=False),
        verdict=Subquery(proposals.exclude(verdict="").values("verdict")[:1]),
        is_from_one_run=Exists(RunDraft.objects.filter(procedure=OuterRef("pk"))),
    )


def with_merges(procedures: QuerySet[Any]) -> QuerySet[Any]:
    """Prefetch the ids of the drafts that were merged into each procedure (`merged_from`)."""
    return procedures.prefetch_related(Prefetch("merged_from", Procedure.objects.only("merged_into")))


class DraftSupport(NamedTuple):
    evidence_runs: int = 0
    usefulness: float = 0  # Above 0 for a draft that is ready to review.
    adds_nothing: bool = False
    is_outline: bool = False  # Neither a writer nor a person has changed it.
    verdict: str | None = None  # A writer's.
    is_from_one_run: bool = False  # A person made it from a run, which need not count as evidence.


def support_of(procedure: Procedure) -> DraftSupport:
    if "usefulness" in vars(procedure):  # Already annotated by `with_evidence_runs`.
        return DraftSupport(*(vars(procedure)[name] for name in DraftSupport._fields))
    alone = with_evidence_runs(Procedure.objects.filter(pk=procedure.pk))
    return DraftSupport(*alone.values_list(*DraftSupport._fields).first() or ())


def learned_drafts(actor: Actor) -> QuerySet[Procedure]:
    return curated_procedures(actor).filter(source=Procedure.Source.EXTRACTED, state=Procedure.State.DRAFT)


def ready_drafts(actor: Actor) -> QuerySet[Any]:
    """Return the learned drafts that are ready to review, which are the inbox's main list."""
    return with_evidence_runs(learned_drafts(actor)).filter(usefulness__gt=0)


def versions_of(procedure: Procedure) -> QuerySet[ProcedureVersion]:
    return procedure.versions.select_related("supersession", "trial")


def latest_versions(procedures: list[Procedure], count: int) -> QuerySet[ProcedureVersion]:
    """Return the latest `count` versions of each procedure, newest first."""
    place = Window(RowNumber(), partition_by="procedure", order_by="-number")
    newest = ProcedureVersion.objects.filter(procedure__in=procedures).annotate(place=place).filter(place__lte=count)
    versions = ProcedureVersion.objects.filter(pk__in=newest.values("pk"))
    return versions.select_related("supersession", "trial").order_by("-number")


def version_of(procedure: Procedure, number: int) -> ProcedureVersion:
    version = versions_of(procedure).filter(number=number).first()
    if version is None:
        raise NotFound(f"{procedure.name} has no such version.")
    return version


def document_of(procedure: Procedure, number: int | None) -> Document:
    """Return the document of version `number`, or the draft if `number` is None."""
    document = procedure.draft if number is None else version_of(procedure, number).document
    if document is None:
        raise NotFound(f"The text of version {number} has been purged.")
    return document
