"""What is known of a run's repository."""

from collections.abc import Iterable

from pydantic import BaseModel

from procedures_app.core.transcripts.origin.folders import Folder
from procedures_app.core.transcripts.origin.remotes import Remote, remotes_named


class Origin(BaseModel):
    path: str = ""  # The working folder, as the log has it. It is not stored.
    folder: Folder | None = None
    remotes: list[Remote] = []  # The addresses of one repository, the newest first.
    worktrees: list[Folder] = []  # Other folders of that repository.

    @property
    def name(self) -> str | None:
        return self.remotes[0].name if self.remotes else self.folder.name if self.folder else None

    def with_senders_remotes(self, project: str | None, addresses: Iterable[str]) -> "Origin":
        """Add the remotes that came with a project's name, unless the log shows another repository of that name."""
        given = {remote.key: remote for remote in remotes_named(project, addresses)}
        is_named = any(remote.name == project for remote in self.remotes)
        shown = {remote.key: remote for remote in self.remotes if is_named}
        if not given or (shown and not shown.keys() & given.keys()):
            return self
        return self.model_copy(update={"remotes": list((shown | given).values())})

    def of_sender(self, token: str) -> "Origin":
        worktrees = [each.of_sender(token) for each in self.worktrees]
        return self.model_copy(update={"folder": self.folder and self.folder.of_sender(token), "worktrees": worktrees})

    def __bool__(self) -> bool:
        return bool(self.folder or self.remotes)
