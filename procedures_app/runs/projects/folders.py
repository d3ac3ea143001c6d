"""Remembers which project a folder holds, for the runs that show nothing but their folder."""

from collections.abc import Iterable

from django.db.models import OuterRef, Subquery

from procedures_app.core.transcripts.origin.folders import Folder, keys_upwards
from procedures_app.library import change, learned
from procedures_app.models import Evidence, Project, ProjectAddress, Run
from procedures_app.runs.guide_jobs import queue_guide_of, queue_project_guide
from procedures_app.runs.outcome import queue_for_learning
from procedures_app.runs.projects.changes import is_curated


def project_at(team_id: int, key: str) -> Project | None:
    """Return the project of this folder, or of the nearest one above it that is known."""
    known = ProjectAddress.objects.filter(team_id=team_id, key__in=keys_upwards(key)).select_related("project")
    nearest = known.order_by("-key").first()
    return nearest.project if nearest else None


def claim_folders(project: Project, folders: Iterable[Folder | None]) -> None:
    """Note that these folders hold the project, and move the runs that were put elsewhere for their folder's name.

    If a folder held another repository before, its earlier runs stay with that one.
    """
    for key in dict.fromkeys(folder.key for folder in folders if folder):
        defaults = {"project": project, "is_remote": False}
        if ProjectAddress.objects.update_or_create(team_id=project.team_id, key=key, defaults=defaults)[1]:
            _move_runs(project, key)


def _move_runs(project: Project, key: str) -> None:
    inside = Run.objects.filter(team_id=project.team_id, folder_key__startswith=key).exclude(project=project)
    left = set()
    for run in list(inside.select_for_update()):
        if project_at(run.team_id, run.folder_key) == project:
            left.add(run.project_id)
            run.project = project
            queue_for_learning(run)
            queue_guide_of(run)
    for each in Project.objects.filter(pk__in=list(filter(None, left))):
        after_runs_left(each)


def after_runs_left(project: Project) -> None:
    """Have a project's guide written again or, if it was only a folder's name and is now empty, remove the project."""
    if project.runs.exists() or project.addresses.exists() or project.names.count() > 1 or is_curated(project):
        queue_project_guide(project)
    else:
        learned.remove_learned_drafts(project.team_id, list(project.procedures.values_list("pk", flat=True)))
        of_its_run = Subquery(Run.objects.filter(pk=OuterRef("run")).values("project"))
        Evidence.objects.filter(project=project).update(project=of_its_run, is_regrouped=False)
        change.note_evidence_change(project.team_id)
        project.delete()
