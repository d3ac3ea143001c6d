from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize, truncatechars
from django.utils.html import format_html

from orgchart.actor import Actor
from orgchart.admin.base import TeamAdmin
from orgchart.admin.choices import TypedFilter, agent_filter, date_filters, list_filter
from orgchart.admin.current_team import actor_of
from orgchart.admin.pages import ago, badge, link, number_in, show, two_lines, url_of
from orgchart.admin.site import site
from procedures_app import visibility
from procedures_app.admin.projects.choices import ProjectFilter
from procedures_app.admin.runs import actions, erasing, passages
from procedures_app.admin.runs.timeline import in_words, timeline
from procedures_app.core.transcripts import unread
from procedures_app.erasing.trail import trail_of
from procedures_app.learning.workflows.episodes import episodes_of, routines_of
from procedures_app.learning.workflows.statuses import reason_of, supported_procedures
from procedures_app.models import Run, TeamSettings
from procedures_app.outcomes.counted_runs import counted_runs
from procedures_app.runs.finding import with_person
from procedures_app.runs.outcome_sources import WITH_SOURCE, Outcome, is_doubted, outcome_of_run, with_outcome
from procedures_app.runs.search.searching import Found, search_runs

_ENTRIES_A_PAGE = 200
_MOST_FOUND = 500
_STATUS_VARIANTS = {"learned": "success", "failed": "danger", "pending": "info", "waiting": "warning"}
_OUTCOMES = {True: "Succeeded", False: "Did not succeed", None: "No outcome yet"}
_SOURCES = {key: (key.title(), which) for key, which in WITH_SOURCE.items()}
_SOURCES["others"] = ("Given, not self-reported", WITH_SOURCE["given"] & Q(self_reported=False))


def _status(run: Run) -> str:
    return badge(run.get_status_display(), _STATUS_VARIANTS.get(run.status, ""))


def _in_words(outcome: Outcome) -> str:
    return _OUTCOMES[outcome.success] + " (inferred)" * (outcome.source == "inferred")


def _notes_on(found: Found, actor: Actor) -> Iterator[str]:
    if not actor.reads_runs:
        yield "Runs' contents are withheld from your role, so only ids, people and procedures' names were searched."
    if len(found.run_pks) > _MOST_FOUND:
        yield f"These are the latest {_MOST_FOUND} runs that match. Add words or a filter to see earlier ones."
    if found.unsearched:
        yield f"The worker has yet to index {found.unsearched:,} run{pluralize(found.unsearched)}, which this may miss."


