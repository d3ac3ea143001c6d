"""This process's cache of each team's published procedures. Only `visibility` may read it.

Each read first asks the database for the library's generation, so a change is seen by the next request on every
process; then only the procedures that changed are loaded.
"""

import threading
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cachetools import LRUCache

from orgchart.plain_sql import read_row
from procedures_app.models import Procedure, Trial
from procedures_app.projects.directory import ProjectDirectory


class RunningTrial(NamedTuple):
    id: int
    key: str
    share: float
    candidate: "Listing | None"  # None for a holdout.


class Listing(NamedTuple):
    name: str
    project_id: int | None
    agent_id: int | None
    procedure_id: int
    kind: str
    pinned: bool
    trigger: str
    version_id: int
    number: int
    scope: str
    sha256: str
    trial: RunningTrial | None = None

    @property
    def is_guide(self) -> bool:
        return self.kind == Procedure.Kind.GUIDE


@dataclass(frozen=True)
class PublishedProcedures:
    epoch: str = ""
    generation: int = 0
    by_id: dict[int, Listing] = field(default_factory=dict)
    # By name, project and agent.
    by_name: dict[tuple[str, int | None, int | None], Listing] = field(default_factory=dict)
    # The projects that have a published procedure. Callers in any other share an audience.
    projects: ProjectDirectory = field(default_factory=ProjectDirectory)
    # Each name with the generation when it last changed, oldest first.
    changed_at: dict[str, int] = field(default_factory=dict)
    # Values computed from this generation, such as an audience's index. They are dropped when it changes.
    derived: LRUCache[Any, Any] = field(default_factory=lambda: LRUCache(64))


_by_team: LRUCache[int, PublishedProcedures] = LRUCache(256)
_lock = threading.Lock()


def current(team_id: int) -> PublishedProcedures:
    row = read_row("SELECT epoch, generation FROM procedures_app_library WHERE team_id = %s", [team_id])
    if row is None:
        return PublishedProcedures()
    epoch, generation = str(row[0]), row[1]
    with _lock:
        known = _by_team.get(team_id)
    if known is None or known.epoch != epoch:
        known = PublishedProcedures(epoch)
    if known.generation >= generation:
        return known
    fresh = _with_changes_loaded(known, team_id, generation)
    with _lock:
        _by_team[team_id] = fresh
    return fresh


def _with_changes_loaded(known: PublishedProcedures, team_id: int, generation: int) -> PublishedProcedures:
    changed = Procedure.objects.filter(team_id=team_id, generation__gt=known.generation).order_by()
    version = ("canonical_id", "canonical__number", "canonical__scope", "canonical__sha256")
    own = ("name", "project_id", "agent_id", "id", "kind", "pinned", "listed_trigger")
    rows = [Listing(*row) for row in changed.values_list(*own, *version)]
    running = Trial.objects.filter(state=Trial.State.RUNNING, procedure__in=changed).select_related("candidate")
    trials = {trial.control_id: trial for trial in running.defer("candidate__text")}
    rows = [_with_trial(each, trials[each.version_id]) if each.version_id in trials else each for each in rows]
    fresh = PublishedProcedures(
        known.epoch, generation, known.by_id.copy(), known.by_name.copy(), changed_at=known.changed_at.copy()
    )
    for listing in rows:
        fresh.changed_at.pop(listing.name, None)
        fresh.changed_at[listing.name] = generation
        if old := fresh.by_id.pop(listing.procedure_id, None):
            del fresh.by_name[old.name, old.project_id, old.agent_id]
            fresh.changed_at.pop(old.name, None)  # A merge of projects may have renamed it.
            fresh.changed_at[old.name] = generation
    for listing in rows:
        if listing.version_id is not None:
            fresh.by_id[listing.procedure_id] = listing
            fresh.by_name[listing.name, listing.project_id, listing.agent_id] = listing
    if projects := {project_id for _, project_id, _ in fresh.by_name if project_id}:
        fresh.projects.load(team_id, projects)
    return fresh


def _with_trial(listing: Listing, trial: Trial) -> Listing:
    candidate = None
    if version := trial.candidate:
        candidate = listing._replace(
            version_id=version.pk, number=version.number, scope=version.scope, sha256=version.sha256
        )
    return listing._replace(trial=RunningTrial(trial.pk, trial.key, trial.share, candidate))
