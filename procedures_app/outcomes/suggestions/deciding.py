"""A curator applies or dismisses a suggestion."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import F, Q, QuerySet

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict, NotFound
from procedures_app import jobs, visibility
from procedures_app.core.documents.document import Document
from procedures_app.core.outcomes.suggestion_kinds import CANARY_KINDS, KINDS
from procedures_app.core.writer_briefs.edits import Edit, with_edit
from procedures_app.core.writer_briefs.parts import digests_of, with_keys
from procedures_app.learning.guides.deciding import put_in, take_out
from procedures_app.library import change
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.rollback import rollback
from procedures_app.lifecycle.unpublish import unpublish
from procedures_app.models import Lesson, Procedure, Suggestion, Trial, WriterProposal
from procedures_app.outcomes.suggestions.edits import edited
from procedures_app.outcomes.suggestions.live_text import draft_to_build_on, rejected_version_in_draft
from procedures_app.trials.forecast import usual_measure
from procedures_app.trials.starting import USUAL_SHARE, start_canary


def open_suggestions(actor: Actor) -> QuerySet[Suggestion]:
    is_for_the_draft = Q(proposal__isnull=False) & ~Q(procedure__state__in=Procedure.PUT_AWAY)
    is_current = Q(version=F("procedure__canonical")) | is_for_the_draft
    return visibility.curated_suggestions(actor).filter(is_current, dismissed=False)


def role_to_decide(kind: str) -> str:
    """Return the role needed to apply or dismiss a suggestion of this kind.

    Dismissing needs the same role as applying, or an editor could hide a rollback from the publishers.
    """
    return "publisher" if KINDS[kind].is_immediate else "editor"


def proposed_draft(procedure: Procedure, proposal: WriterProposal) -> Document:
    """Return the draft that applying a proposal would give.

    What a person has changed since the proposal stays as it is, and a published name does not change.
    """
    draft = draft_to_build_on(procedure)
    if one_item := proposal.suggestion.change.get("edit"):
        return with_edit(draft, Edit(**one_item))
    then, now = proposal.suggestion.change.get("replaces", {}), digests_of(draft, proposal.draft)
    keys = {key: value for key, value in proposal.draft.items() if then.get(key, now[key]) == now[key]}
    document = with_keys(draft, keys | ({"name": procedure.name} if procedure.versions.exists() else {}))
    return change.under_a_free_name(document, procedure)


def apply_suggestion(actor: Actor, procedure_id: int, suggestion_id: int) -> Procedure:
    """Apply a suggestion. A rollback or an unpublish takes effect at once; anything else changes only the draft."""
    with _deciding(actor, procedure_id, suggestion_id, "apply") as (procedure, suggestion):
        if suggestion.kind == "rollback":
            procedure = rollback(actor, procedure_id, suggestion.change["version"])
        elif suggestion.kind in ("duplicate", "unused"):
            procedure = unpublish(actor, procedure_id)
        else:
            procedure = _apply_to_the_draft(actor, procedure, suggestion)
        # A duplicate's row stays until the worker has updated the other procedure's suggestions.
        Suggestion.objects.filter(pk=suggestion.pk).exclude(kind="duplicate").delete()
        return procedure


def _apply_to_the_draft(actor: Actor, procedure: Procedure, suggestion: Suggestion) -> Procedure:
    _refuse_a_rejected_draft(procedure)
    if suggestion.kind == "add_lesson":
        edit(actor, procedure.pk, procedure.revision, draft_to_build_on(procedure).model_dump())
        put_in(actor, _lesson_of(procedure, suggestion))
        return visibility.curated_procedure(actor, procedure.pk)
    if proposal := suggestion.proposal:
        document = proposed_draft(procedure, proposal)
        _keep_as_applied(proposal)
    else:
        document = edited(draft_to_build_on(procedure), suggestion.kind, suggestion.change)
    quotes_runs = KINDS[suggestion.kind].comes_from_runs
    return edit(actor, procedure.pk, procedure.revision, document.model_dump(), quotes_runs=quotes_runs)


def try_as_canary(actor: Actor, procedure_id: int, suggestion_id: int) -> Trial:
    """Apply a suggestion and start a canary that gives the result to half of the runs.

    This is refused if the draft has other changes, which would go live unreviewed.
    """
    with change.changing(actor, procedure_id, role="publisher") as procedure:
        if procedure.canonical and draft_to_build_on(procedure) != procedure.canonical.document:
            raise Conflict("The draft has other changes. Apply the suggestion, then read them and start the canary.")
        if open_suggestions(actor).filter(pk=suggestion_id).exclude(kind__in=CANARY_KINDS).exists():
            raise Conflict("This suggestion cannot be tried as a canary in one step.")
        revision = apply_suggestion(actor, procedure_id, suggestion_id).revision
        judged_on = usual_measure(procedure)
        return start_canary(actor, procedure_id, revision, USUAL_SHARE, note="A suggestion.", judged_on=judged_on)


def dismiss_suggestion(actor: Actor, procedure_id: int, suggestion_id: int) -> Procedure:
    with _deciding(actor, procedure_id, suggestion_id, "dismiss") as (procedure, suggestion):
        if suggestion.kind == "add_lesson":  # The lesson holds the decision, so that its tab shows it and can undo it.
            take_out(actor, _lesson_of(procedure, suggestion))
            suggestion.delete()
            return visibility.curated_procedure(actor, procedure_id)
        # A writer's edit is kept for later briefs. It goes with its runs, and the suggestion must outlast it.
        WriterProposal.objects.filter(suggestion=suggestion).update(is_declined=True)
        # Only the key is needed to keep it dismissed. The text is cleared because it may quote a run or a version.
        cleared: dict[str, object] = {"message": "", "evidence": {}, "change": {}, "proposal": None}
        Suggestion.objects.filter(pk=suggestion.pk).update(dismissed=True, **cleared)
        jobs.enqueue(actor.team_id, "suggest", procedure.pk, postpone=False)
        return procedure


def _keep_as_applied(proposal: WriterProposal) -> None:
    """Mark a proposal as applied. Keep the earlier one's parts, so that the review page still shows their writers."""
    if earlier := proposal.procedure.proposals.filter(is_applied=True).first():
        proposal.parts = [*earlier.parts, *proposal.parts]
        proposal.runs.add(*earlier.runs.all())
        earlier.delete()
    proposal.is_applied = True
    proposal.save()


