"""Tells which repository a folder belongs to from its path alone, since the folder is elsewhere or is gone."""

import posixpath
import re
from hashlib import sha256
from itertools import accumulate
from typing import Any, NamedTuple

from procedures_app.core.project_names import name_or_none
from procedures_app.core.text.words import word_set

_LONGEST = 1_000
_DEEPEST = 16
_KEY_PART = 12  # Characters of a key for each folder on the path.
# `C:/`, and the same drive as WSL, Git Bash and Cygwin write it.
_DRIVE = re.compile(r"^(?://\?/)?/?([a-z]):(?=/|$)|^(?:/mnt|/cygdrive)?/([a-z])(?=/users/)")
_HOME = re.compile(r".*/(?:users|homes?)(?:/[^/]+)?|(?:/[a-z]:|/var)?(?:/root|/~)?")
_TEMPORARY = re.compile(r"tmp[._-]?\w{6,10}|[0-9a-f-]{16,}|\d+")
# These hold many repositories, or whichever one a container was given.
_NO_PROJECT = word_set(
    "tmp temp t var opt srv usr mnt data desktop documents downloads onedrive code dev developer development git "
    "src source sources repo repos repository repositories project projects work workdir workspace workspaces worktree "
    "worktrees github testbed sandbox scratch outputs"
)
# Unrelated repositories are often in folders of these names.
_COMMON = word_set("app apps api backend frontend web www server client service site website docs main demo test lib")
_WORKTREES = re.compile(r"(.*?)[._-]{0,2}(?:worktrees?|(?<=[._-])(?:wt|trees))")
_MAIN_BRANCHES = ("main", "master", "trunk", "develop")


class Folder(NamedTuple):
    name: str  # Of its repository.
    key: str  # A checksum of its path, which starts with the keys of the folders above it.

    @property
    def is_distinct(self) -> bool:
        """Whether other folders of this name are likely to hold the same repository."""
        return self.name not in _COMMON

    def of_sender(self, token: str) -> "Folder":
        """Return it with a key that only this token's logs give. One path is another folder on another machine."""
        parts = (self.key[at : at + _KEY_PART] for at in range(0, len(self.key), _KEY_PART))
        return self._replace(key="".join(sha256(f"{token} {part}".encode()).hexdigest()[:_KEY_PART] for part in parts))


def plain_path(path: Any) -> str:
    """Return an absolute path as it is compared, whichever system wrote it. Anything else gives ""."""
    if not isinstance(path, str) or len(path) > _LONGEST:
        return ""
    path = _DRIVE.sub(lambda found: f"/{found[1] or found[2]}:", path.lower().replace("\\", "/"))
    return posixpath.normpath("/" + path.lstrip("/")) if path.startswith(("/", "~/")) else ""


def folder_at(path: Any, branch: Any = "") -> Folder | None:
    """Return the repository's folder for a session's working folder, or None if that is no project's."""
    parts = plain_path(path).split("/")[1:]
    parts = parts[: 2 * _DEEPEST]
    branch = branch.lower() if isinstance(branch, str) and len(branch) < _LONGEST else ""
    parts = _outside_worktree(parts, branch) or _outside_branch(_outside_package(parts), branch)
    name = name_or_none(parts[-1].removesuffix(".git")) if _may_be_a_project(parts) else None
    paths = accumulate(parts, lambda above, part: f"{above}/{part}")
    key = "".join(sha256(each.encode(errors="replace")).hexdigest()[:_KEY_PART] for each in paths)
    return Folder(name, key) if name and len(parts) <= _DEEPEST else None


def keys_upwards(key: str) -> list[str]:
    return [key[:end] for end in range(len(key), 0, -_KEY_PART)]


def _may_be_a_project(parts: list[str]) -> bool:
    if not parts or _HOME.fullmatch("/" + "/".join(parts)) or parts == ["app"]:
        return False
    return parts[-1] not in _NO_PROJECT and not parts[-1].startswith(".") and not _TEMPORARY.fullmatch(parts[-1])


def _outside_worktree(parts: list[str], branch: str) -> list[str]:
    """Return the folder that names the repository, if the path is in a known layout of worktrees."""
    for at, part in enumerate(parts[:-1]):
        above, below = parts[:at], parts[at + 1 :]
        owner = above[-1] if above else ""
        if part == "workspaces" and (owner.lstrip(".") == "conductor" or not above):  # Or a dev container.
            return [*above, part, below[0]]
        if part == ".conductor" and _may_be_a_project(above):
            return above
        if not (found := _WORKTREES.fullmatch(part)):
            continue
        if found[1] and not part.startswith(".") and found[1] not in _NO_PROJECT:  # shop.worktrees/fix
            return [*above, found[1]]
        inside = above[:-1] if owner.startswith(".") else above
        is_one_deep = len(below) == 1 or "/".join(below) == branch
        if _may_be_a_project(inside) and (is_one_deep or owner.startswith(".") or part.startswith(".")):
            return inside  # shop/.claude/worktrees/fix
        if owner == ".codex" and len(below) > 1:  # ~/.codex/worktrees/a1b2/shop
            return [*above, part, below[1]]
        if owner == "opencode":  # It names the repository by a checksum.
            return [*above, part]
        if not is_one_deep:  # ~/.cursor/worktrees/shop/fix, which Cursor may call shop__WSL__Ubuntu_
            return [*above, part, re.sub(r"__(?:wsl|ssh|workspace)_.*", "", below[0])]
    return []


def _outside_package(parts: list[str]) -> list[str]:
    at = next((at for at, part in enumerate(parts) if part in ("packages", "crates")), 0)
    above = parts[:at] if at else parts[:-1] if parts[-1:] == ["src"] else []
    return above if _may_be_a_project(above) else parts


def _outside_branch(parts: list[str], branch: str) -> list[str]:
    """Take the branch's name off a worktree that is named for it: `shop-fix-login`, or `shop/main`."""
    if not parts or not branch:
        return parts
    *above, name = parts
    if name == branch and branch in _MAIN_BRANCHES:
        return above
    for ending in (branch.replace("/", "-"), branch.rpartition("/")[2]):
        if name.endswith(tuple(mark + ending for mark in "-._@")):
            return [*above, name.removesuffix(ending).rstrip("-._@")]
    return parts
