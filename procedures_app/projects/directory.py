"""Tells, with no query, which project a caller means."""

from collections.abc import Set as AbstractSet
from functools import lru_cache

from django.db.models import Value

from procedures_app.core.project_names import parse_project_name
from procedures_app.core.transcripts.origin.remotes import name_key_in, remotes_named
from procedures_app.models import ProjectAddress, ProjectName


class ProjectDirectory:
    def __init__(self) -> None:
        self._by_name: dict[str, int] = {}
        self._by_remote: dict[str, int | None] = {}
        self._names_of_remotes: set[tuple[int, str]] = set()

    def load(self, team_id: int, wanted: AbstractSet[int]) -> None:
        """Read the team's names and remotes. Projects that are not `wanted` will be found as None."""
        names = ProjectName.objects.filter(team_id=team_id).values_list("name", "project", Value(False))
        remotes = ProjectAddress.objects.filter(team_id=team_id, is_remote=True)
        for text, project, is_remote in names.union(remotes.values_list("key", "project", Value(True)), all=True):
            if is_remote:
                self._by_remote[text] = project if project in wanted else None
                self._names_of_remotes.add((project, name_key_in(text)))
            elif project in wanted:
                self._by_name[text] = project

    def find(self, name: str, remotes: tuple[str, ...]) -> int | None:
        """Return the project of the first known remote, or else the name's, unless another repository holds that."""
        name = parse_project_name(name)
        keys = _keys_of(name, remotes)
        for key in keys:
            if key in self._by_remote:
                return self._by_remote[key]
        project = self._by_name.get(name)
        return None if keys and (project, name_key_in(keys[0])) in self._names_of_remotes else project


@lru_cache(1_024)
def _keys_of(name: str, remotes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(remote.key for remote in remotes_named(name, remotes))