@contextmanager
def _deciding(actor: Actor, procedure_id: int, suggestion_id: int, verb: str) -> Iterator[tuple[Procedure, Suggestion]]:
    with change.changing(actor, procedure_id) as procedure:
        suggestion = open_suggestions(actor).filter(procedure=procedure, pk=suggestion_id).first()
        if suggestion is None:
            raise NotFound("This suggestion has been decided, or no longer applies.")
        actor.require_role(role_to_decide(suggestion.kind))
        yield procedure, suggestion
        details = {"procedure": procedure.pk, "kind": suggestion.kind}
        details |= {"written_by": suggestion.change["by"]} if "by" in suggestion.change else {}
        audit.record(actor, f"suggestion.{verb}", procedure.audit_target, **details)


def _refuse_a_rejected_draft(procedure: Procedure) -> None:
    """Such a draft holds a person's edits, so it can be neither dropped for the live text nor built on."""
    if rejected := rejected_version_in_draft(procedure):
        raise Conflict(
            f"The draft was edited from {rejected}, which has since been rolled back or lost as a canary. "
            f"Correct the draft, or copy {procedure.canonical} into it, and then apply this.",
            code="rejected_draft",
        )


def _lesson_of(procedure: Procedure, suggestion: Suggestion) -> Lesson:
    """Return the lesson, if it still reads as the curator saw it."""
    lesson = procedure.lessons.filter(pk=suggestion.change["lesson"]).first()
    if lesson is None or lesson.line != suggestion.change["text"]:
        raise Conflict("This lesson has changed since it was suggested. Read it again.")
    return lesson
