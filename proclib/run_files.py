"""Finds the runs in files and folders with this installation's own readers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from orgchart.errors import Refusal
from procedures_app.core import limits
from procedures_app.core.transcripts.origin.on_disk import with_what_git_knows
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.splitting import described_formats, joined, sorted_values
from procedures_app.core.transcripts.transcript import Report
from procedures_app.core.validation import read_json
from procedures_app.learning.guides.signs import signs_to_store
from procedures_app.parallel import Made, made
from procedures_app.runs.contents import Contents, contents_of
from proclib.client.run_files.finding import FileRun, find_runs
from proclib.client.run_files.values import Parser
from proclib.client.run_files.wanted import Wanted


class ReadRun(NamedTuple):
    report: Report
    contents: Contents | None  # None for a run that is stored already, of which only the new part need be redacted.
    ahead: list[Made]  # What its jobs will ask for.


def read_run_files(
    paths: list[Path], passed_over: Callable[[Path, str], object] = lambda path, reason: None
) -> Iterator[FileRun]:
    return find_runs(paths, _OwnReaders(), passed_over)


def sizes_of_files(paths: list[Path]) -> dict[str, int]:
    """Return the bytes of each file that `read_run_files` will read, in its order."""
    wanted = Wanted(described_formats())
    sizes: dict[str, int] = {}
    for path in paths:
        with suppress(OSError):  # Reading will say what is wrong.
            sizes |= {str(file): file.stat().st_size for file in (wanted.files_in(path) if path.is_dir() else [path])}
    return sizes


def read_run(found: FileRun, defaults: dict[str, Any], stored_ids: frozenset[str]) -> ReadRun | str:
    """Do the slow part of taking a run in, which needs no database. Return the result, or why the run is refused."""
    if found.problem:
        return found.problem
    try:
        report = read_report(defaults | found.data)
        report.origin = with_what_git_knows(report.origin)
        contents = None if report.id in stored_ids else contents_of(report.transcript)
    except Refusal as refusal:
        return refusal.message
    ahead = []
    if contents:  # Now, while the run's commands are still parsed.
        with suppress(Exception):  # The run's job will meet the same error, and report it.
            ahead = [made(signs_to_store, contents.text, 0)]
    return ReadRun(report, contents, ahead)


class _OwnReaders:
    def __init__(self) -> None:
        self.parser = Parser(_parse, limits.REQUEST_BYTES)

    def formats(self) -> list[dict[str, Any]]:
        return described_formats()

    def runs_in(self, values: Iterable[tuple[str, Any]], file: str) -> Iterator[FileRun]:
        for found in joined(sorted_values(values), file):
            yield FileRun(*(getattr(found, key) for key in FileRun._fields))


def _parse(data: bytes) -> Any:
    try:
        return read_json(data)
    except Refusal as refusal:
        raise ValueError(refusal.message) from None
