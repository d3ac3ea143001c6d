"""Has a server's readers sort a file's values into runs, so that the client knows no format."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from proclib.client.answers import RunStatus
from proclib.client.client import Client
from proclib.client.connection import json_of, within_rate_limit
from proclib.client.errors import ProclibError
from proclib.client.hosts import HOSTS
from proclib.client.media import without_media
from proclib.client.run_files.finding import FileRun
from proclib.client.run_files.values import Parser

_MOST_BYTES = 256 * 2**20  # Of one value before its images are left out. The server's own limit applies after.
_BATCH_BYTES, _BATCH_VALUES = 8 * 2**20, 400_000
_Batch = list[tuple[str, bytes]]  # Each value's place, and the JSON of both.


class _Refused(Exception):
    """The server would not take these values."""


def _parse(data: bytes) -> Any:
    """Parse a value, and leave out what must not or need not leave this machine."""
    try:
        value = json.loads(data)
        for host in HOSTS.values() if isinstance(value, dict) else ():
            value = host.reduced(value)
        return without_media(value)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"Not valid JSON: {error}") from None


class ServersReaders:
    parser = Parser(_parse, _MOST_BYTES)

    def __init__(self, client: Client, report_with: dict[str, Any] | None = None) -> None:
        """With `report_with`, the server stores a file that is one session, with those keys, as it sorts it."""
        self._client, self._report_with = client, _encoded(report_with)

    def formats(self) -> list[dict[str, Any]]:
        return self._ask("GET", "/formats")

    def runs_in(self, values: Iterable[tuple[str, Any]], file: str) -> Iterator[FileRun]:
        """A large file goes in batches. The server gives back the records that are only parts, to be joined here."""
        parts: dict[str, list[FileRun]] = defaultdict(list)
        for batch, is_whole in _batches(values):
            for run, part_of in self._sorted_in_halves(batch, file, is_whole=is_whole):
                if part_of is None:
                    yield run
                else:
                    parts[part_of].append(run)
        log = [(each.place, _encoded([each.place, each.data])) for each in parts.pop("", [])]
        for trace in parts.values():
            yield trace[0]._replace(data={"messages": [each.data for each in trace]})
        try:
            yield from (run for run, _ in (self._sorted(log, file, is_whole=True) if log else ()))
        except _Refused as refusal:
            yield FileRun(log[0][0], problem=str(refusal))

    def _sorted_in_halves(self, batch: _Batch, file: str, *, is_whole: bool) -> Iterator[tuple[FileRun, str | None]]:
        """A proxy may allow less than a batch, and one bad value must not cost the others."""
        try:
            yield from self._sorted(batch, file, is_whole=is_whole)
        except _Refused as refusal:
            if len(batch) == 1:
                yield FileRun(batch[0][0], problem=str(refusal)), None
                return
            for half in batch[: len(batch) // 2], batch[len(batch) // 2 :]:
                yield from self._sorted_in_halves(half, file, is_whole=False)

    def _sorted(self, batch: _Batch, file: str, *, is_whole: bool) -> list[tuple[FileRun, str | None]]:
        values = b",".join(value for _, value in batch)
        about = _encoded(file), _encoded(is_whole), self._report_with
        body = b'{"file":%b,"is_whole":%b,"report_with":%b,"values":[%b]}' % (*about, values)
        try:
            found = self._ask("POST", "/formats/runs", body)
        except ProclibError as error:
            if error.status != 413 and not (error.code and error.status == 400):
                raise
            raise _Refused(str(error) if error.code else "This run is too large for the server.") from None
        return [(_file_run(each), each["part_of"]) for each in found]

    def _ask(self, method: str, path: str, body: bytes | None = None) -> list[dict[str, Any]]:
        results = json_of(within_rate_limit(lambda: self._client._send(method, path, body))).get("results")
        if not isinstance(results, list):
            raise ProclibError("Something other than the procedure library answered.")
        return results


def _file_run(found: dict[str, Any]) -> FileRun:
    run = FileRun(*(found[key] for key in FileRun._fields))
    return run._replace(data=RunStatus(**found["reported"])) if found.get("reported") else run


def _batches(values: Iterable[tuple[str, Any]]) -> Iterator[tuple[_Batch, bool]]:
    """Yield each batch, with whether it is the whole file."""
    batch: _Batch = []
    size, count, is_whole = 0, 0, True
    for place, data in values:
        value = _encoded([place, data])
        size, count = size + len(value), count + (held := sum(map(value.count, (b",", b"[", b"{"))))
        if batch and (size > _BATCH_BYTES or count > _BATCH_VALUES):
            yield batch, False
            batch, size, count, is_whole = [], len(value), held, False
        batch.append((place, value))
    if batch:
        yield batch, is_whole


def _encoded(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
