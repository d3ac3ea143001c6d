"""Where a procedure's files lie below procedures/: `OWNER/NAME`, or `project=PROJECT/OWNER/NAME`."""

import hashlib
import re
from pathlib import PurePosixPath

from procedures_app.core.documents.document import slugify_name

ROOT, SHARED_FOLDER, FILES_SUFFIX = "procedures", "shared", ".files"
PROJECT_PREFIX = "project="  # No agent's name can hold `=`.
_PLAIN_NAME = re.compile(r"[\w .+@-]{0,59}\w")


def owners_place(owner: str | None, project: str | None = None) -> str:
    folder = (owner or SHARED_FOLDER).lower()
    return f"{PROJECT_PREFIX}{folder_name(project)}/{folder}" if project else folder


def full_name(owner: str | None, name: str, project: str | None = None) -> str:
    return f"{owners_place(owner, project)}/{name}"


def folder_name(project: str) -> str:
    """Return a project's name if any disk can hold it. Otherwise return a stand-in: its files must then name it."""
    if _PLAIN_NAME.fullmatch(project):
        return project
    return f"{slugify_name(project[:40])}-{hashlib.sha256(project.encode()).hexdigest()[:12]}".lstrip("-")


def is_project_folder(name: str) -> bool:
    return name.startswith(PROJECT_PREFIX)


def project_in(place: PurePosixPath) -> str | None:
    """Return the project that the nearest project's folder above `place` names, as it is written."""
    return next((f.name.removeprefix(PROJECT_PREFIX) for f in place.parents if is_project_folder(f.name)), None)


def split_project(path: str) -> tuple[str, str]:
    """Split a path below procedures/ into its project's folder, with its slash, and the rest."""
    folder, slash, rest = path.partition("/")
    return (folder + slash, rest) if is_project_folder(folder) else ("", path)