def detail(request: HttpRequest, actor: Actor, run: Run) -> HttpResponse:
    """Show a run's timeline. `?call=3` opens the page that holds the third call, and `?turn=3` the third turn."""
    transcript = visibility.transcript_for(actor, run)
    entries, wanted = timeline(transcript) if transcript else [], request.GET.get("page", "1")
    for kind in ("call", "turn"):
        if kind in request.GET and "page" not in request.GET:
            number = number_in(request.GET, kind)
            place = next((at for at, entry in enumerate(entries) if kind in entry and entry["number"] == number), 0)
            wanted = str(place // _ENTRIES_A_PAGE + 1)
    page = Paginator(entries, _ENTRIES_A_PAGE).get_page(wanted)
    context: dict[str, Any] = {
        "run": run,
        "is_withheld": not actor.reads_runs,
        "transcript": transcript,
        "page": page,
        "passage": passages.asked_for(request, transcript),
        "entries": [in_words(entry) for entry in page],
    }
    episodes = episodes_of(run, transcript)
    parts = [(episode, _in_words(episode.outcome)) for episode in episodes if len(episodes) > 1]
    context |= {"episodes": parts, "routines": routines_of(run)}
    context |= {"supported": (supported := supported_procedures([run])[run.pk]), "reason": reason_of(run, supported)}
    context |= {"is_doubted": is_doubted(run, TeamSettings.of(run.team_id))}
    context |= {"trail": trail_of(actor, [run.pk]), "unread": unread.in_words(transcript.unread) if transcript else ""}
    context |= {"outcome": (outcome := outcome_of_run(run)), "outcome_in_words": _in_words(outcome)}
    context |= {"status_badge": _status(run), "crumbs": [("Runs", url_of(Run))]}
    return show(request, "runs/timeline", run.run_id, **context)


class _PersonFilter(TypedFilter):
    title = parameter_name = "person"

    def which(self, actor: Actor, text: str) -> Q:
        return with_person(text)


class _CountFilter(TypedFilter):
    title = parameter_name = "count"
    input_type = "hidden"

    def which(self, actor: Actor, text: str) -> Q:
        which, self.note = counted_runs(actor, text)
        return which


@admin.register(Run, site=site)
class RunAdmin(TeamAdmin):
    title = "Runs"
    intro = "What agents reported, the latest to happen first. Drafts and lessons are learned from these."
    empty = "No runs yet. The home page shows how an agent reports one."
    row_pages = {
        "detail": detail,
        "label": actions.Label.page,
        "retry": actions.Retry.page,
        "make_procedure": actions.MakeProcedure.page,
        "erase": erasing.EraseRun.page,
    }
    list_pages = {"erase_many": erasing.EraseRuns.page}
    buttons = {"erase_many": "Erase runs"}
    list_display = ["asked", "in_project", "outcome", "state", "what_came_of_it", "happened"]
    ordering = ["-started_at", "-id"]
    list_filter = [
        list_filter("status", "status", {status: (words, Q(status=status)) for status, words in Run.Status.choices}),
        list_filter(
            "outcome", "outcome", {str(key).lower(): (words, with_outcome(key)) for key, words in _OUTCOMES.items()}
        ),
        list_filter("source of outcome", "source", _SOURCES),
        agent_filter("No agent"),
        ProjectFilter,
        _PersonFilter,
        *date_filters("started_at"),
        _CountFilter,
    ]
    search_fields = ["run_id"]
    search_help_text = "Search words, errors, procedures"
    show_full_result_count = False  # It would count every run of the team.

    def rows(self, actor: Actor) -> QuerySet[Run]:
        runs = visibility.curated_runs(actor).select_related("agent", "project")
        return visibility.with_requests(actor, runs)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        if not search_term.strip():
            return queryset, False
        vars(request)["found"] = found = search_runs(actor_of(request), queryset, search_term, _MOST_FOUND + 1)
        return queryset.filter(pk__in=found.run_pks[:_MOST_FOUND]), False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        supported = supported_procedures(changelist.result_list)
        for run in changelist.result_list:
            run.supported = [visibility.readable(actor_of(request), each) for each in supported[run.pk]]
        if found := vars(request).get("found"):
            changelist.notes = list(_notes_on(found, actor_of(request)))
            passage_of = found.passages(run.pk for run in changelist.result_list)
            for run in changelist.result_list:
                run.passage = passage_of.get(run.pk)
        return changelist

    @admin.display(description="Request")
    def asked(self, run: Run) -> str:
        request = vars(run)["request"]
        title = link(url_of(run), truncatechars(request or run.run_id, 64))
        if run.copy_of_id:
            title = format_html("<span>{} {}</span>", title, badge("Copy"))
        note = truncatechars(run.run_id, 40) if request else "No request to show"
        about = " · ".join(str(part) for part in (note, run.agent, run.person) if part)
        if passage := vars(run).get("passage"):
            title = format_html("{}{}", title, passages.linked(run, passage))
        return two_lines(title, about)

    @admin.display(description="Project", ordering="project__name")
    def in_project(self, run: Run) -> str:
        return str(run.project or "None")

    def outcome(self, run: Run) -> str:
        return _in_words(outcome_of_run(run))

    @admin.display(description="Status", ordering="status")
    def state(self, run: Run) -> str:
        return _status(run)

    def what_came_of_it(self, run: Run) -> str:
        if run.is_unreadable:  # Its reason may name variables that are wider than the column.
            return format_html('<span class="pl-name">{}</span>', run.reason)
        if not (supported := vars(run)["supported"]):
            return reason_of(run, supported)
        first = link(url_of(supported[0]), supported[0])
        return two_lines(first, f"and {len(supported) - 1:,} more") if supported[1:] else first

    @admin.display(ordering="started_at")
    def happened(self, run: Run) -> str:
        return ago(run.started_at)
