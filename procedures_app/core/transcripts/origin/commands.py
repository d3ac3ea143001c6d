"""Finds the remotes and worktrees that a session's own git commands showed.

Only a command that ran in the session's own folder counts. Anywhere else, even below it, there may be a clone of
another repository or a submodule.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from procedures_app.core.text.shell import simple_commands
from procedures_app.core.text.tool_names import is_shell
from procedures_app.core.transcripts.content import as_text
from procedures_app.core.transcripts.origin.folders import plain_path
from procedures_app.core.transcripts.origin.remotes import Remote, remote_in
from procedures_app.core.transcripts.transcript import ToolCall

_WORTH_PARSING = re.compile(r"\b(?:cd|pushd|popd|set-location|push|remote|worktree|create)\b", re.IGNORECASE)
_ELSEWHERE = re.compile(r"GIT_DIR|GH_REPO|--git-dir|--repo\b|\s-R\b|\bsubmodule\b")
_CHANGE_FOLDER = ("cd", "pushd", "popd", "set-location")
_OUTPUT_END = 20_000  # Characters.
_ADDRESS = r"([^\s'\"]{1,500})"
_PUSHED = re.compile(rf"^To {_ADDRESS}[ \r]*\n [ *+!=-] ", re.MULTILINE)
_MOVED = re.compile(
    rf"^remote: This repository moved[^\n]{{0,80}}\nremote: {{1,9}}{_ADDRESS}"
    rf"|^remote: {{1,9}}git remote set-url origin {_ADDRESS}",
    re.MULTILINE,
)
_PULL_REQUEST = re.compile(r"^(https://\S{1,400}?)/(?:pull|-/merge_requests)/\d{1,9}[ \r]*$", re.MULTILINE)
_LISTED = re.compile(rf"^origin\t{_ADDRESS} \(fetch\)", re.MULTILINE)
_WORKTREE = re.compile(r"^(?:worktree (\S{1,500})$|(\S{1,500}) {1,200}[0-9a-f]{7,40} [\[(])", re.MULTILINE)
_MOST = 50  # Of remotes, and of worktrees.


class ShownByCommands:
    def __init__(self, folder: str) -> None:
        self.remotes: list[Remote] = []  # The addresses of the repository that it last worked with, the newest first.
        self.worktrees: list[str] = []
        self._folder = self._here = folder
        self._was_pushed = False

    def read(self, call: ToolCall, folder: str) -> None:
        """Read the next call. `folder` is where the log says that it ran, or ""."""
        given = call.arguments if isinstance(call.arguments, dict) else {"command": call.arguments}
        script = _script_in(given) if is_shell(call.tool) else ""
        self._here = folder or self._here
        if not _WORTH_PARSING.search(script):
            return
        stated = next((given[key] for key in ("workdir", "workingDirectory", "dir_path", "cwd") if given.get(key)), "")
        here, kinds = _moved(self._here, str(stated)), set()
        for command in simple_commands(script):
            program, *words = command.words
            if program.lower() in _CHANGE_FOLDER:
                here = _moved(here, words[-1] if words else "~")
            elif program in ("git", "gh", "glab"):
                where, words = (_moved(here, words[1]), words[2:]) if words[:-1][:1] == ["-C"] else (here, words)
                kind = _kind_of(words)
                kinds.add(kind if where == self._folder or not kind else "other")
                if kind == "worktree add" and where == self._folder and call.error is None:
                    self.worktrees += [_moved(where, path) for path in _operands(words[2:])[:1]]
        self._here = self._here if stated else here
        if "other" not in kinds and not _ELSEWHERE.search(script):
            self._read_output(kinds, _output_of(call))
        del self.remotes[_MOST:], self.worktrees[_MOST:]

    def _read_output(self, kinds: set[str], output: str) -> None:
        if "worktree list" in kinds:
            self.worktrees += [plain_path(found[1] or found[2]) for found in _WORKTREE.finditer(output)]
        if "remote" in kinds and (listed := _only(_LISTED, output)) and listed[0] not in self.remotes:
            self.remotes, self._was_pushed = listed, False
        if "push" in kinds and (pushed := _only(_PUSHED, output)):
            self._add([*_only(_MOVED, output), *pushed], is_the_same=pushed[0] in self.remotes)
            self._was_pushed = True
        if "pull request" in kinds and (opened := _only(_PULL_REQUEST, output)):
            # A branch can be proposed only to the repository that it was pushed to, or one that that was forked from.
            self._add(opened, is_the_same=self._was_pushed or opened[0] in self.remotes)

    def _add(self, remotes: list[Remote], *, is_the_same: bool) -> None:
        known = self.remotes if is_the_same else []
        self.remotes = [*(each for each in dict.fromkeys(remotes) if each not in known), *known]


def _kind_of(words: list[str]) -> str:
    match _operands(words):
        case ["push"] | ["push", "origin", *_]:
            return "push"
        case ["push", *_]:  # A mirror, a host such as Heroku, or somebody's fork.
            return "other"
        case ["pr" | "mr", "create", *_]:
            return "pull request"
        case ["remote"]:
            return "remote"
        case ["worktree", "add" | "list" as verb, *_]:
            return f"worktree {verb}"
    return ""


def _operands(words: list[str]) -> list[str]:
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if not word.startswith("-") and before not in ("-b", "-B", "-c", "-o")]


def _moved(here: str, path: str) -> str:
    """Return the folder after a `cd`, or "" if only the shell could tell."""
    if path.startswith(("~", "$", "-", "`")):
        return ""
    return plain_path(path) or (plain_path(posixpath.join(here, path)) if here else "")


def _script_in(arguments: dict[str, Any]) -> str:
    script = arguments.get("command", arguments.get("cmd"))
    if isinstance(script, list):
        return str(script[-1]) if script[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, script))
    return script if isinstance(script, str) else ""


def _output_of(call: ToolCall) -> str:
    return "\n".join(text[-_OUTPUT_END:] for text in _texts([call.result, call.error]))


def _texts(values: list[Any]) -> Iterator[str]:
    for value in filter(None, values):
        yield from map(as_text, value.values() if isinstance(value, dict) else [value])


def _only(pattern: re.Pattern[str], output: str) -> list[Remote]:
    """Return the one remote that the pattern finds. If it finds several, none is known to be the session's."""
    found = {remote_in(each[each.lastindex or 0]) for each in pattern.finditer(output)}
    return list(filter(None, found)) if len(found) == 1 else []
