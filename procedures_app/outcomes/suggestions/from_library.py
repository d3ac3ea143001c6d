"""Suggestions that come from a procedure's place in the library."""

from collections.abc import Iterator

from django.utils import timezone

from orgchart.actor import worker
from procedures_app.core.ranking.likeness import purpose_of, tools_of
from procedures_app.core.ranking.terms import similarity
from procedures_app.models import UseTotals
from procedures_app.outcomes.agent_tools import steps_without_tools
from procedures_app.outcomes.routing import NEARLY_THE_SAME, reader_of
from procedures_app.outcomes.suggestions.types import NewSuggestion, ProcedureUnderReview
from procedures_app.serving.fetch import body_of
from procedures_app.serving.searcher import search
from procedures_app.visibility import VisibleLibrary

UNUSED_DAYS = 60
_ALIKE_WITH_THE_SAME_TOOLS = 0.5


def missing_tools(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    if not any(step.tools for step in subject.published.steps):
        return
    steps, runs = steps_without_tools(subject.procedure, subject.published)
    for step in steps:
        if step.tools in [each.tools for each in subject.draft.steps]:
            message = (
                f'"{step.title}" names {" or ".join(step.tools)}, which agents did not have in their last {runs} runs.'
            )
            yield NewSuggestion("missing_tool", step.tools, message, {"runs": runs}, {"tools": step.tools})


def duplicates(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    procedure, document = subject.procedure, subject.published
    view = VisibleLibrary(reader_of(worker(procedure.team_id), procedure, document))
    (near,) = search(view, [purpose_of(document)], 4, by_words=True)
    for listing in filter(None, (view.find(name) for name, _ in near.scores if name != document.name)):
        other = body_of(listing).document
        alike = similarity(purpose_of(document), purpose_of(other))
        same_tools = tools_of(document) == tools_of(other)
        if (same_tools or not tools_of(document) or not tools_of(other)) and alike >= (
            _ALIKE_WITH_THE_SAME_TOOLS if same_tools and tools_of(other) else NEARLY_THE_SAME
        ):
            message = f"This is a near-duplicate of {other.name}, so agents cannot tell them apart. Keep one."
            evidence = {"other": other.name, "other_id": listing.procedure_id, "similarity": round(alike, 2)}
            yield NewSuggestion("duplicate", listing.procedure_id, message, evidence)


def unused(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    last_use = UseTotals.objects.filter(pk=subject.procedure.pk).values_list("last_used_at", flat=True).first()
    days = (timezone.now() - max(filter(None, [last_use, subject.version.published_at]))).days
    if days >= UNUSED_DAYS:
        yield NewSuggestion("unused", None, f"No agent has used this for {days} days.", {"days": days})
