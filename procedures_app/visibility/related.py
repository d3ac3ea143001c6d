"""What a curator may read beside a procedure: projects, lessons, suggestions, trials, approvals and uses."""

from django.db.models import Q, QuerySet

from orgchart.actor import Actor
from orgchart.errors import NotFound
from procedures_app.core.outcomes.suggestion_kinds import KINDS
from procedures_app.models import (
    Approval,
    DailyUses,
    Lesson,
    Procedure,
    Project,
    Suggestion,
    Trial,
)
from procedures_app.visibility.procedures import curated_procedure


def curated_projects(actor: Actor) -> QuerySet[Project]:
    actor.require("curate")
    return Project.objects.filter(team_id=actor.team_id)


def curated_project(actor: Actor, project_id: int) -> Project:
    project = curated_projects(actor).filter(pk=project_id).first()
    if project is None:
        raise NotFound("This team has no such project.")
    return project


def curated_lessons(actor: Actor, procedure: Procedure) -> QuerySet[Lesson]:
    """Return a guide's lessons, the strongest first. If runs are withheld, only those whose very line is published."""
    actor.require("curate")
    lessons = Lesson.objects.filter(guide=procedure, guide__team_id=actor.team_id).exclude(runs=0)
    if actor.reads_runs:
        return lessons
    live = procedure.canonical.document if procedure.canonical else None
    lines = [*live.rules, *live.pitfalls, *live.further_fixes] if live else []
    return lessons.filter(Q(reworded="") | Q(reworded__in=lines), text__in=lines)


def curated_lesson(actor: Actor, procedure_id: int, lesson_id: int) -> Lesson:
    guide = curated_procedure(actor, procedure_id)
    lesson = curated_lessons(actor, guide).filter(pk=lesson_id).first()
    if lesson is None:
        raise NotFound(f"{guide.name} has no such lesson.")
    return lesson


def curated_suggestions(actor: Actor) -> QuerySet[Suggestion]:
    """Return the team's suggestions. Those that would put text from runs in a draft are withheld with the runs."""
    actor.require("curate")
    suggestions = Suggestion.objects.filter(procedure__team_id=actor.team_id)
    quoting = [name for name, kind in KINDS.items() if kind.comes_from_runs and not kind.is_immediate]
    return suggestions if actor.reads_runs else suggestions.exclude(kind__in=quoting)


def curated_trials(actor: Actor) -> QuerySet[Trial]:
    actor.require("curate")
    return Trial.objects.filter(procedure__team_id=actor.team_id).select_related("procedure", "control", "candidate")


def latest_trial(actor: Actor, procedure_id: int) -> Trial:
    procedure = curated_procedure(actor, procedure_id)
    trial = curated_trials(actor).filter(procedure=procedure).first()
    if trial is None:
        raise NotFound(f"{procedure.name} has had no trial.")
    return trial


def waiting_approvals(actor: Actor) -> QuerySet[Approval]:
    """Return the team's undecided requests for approval, oldest first."""
    actor.require("curate")
    waiting = Approval.objects.filter(procedure__team_id=actor.team_id, state=Approval.State.WAITING)
    return waiting.select_related("procedure__agent", "procedure__project").order_by("pk")


def latest_approval(actor: Actor, procedure_id: int) -> Approval:
    procedure = curated_procedure(actor, procedure_id)
    approval = procedure.approvals.first()
    if approval is None:
        raise NotFound(f"Nobody has asked for approval of {procedure.name}.")
    return approval


def curated_daily_uses(actor: Actor) -> QuerySet[DailyUses]:
    actor.require("curate")
    return DailyUses.objects.filter(version__procedure__team_id=actor.team_id)
