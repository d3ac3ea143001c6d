"""The setups of this user, with their tokens, in one private file. Hooks read it, so it imports little."""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from proclib.client.disk import state_folder, write_atomically
from proclib.client.errors import ProclibError
from proclib.client.projects import Project, named_project, project_at, repository_of

_NETWORK = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE")


class Place(NamedTuple):
    """Where an entry stands in a host's settings. A hook is an item of the list there; a server is the value."""

    file: str
    keys: tuple[str, ...]


class Setup(NamedTuple):
    host: str
    project: str | None  # Its folder. None stands for all of the user's projects.
    url: str
    token: str
    permissions: list[str]
    network: dict[str, str]  # The proxy and certificates that `setup` ran with.
    skills: str | None
    places: list[Place]
    project_name: str | None = None  # The name that `setup` was given, in place of the repository's.

    @property
    def id(self) -> str:
        return sha256(json.dumps([self.host, self.project]).encode()).hexdigest()[:16]

    @property
    def folder(self) -> Path:
        """The folder in which this setup's hooks keep their state."""
        return state_folder() / "sessions" / self.id

    def project_for(self, working_folder: Path) -> Project | None:
        """Return the project that a session in this folder belongs to."""
        return (
            named_project()
            or named_project(self.project_name or "")
            or project_at(Path(self.project or working_folder))
        )

    def use_network(self) -> None:
        """Replace the proxy and certificate variables with those that `setup` ran with.

        A project's settings can set variables for hooks, and must not send the token through a proxy of theirs.
        """
        for name in network_variables():
            del os.environ[name]
        os.environ.update(self.network)


class Stored(NamedTuple):
    setups: list[Setup]
    made: list[Place]  # What `setup` created: keys in files, or with no keys, whole files and folders.


def network_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() in _NETWORK}


def setups_file() -> Path:
    return state_folder() / "setups.json"


def load() -> Stored:
    try:
        data = json.loads(setups_file().read_bytes())
        setups = [Setup(**each | {"places": _places(each["places"])}) for each in data["setups"]]
        return Stored(setups, _places(data["made"]))
    except FileNotFoundError:
        return Stored([], [])
    except (ValueError, LookupError, TypeError):
        raise ProclibError(f"{setups_file()} is damaged. Remove it, and run setup again.") from None


def save(stored: Stored) -> None:
    if stored.setups or stored.made:
        data = {"setups": [each._asdict() for each in stored.setups], "made": stored.made}
        write_atomically(setups_file(), json.dumps(data, indent=2).encode())
    else:
        setups_file().unlink(missing_ok=True)


def setup_for(host: str, working_folder: Path) -> Setup | None:
    """Return the setup of the nearest project that contains the folder, or else the user's.

    A repository's setup covers all of its worktrees. It does not cover a clone or a submodule inside it.
    """
    by_project = {each.project: each for each in load().setups if each.host == host}
    working_folder, repository = working_folder.resolve(), repository_of(working_folder)
    for folder in (working_folder, *working_folder.parents):
        if str(folder) in by_project:
            return by_project[str(folder)]
        if repository and folder == repository.root:
            worktrees = (each for name, each in by_project.items() if name and repository.has_worktree(Path(name)))
            return next(worktrees, by_project.get(None))
    return by_project.get(None)


def _places(rows: list[list[Any]]) -> list[Place]:
    return [Place(file, tuple(keys)) for file, keys in rows]
