"""Finds the runs in files and folders with this installation's own readers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from orgchart.errors import Refusal
from procedures_app.core import limits
from procedures_app.core.transcripts.origin.on_disk import with_what_git_knows
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.splitting import described_formats, joined, sorted_values
from procedures_app.core.transcripts.transcript import Report
from procedures_app.core.validation import read_json
from procedures_app.runs.contents import Contents, contents_of
from proclib.client.run_files.finding import FileRun, find_runs
from proclib.client.run_files.values import Parser
from proclib.client.run_files.wanted import Wanted

_MUCH = 2_000_000  # Bytes. With less, starting more processes would take longer than it saves.


class ReadRun(NamedTuple):
    report: Report
    contents: Contents | None  # None for a run that is stored already, of which only the new part need be redacted.


def read_run_files(
    paths: list[Path], passed_over: Callable[[Path, str], object] = lambda path, reason: None
) -> Iterator[FileRun]:
    return find_runs(paths, _OwnReaders(), passed_over)


def is_much_to_read(paths: list[Path]) -> bool:
    wanted = Wanted(described_formats())
    files = (file for path in paths for file in (wanted.files_in(path) if path.is_dir() else [path]))
    with suppress(OSError):  # Reading will say what is wrong.
        return any(total > _MUCH for total in accumulate(file.stat().st_size for file in files if file.is_file()))
    return False


def read_run(found: FileRun, defaults: dict[str, Any], stored_ids: frozenset[str]) -> ReadRun | str:
    """Do the slow part of taking a run in, which needs no database. Return the result, or why the run is refused."""
    if found.problem:
        return found.problem
    try:
        report = read_report(defaults | found.data)
        report.origin = with_what_git_knows(report.origin)
        return ReadRun(report, None if report.id in stored_ids else contents_of(report.transcript))
    except Refusal as refusal:
        return refusal.message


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
