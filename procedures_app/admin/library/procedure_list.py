"""The list of procedures, and the routes of one procedure's pages."""

from typing import Any

from django.contrib import admin
from django.db.models import Case, F, Q, QuerySet, When
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import format_html

from orgchart.actor import Actor
from orgchart.admin.access.audit_log import NAMED_BY_ID
from orgchart.admin.base import TeamAdmin
from orgchart.admin.choices import agent_filter, list_filter
from orgchart.admin.current_team import actor_of
from orgchart.admin.pages import badge, link
from orgchart.admin.site import site
from procedures_app import visibility
from procedures_app.admin.learning import learned_requests, lessons, proposals, rehearsal, review
from procedures_app.admin.library import (
    approvals,
    editor,
    files,
    history,
    moving_and_deleting,
    purging,
    reading,
    releasing,
    transfer,
)
from procedures_app.admin.outcomes import statistics, trials
from procedures_app.admin.procedure_header import scope_words, state_badge
from procedures_app.admin.projects.choices import ProjectFilter
from procedures_app.core.documents.scopes import SCOPE_LABELS
from procedures_app.models import Procedure
from procedures_app.outcomes.statistics import canonical_rates
from procedures_app.serving.library_search import find_in_library
from procedures_app.templatetags.run_lists import runs_url

NAMED_BY_ID["procedure"] = lambda actor: visibility.with_readable_names(visibility.curated_procedures(actor))
HAS_CHANGES = Q(canonical__isnull=False) & ~Q(draft_sha256=F("canonical__sha256")) & ~Q(visibility.DRAFT_WAS_TRIED)
_STATES = {"": ("Current", ~Q(state__in=Procedure.PUT_AWAY))} | {
    state: (words, Q(state=state)) for state, words in Procedure.State.choices
}
_SCOPES = {scope: (words, Q(canonical__scope=scope)) for scope, words in SCOPE_LABELS.items()}
_SOURCES = {source: (words, Q(source=source)) for source, words in Procedure.Source.choices}


@admin.register(Procedure, site=site)
class ProcedureAdmin(TeamAdmin):
    title = "Library"
    intro = "Agents get only published versions. Archived and dismissed procedures are under Status."
    empty = "No procedures yet. Write one, or connect an agent and its successful runs become drafts."
    list_pages = {"add": editor.NewProcedure.page, "import": transfer.Import.page, "export": transfer.Export.page}
    row_pages = {
        "detail": reading.overview,
        "preview": reading.preview_page,
        "review": review.Review.page,
        "rehearsal": rehearsal.rehearsal,
        "lessons": lessons.lessons,
        "lesson": lessons.RewordLesson.page,
        "decide_lesson": lessons.DecideLesson.page,
        "outcomes": statistics.outcomes,
        "trials": trials.trials,
        "learned_requests": learned_requests.RemoveLearnedRequests.page,
        "canary": trials.StartCanary.page,
        "holdout": trials.StartHoldout.page,
        "promote": trials.PromoteTrial.page,
        "stop_trial": trials.StopTrial.page,
        "decide": statistics.Decide.page,
        "rename": review.Rename.page,
        "drop_step": review.DropStep.page,
        "file": files.file,
        "attach": files.AttachFile.page,
        "remove_file": files.RemoveFile.page,
        "merge": review.Merge.page,
        "proposal": proposals.proposal,
        "outline": proposals.GoBackToOutline.page,
        "change": editor.EditDraft.page,
        "history": history.history,
        "compare": history.comparison,
        "copy": history.CopyToDraft.page,
        "publish": releasing.Publish.page,
        "approval": approvals.DecideApproval.page,
        "unpublish": releasing.Unpublish.page,
        "rollback": releasing.RollBack.page,
        "purge": purging.Purge.page,
        "delete": moving_and_deleting.Delete.page,
        "restore": moving_and_deleting.Restore.page,
        "move": moving_and_deleting.Move.page,
        "pin": moving_and_deleting.Pin.page,
    }
    buttons = {"import": "Import", "export": "Export", "add": "New procedure"}
    list_display = ["procedure", "status", "who_gets_it", "owner", "in_project", "uses", "success"]
    list_filter = [
        list_filter("status", "state", _STATES),
        list_filter("draft", "draft", {"changed": ("Has unpublished changes", HAS_CHANGES)}),
        agent_filter("Shared"),
        ProjectFilter,
        list_filter("kind", "kind", {kind: (words, Q(kind=kind)) for kind, words in Procedure.Kind.choices}),
        list_filter("who it is published to", "scope", _SCOPES),
        list_filter("source", "source", _SOURCES),
    ]
    search_fields = ["name"]
    search_help_text = "Search names and text"
    show_full_result_count = False  # It would count the whole library a second time.

    def rows(self, actor: Actor) -> QuerySet[Procedure]:
        procedures = visibility.curated_procedures(actor).select_related("agent", "project", "canonical")
        return procedures.annotate(use_count=Coalesce("usage__uses", 0), draft_was_tried=visibility.DRAFT_WAS_TRIED)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        if not search_term.strip():
            return queryset, False
        found = find_in_library(actor_of(request).team_id, queryset, search_term.strip())
        queryset = queryset.filter(pk__in=found)
        if found and "o" not in request.GET:  # Otherwise a column's heading was clicked.
            queryset = queryset.order_by(Case(*(When(pk=pk, then=place) for place, pk in enumerate(found))))
        return queryset, False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        rates = canonical_rates(list(changelist.result_list))
        for procedure in changelist.result_list:
            procedure.ended = rates.get(procedure.pk)
        return changelist

    @admin.display(ordering="name")
    def procedure(self, procedure: Procedure) -> str:
        return render_to_string("admin/library/name.html", {"procedure": procedure})

    @admin.display(ordering="state")
    def status(self, procedure: Procedure) -> str:
        has_changes = procedure.has_unpublished_changes and not vars(procedure)["draft_was_tried"]
        changes = badge("Unpublished changes", "warning") if has_changes else ""
        return format_html('<span class="pl-row">{}{}</span>', state_badge(procedure), changes)

    def who_gets_it(self, procedure: Procedure) -> str:
        return scope_words(procedure)

    @admin.display(description="Agent", ordering="agent__name")
    def owner(self, procedure: Procedure) -> str:
        return str(procedure.agent or "Shared")

    @admin.display(description="Project", ordering="project__name")
    def in_project(self, procedure: Procedure) -> str:
        return str(procedure.project or "Any")

    @admin.display(ordering="use_count")
    def uses(self, procedure: Procedure) -> str:
        count = vars(procedure)["use_count"]
        return link(runs_url(procedure, "uses"), f"{count:,}") if count else "0"

    def success(self, procedure: Procedure) -> str:
        """Show the success rate of the canonical version."""
        return render_to_string("admin/outcomes/cell.html", {"procedure": procedure})
