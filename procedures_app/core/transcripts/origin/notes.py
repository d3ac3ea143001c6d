"""Collects what a log's reader finds about where and when the session ran."""

import json
import re
from datetime import datetime
from hashlib import sha256
from typing import Any

from procedures_app.core.transcripts.origin.commands import ShownByCommands
from procedures_app.core.transcripts.origin.folders import Folder, folder_at, plain_path
from procedures_app.core.transcripts.origin.found import Origin
from procedures_app.core.transcripts.origin.remotes import Remote, remote_in
from procedures_app.core.transcripts.times import time_in
from procedures_app.core.transcripts.transcript import ToolCall

_SHORTEST_ID, _LONGEST_ID = 12, 200
_FEWEST_CHARACTERS = 8  # Different ones, in the random part of an id. `call_17` and `toolu_000017` are only counters.
_NAME_BEFORE_ID = re.compile(r"^(?:[A-Za-z.]+[_:-])+")


class OriginNotes:
    def __init__(self) -> None:
        self.started_at: datetime | None = None
        self.record_id: Any = None  # The id of the record that is being read, where the log gives records ids.
        self.marks: dict[int, int] = {}  # For each mark, the index of its call.
        self._path = self._here = ""
        self._branch: Any = None
        self._main: Folder | None = None
        self._remote: Remote | None = None
        self._folders: list[str] = []  # For each call, where the log says that it ran.

    def time(self, value: Any) -> None:
        if (moment := time_in(value)) and (self.started_at is None or moment < self.started_at):
            self.started_at = moment

    def folder(self, path: Any, branch: Any = None) -> None:
        """Note the folder of the next call. The first one is the session's."""
        self._here = plain_path(path)
        if self._here and not self._path:
            self._path, self._branch = path, branch

    def worktree_of(self, path: Any) -> None:
        """Note the folder of the repository, for a session that ran in one of its worktrees."""
        self._main = self._main or folder_at(path)

    def remote(self, address: Any) -> None:
        self._remote = self._remote or remote_in(address)

    def call(self, call: ToolCall, call_id: Any) -> None:
        """Note a call. Its mark comes from a random id, which a fork keeps and another run of the task cannot have."""
        if random_id := next(filter(_is_random, (call_id, self.record_id)), None):
            said = json.dumps([random_id, call_id, call.tool, call.arguments], sort_keys=True)
            checksum = sha256(said.encode()).digest()
            self.marks.setdefault(int.from_bytes(checksum[:8], signed=True), len(self._folders))
        self._folders.append(self._here)
        self._here = ""  # The call may leave the shell elsewhere.

    def origin(self, calls: list[ToolCall]) -> Origin:
        shown = ShownByCommands(plain_path(self._path))
        for call, folder in zip(calls if self._path else (), self._folders, strict=False):
            shown.read(call, folder)
        is_another = self._remote and self._remote not in shown.remotes
        return Origin(
            path=self._path,
            folder=self._main or folder_at(self._path, self._branch),
            remotes=[self._remote] if self._remote and is_another else shown.remotes,
            worktrees=list(filter(None, map(folder_at, shown.worktrees))),
        )


def _is_random(value: Any) -> bool:
    if not isinstance(value, str) or len(value) > _LONGEST_ID:
        return False
    random_part = _NAME_BEFORE_ID.sub("", value, count=1)
    return len(random_part) >= _SHORTEST_ID and len(set(random_part)) >= _FEWEST_CHARACTERS
