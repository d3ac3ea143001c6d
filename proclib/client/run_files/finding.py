"""Finds the runs in files and folders. A bad run is reported with its place, and the rest are still read."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from proclib.client.run_files import harbor
from proclib.client.run_files.values import Parser, Value
from proclib.client.run_files.wanted import Wanted, unpacked

_NO_RUN = "They hold no run in a known format."
_PART_OF_A_SESSION = "They belong to sessions that are read from their own files."


class FileRun(NamedTuple):
    """Either a `problem` or `data`: an object to send to `POST /runs`, or the `RunStatus` of one that is stored."""

    place: str  # "file:line"
    data: Any = None
    problem: str | None = None
    is_about_the_file: bool = False  # The problem is that the file has no run.
    format: str = ""
    parent: str | None = None  # For a subagent's log: the id of its session.


class Readers(Protocol):
    """The server's readers: in this process for `learn`, or over HTTP for `report`."""

    parser: Parser

    def formats(self) -> list[dict[str, Any]]: ...

    def runs_in(self, values: Iterable[tuple[str, Any]], file: str) -> Iterator[FileRun]: ...


def find_runs(paths: list[Path], readers: Readers, passed_over: Callable[[Path, str], object]) -> Iterator[FileRun]:
    """Yield each run or problem. `passed_over` is called with each other file in a folder, and the reason."""
    wanted = Wanted(readers.formats())
    found = {path: wanted.files_in(path) if path.is_dir() else [path] for path in paths}
    sessions = {key for files in found.values() for file in files for key in _session_keys(file)}
    results = {file.resolve() for files in found.values() for file in files if file.name == harbor.RESULT_FILE}
    for path, files in found.items():
        has_runs = False
        for source, its_files in ({path: files} if files == [path] else wanted.by_source(files)).items():
            reason = _PART_OF_A_SESSION if _session_folder(source) in sessions else _NO_RUN
            values = wanted.values_in(its_files, source, readers.parser, is_named=source == path)
            for run in runs_in(values, source, readers) if reason == _NO_RUN else ():
                if run.parent in sessions and run.parent not in _session_keys(source):
                    reason = _PART_OF_A_SESSION
                elif not run.is_about_the_file or source == path or not reason:
                    has_runs, reason = True, ""
                    yield from _with_trials_outcome(run, source, readers.parser, results)
            if reason == _NO_RUN and source == path:
                yield FileRun(str(path), problem="This file holds no runs.")
            elif reason:
                passed_over(source, reason)
        if not has_runs and files != [path]:
            yield FileRun(str(path), problem="This folder has no .json, .jsonl or other files that hold a run.")


def runs_in(values: Iterable[Value], file: Path, readers: Readers) -> Iterator[FileRun]:
    problems: deque[FileRun] = deque()

    def parsed() -> Iterator[tuple[str, Any]]:
        for value in values:
            if value.problem:
                problems.append(FileRun(value.place, problem=value.problem))
            else:
                yield value.place, value.data

    # A session's id, or its parent's, may be in the name of its file or its folder.
    for run in readers.runs_in(parsed(), "/".join(unpacked(file).absolute().parts[-2:])):
        while problems:
            yield problems.popleft()
        yield run
    yield from problems


def _with_trials_outcome(run: FileRun, file: Path, parser: Parser, read_anyway: set[Path]) -> Iterator[FileRun]:
    """Yield a run with the outcome from Harbor's result file. A damaged file is reported once, and gives no outcome."""
    found = harbor.result_file_of(file, run.data) if run.format == harbor.FORMAT else None
    if found and run.data.get("success") is None:
        result_file, step = found
        result = next(parser.values_in(result_file, keep_lists=True), Value(str(result_file)))
        if result.problem and result_file not in read_anyway:
            yield FileRun(result.place, problem=result.problem)
        elif (success := harbor.outcome_in(result.data, step)) is not None:
            run = run._replace(data=run.data | {"success": success})
    yield run


def _session_folder(file: Path) -> str | None:
    """Return the session that a subagent's log or a long result belongs to.

    Claude Code and Cursor keep these files in a folder that is named for the session.
    """
    return next((each.parent.name for each in file.parents if each.name in ("subagents", "tool-results")), None)


def _session_keys(file: Path) -> set[str]:
    """Return the session ids that a file's name may hold.

    A session's file is named by its id. Codex puts a date before the id, and Gemini CLI before the id's first part.
    """
    stem = unpacked(file).stem
    return {stem, stem[-36:], stem.rpartition("-")[2]}
