"""Bringing a procedure's suggestions up to date. Nothing here changes what agents get."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from procedures_app import jobs
from procedures_app.core.documents.document import Document
from procedures_app.core.documents.rendering import body
from procedures_app.core.outcomes.following import OutcomeTally
from procedures_app.core.outcomes.suggestion_kinds import KINDS
from procedures_app.core.steps.names import does_step
from procedures_app.core.transcripts.fingerprint import digest
from procedures_app.events.announcing import announce_suggestion
from procedures_app.language_model import allowance
from procedures_app.library.change import lock_team
from procedures_app.models import LibraryState, Procedure, Suggestion
from procedures_app.outcomes.suggestions import from_errors, from_lessons, from_library, from_runs
from procedures_app.outcomes.suggestions.edits import edited
from procedures_app.outcomes.suggestions.from_effect import unheeded_lines
from procedures_app.outcomes.suggestions.live_text import draft_to_build_on, rejected_versions
from procedures_app.outcomes.suggestions.types import NewSuggestion, ProcedureUnderReview

# In the order in which they are shown.
_RULES = (
    from_runs.rollback,
    from_errors.stale,
    from_runs.steps_to_add,
    from_library.missing_tools,
    from_runs.steps_to_make_optional,
    from_runs.pitfalls_and_details_to_add,
    unheeded_lines,
    from_runs.examples_to_add,
    from_library.duplicates,
    from_library.unused,
)
_RULES_FOR_GUIDES = (
    from_runs.rollback,
    from_errors.stale,
    unheeded_lines,
    from_lessons.lessons_to_add,
    from_library.unused,
)
# Runs can give dozens of these, so the next is shown only when one has been decided.
_ONE_AT_A_TIME = ("add_detail", "add_check")


def refresh_suggestions(procedure_id: int) -> None:
    procedure = Procedure.objects.select_related("canonical", "agent").filter(pk=procedure_id).first()
    if procedure is None:
        return
    if allowance.may_send_runs(procedure.team_id):  # Its runs may have grown enough for a new brief.
        jobs.enqueue_once(procedure.team_id, "write", procedure.team_id)
    found = {digest([each.kind, each.about]): each for each in _new_suggestions(procedure)}
    if not found and not procedure.suggestions.exists():
        return
    with transaction.atomic():
        lock_team(procedure.team_id)
        if not Procedure.objects.filter(pk=procedure_id, changed_at=procedure.changed_at).exists():
            return  # It changed meanwhile, and that change has queued another refresh.
        duplicate_ids = _duplicate_ids(procedure)
        dismissed = set(procedure.suggestions.filter(dismissed=True).values_list("key", flat=True))
        in_turn = [key for key, each in found.items() if each.kind in _ONE_AT_A_TIME and key not in dismissed]
        found = {key: each for key, each in found.items() if key not in in_turn[1:]}
        procedure.suggestions.filter(dismissed=False, proposal=None).exclude(key__in=found).delete()
        for rank, (key, each) in enumerate(found.items()):
            if key not in dismissed:
                said = {"kind": each.kind, "message": each.message, "evidence": each.evidence, "change": each.change}
                values = {**said, "rank": rank, "version": procedure.canonical}
                suggestion, is_new = Suggestion.objects.update_or_create(procedure=procedure, key=key, defaults=values)
                if is_new:
                    announce_suggestion(suggestion)
        jobs.enqueue_many(procedure.team_id, "suggest", duplicate_ids ^ _duplicate_ids(procedure))


def review_team(team_id: int) -> None:
    """Queue a refresh of every published procedure's suggestions, which can change with time or with agents' tools."""
    published = Procedure.objects.filter(team_id=team_id, canonical__isnull=False)
    jobs.enqueue_many(team_id, "suggest", published.values_list("pk", flat=True))
    LibraryState.objects.filter(team_id=team_id).update(reviewed_at=timezone.now())


def teams_due_for_review() -> list[int]:
    due = LibraryState.objects.filter(reviewed_at__lt=timezone.now() - timedelta(days=1))
    return list(due.values_list("team_id", flat=True))


def _new_suggestions(procedure: Procedure) -> list[NewSuggestion]:
    version = procedure.canonical
    if version is None or (published := version.document) is None:
        return []
    tallies = {each.number: OutcomeTally(each.counts) for each in procedure.version_totals.all()}
    subject = ProcedureUnderReview(procedure, version, published, draft_to_build_on(procedure), tallies)
    rules = _RULES_FOR_GUIDES if procedure.kind == Procedure.Kind.GUIDE else _RULES
    return list(_with_warnings(subject, _without_overlap(subject, [each for rule in rules for each in rule(subject)])))


def _without_overlap(subject: ProcedureUnderReview, found: list[NewSuggestion]) -> list[NewSuggestion]:
    """Leave out a new step that mending a stale one would bring in anyway, and lessons about what is stale."""
    mended = [_applied(subject.draft, each) for each in found if each.kind == "stale"]
    tools = [tool for document in mended for step in document.steps for tool in step.tools]
    gone = [f"`{each.about.text}`" for each in found if each.kind == "stale"]
    return [
        each
        for each in found
        if not (each.kind == "add_step" and does_step(each.about, tools))
        and not (each.kind == "add_lesson" and any(name in each.change["text"] for name in gone))
    ]


def _with_warnings(subject: ProcedureUnderReview, found: list[NewSuggestion]) -> Iterator[NewSuggestion]:
    """Say when a rejected version had the same change. Leave out a suggestion that would remake such a version."""
    rejected = [(each, each.document) for each in rejected_versions(subject.procedure)] if found else []
    for suggestion in found:
        had_it = [(version, text) for version, text in rejected if text and _has_the_change(text, suggestion)]
        if not had_it:
            yield suggestion
        elif _applied(subject.draft, suggestion) not in [text for _, text in had_it]:
            warning = f"This change was in {had_it[0][0]}, which was rolled back or lost as a canary."
            yield replace(suggestion, message=f"{suggestion.message} {warning}")


def _has_the_change(document: Document, suggestion: NewSuggestion) -> bool:
    if KINDS[suggestion.kind].is_immediate:
        return False
    if text := suggestion.change.get("text"):
        return text in body(document)
    return _applied(document, suggestion) == document


def _applied(document: Document, suggestion: NewSuggestion) -> Document:
    return edited(document, suggestion.kind, suggestion.change)


def _duplicate_ids(procedure: Procedure) -> set[int]:
    return {each.evidence["other_id"] for each in procedure.suggestions.filter(kind="duplicate", dismissed=False)}
