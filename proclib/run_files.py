"""Finds the runs in files and folders with this installation's own readers."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from orgchart.errors import Refusal
from procedures_app.core import limits
from procedures_app.core.transcripts.splitting import described_formats, joined, sorted_values
from procedures_app.core.validation import read_json
from proclib.client.run_files.finding import FileRun, find_runs
from proclib.client.run_files.values import Parser


def read_run_files(
    paths: list[Path], passed_over: Callable[[Path, str], object] = lambda path, reason: None
) -> Iterator[FileRun]:
    return find_runs(paths, _OwnReaders(), passed_over)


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
