"""Asks git about a log's folder, if that is still on this machine. A server must not, as the log is a stranger's."""

import subprocess
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from procedures_app.core.transcripts.origin.folders import folder_at
from procedures_app.core.transcripts.origin.found import Origin
from procedures_app.core.transcripts.origin.remotes import remote_in

_SECONDS = 10


def with_what_git_knows(origin: Origin) -> Origin:
    """Add the folder's remote, and its repository's worktrees. Those that were deleted are listed until a prune."""
    if not origin.path or origin.path.startswith(("//", "\\\\")):  # Looking at a share would contact its host.
        return origin
    listed = _git(origin.path, "worktree", "list", "--porcelain").splitlines()
    folders = [folder_at(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree ")]
    if not folders or folders[0] is None:  # A home folder can be a repository, of settings.
        return origin
    remote = remote_in(_git(origin.path, "config", "--get", "remote.origin.url"))
    remotes = origin.remotes or ([remote] if remote else [])
    if remote and remote not in remotes:
        return origin
    return Origin(folder=folders[0], remotes=remotes, worktrees=[*origin.worktrees, *filter(None, folders[1:])])


@lru_cache(maxsize=1_024)
def _git(folder: str, *arguments: str) -> str:
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        if Path(folder).is_absolute():
            done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True, timeout=_SECONDS)
            return done.stdout.decode(errors="replace")
    return ""
