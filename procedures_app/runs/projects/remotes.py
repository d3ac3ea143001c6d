"""Finds the project of a repository's remotes, and joins the other projects that turn out to be that repository."""

from orgchart import audit
from orgchart.actor import worker
from procedures_app.core.transcripts.origin.folders import Folder
from procedures_app.core.transcripts.origin.found import Origin
from procedures_app.core.transcripts.origin.remotes import Remote
from procedures_app.library import change, learned
from procedures_app.models import Project, ProjectAddress, ProjectName, Run
from procedures_app.projects.names import find_project, project_named
from procedures_app.runs.outcome import queue_for_learning
from procedures_app.runs.projects.changes import absorb, add_name, folder_name_key, is_curated, set_name


def project_of_remotes(team_id: int, origin: Origin, token: str | None) -> Project:
    """Return the project of a log that shows remotes. The caller holds the team's lock."""
    remotes, folder = origin.remotes, origin.folder
    here = [_namesake_in_folder(team_id, remote, folder) for remote in remotes] if folder else []
    known = [_known_project(team_id, remote) for remote in remotes]
    by_folder = _named_for_folder(team_id, folder) if folder else None
    same = list(dict.fromkeys(filter(None, [*known, *here, by_folder])))
    names = [remote.name for remote in remotes]
    shown_names = {*names, *([folder.name] if folder else [])}
    shown_names |= {each.name for each in same if each.name.rpartition("/")[2] in names}  # With an owner before it.
    # The project that stays is one that a person has worked on, or has named, or that others report to.
    same.sort(key=lambda each: (not is_curated(each), each.name in shown_names, _is_own(each, token)))
    project = same[0] if same else _new_project(team_id, remotes[0])
    had_the_name = find_project(team_id, names[0]) == project
    apart = []
    for other in same[1:]:
        if not is_curated(other) and (_is_own(other, token) or _is_borne_out(other, project, token)):
            _join(other, project)
        else:
            apart.append(other)
    for remote, its_own in zip(remotes, known, strict=True):
        defaults = {"project": its_own if its_own in apart else project, "is_remote": True}
        # A bare name, or a path on a disk, does not tell one repository from another.
        if remote.host and ProjectAddress.objects.get_or_create(team_id=team_id, key=remote.key, defaults=defaults)[1]:
            change.next_generation(team_id)  # Callers are served by their remotes.
        add_name(project, remote.name)
    if not had_the_name and project.name in shown_names and find_project(team_id, names[0]) == project:
        audit.record(worker(team_id), "project.rename", project.audit_target)
        set_name(project, names[0])
    if folder and folder.is_distinct and folder.name not in (*names, project.name):
        _add_folder_name(project, folder.name, was_a_project=by_folder is not None)
    return project


def _known_project(team_id: int, remote: Remote) -> Project | None:
    addresses = ProjectAddress.objects.filter(team_id=team_id)
    if known := addresses.filter(key=remote.key).first():
        return known.project
    if addresses.filter(key=folder_name_key(remote.name)).delete()[0]:
        ProjectName.objects.filter(team_id=team_id, name=remote.name).delete()
        change.next_generation(team_id)
    namesakes = addresses.filter(key__startswith=remote.name_key).values("project")
    named = find_project(team_id, remote.name)
    return None if remote.host and namesakes.filter(project=named).exists() else named


def _namesake_in_folder(team_id: int, remote: Remote, folder: Folder) -> Project | None:
    """One name under two owners is one repository if both were in one folder, as after a fork or a transfer."""
    projects = Project.objects.filter(team_id=team_id, addresses__key=folder.key)
    return projects.filter(addresses__key__startswith=remote.name_key).first()


def _named_for_folder(team_id: int, folder: Folder) -> Project | None:
    """Return the project that the folder's name made, unless it has a remote or a sender named it."""
    project = find_project(team_id, folder.name) if folder.is_distinct else None
    if project is None or project.addresses.filter(is_remote=True).exists():
        return None
    runs = project.runs.order_by()
    is_given = runs.filter(project_source=Run.ProjectSource.GIVEN).exists() or not runs.exists()
    return project if runs.filter(folder_key=folder.key).exists() or not is_given else None


def _new_project(team_id: int, remote: Remote) -> Project:
    name = next((each for each in remote.longer_names if not find_project(team_id, each)), remote.longer_names[-1])
    project = project_named(team_id, name)
    assert project is not None
    return project


def _add_folder_name(project: Project, name: str, *, was_a_project: bool) -> None:
    holder = find_project(project.team_id, name)
    if holder is None or (was_a_project and holder == project):
        add_name(project, name)
        defaults = {"project": project, "is_remote": False}
        ProjectAddress.objects.get_or_create(team_id=project.team_id, key=folder_name_key(name), defaults=defaults)


def _is_own(project: Project, token: str | None) -> bool:
    """Whether a join would move only the sender's runs. With no token, the sender is a curator or the operator."""
    return not token or not project.runs.exclude(token=token).exists()


def _is_borne_out(one: Project, other: Project, token: str | None) -> bool:
    """Note that this token's log shows the two to be one, and return whether another token's has too."""
    first, second = sorted((one, other), key=lambda each: each.pk)
    pair = f"same:{first.pk}:{second.pk}:"
    first.addresses.get_or_create(team_id=first.team_id, key=f"{pair}{token}", is_remote=False)
    return first.addresses.filter(key__startswith=pair).count() > 1


def _join(source: Project, target: Project) -> None:
    """Merge a project in which nobody has decided anything. Its drafts are learned again, beside the target's."""
    audit.record(worker(source.team_id), "project.merge", source.audit_target, into=target.audit_target)
    learned.remove_learned_drafts(source.team_id, list(source.procedures.values_list("pk", flat=True)))
    for run in source.runs.filter(status=Run.Status.LEARNED, content__isnull=False):
        queue_for_learning(run)
    absorb(source, target)
