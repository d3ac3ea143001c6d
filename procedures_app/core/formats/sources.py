"""The files of folders, zips and uploads, as one kind of thing. No link is followed, and nothing is put on disk."""

import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath

from orgchart.errors import Invalid
from orgchart.text import UNSTORABLE

ZIP_BYTES, ZIP_ENTRIES = 256 * 1024 * 1024, 20_000
LINK = "It is a link or a device, and only ordinary files are read."
_CLUTTER = {".git", ".hg", ".svn", ".DS_Store", "__MACOSX", "__pycache__", "node_modules", ".venv", "Thumbs.db"}
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)


@dataclass(frozen=True)
class SourceFile:
    label: str  # As reports show it.
    path: PurePosixPath  # Its folders say whose it is and which skill it belongs to.
    size: int = 0
    read: Callable[[], bytes] = bytes
    problem: str = ""  # Why it cannot be read.
    named: bool = False  # Given by itself, so it is reported whatever it is.


def _refused(label: str, problem: str) -> SourceFile:
    return SourceFile(label, PurePosixPath(), problem=problem, named=True)


def _is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


def _printable(name: object) -> str:
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", str(name))


def from_paths(paths: Iterable[Path]) -> Iterator[list[SourceFile]]:
    """One list for each path."""
    for path in paths:
        try:
            yield _from_path(path)
        except OSError as error:
            yield [_refused(_printable(path), f"{error.strerror}.")]


def _from_path(path: Path) -> list[SourceFile]:
    label, status = _printable(path), path.stat()
    real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    # Of the folders above, only the nearest can mean anything: procedures/<agent>/<skill>/SKILL.md.
    if path.is_dir():
        return list(_walk(path, PurePosixPath(*real.parts[1:][-3:]))) or [_refused(label, "The folder is empty.")]
    if not stat.S_ISREG(status.st_mode):
        return [_refused(label, LINK)]
    if path.suffix.lower() == ".zip":
        with path.open("rb") as file:
            return _from_zip(label, file.read(ZIP_BYTES + 1))
    place = PurePosixPath(*real.parts[1:][-4:])
    beside = path.parent if path.name.lower() == "skill.md" else path.with_suffix(".files")
    files = [SourceFile(label, place, status.st_size, path.read_bytes, named=True)]
    if beside.is_dir() and (beside == path.parent or not beside.is_symlink()):
        folder = place.parent if beside == path.parent else place.with_suffix(".files")
        files += [file for file in _walk(beside, folder) if file.path != place]
    return files


def _walk(top: Path, top_place: PurePosixPath) -> Iterator[SourceFile]:
    folders = [(top, top_place)]
    while folders:
        folder, place = folders.pop()
        try:
            with os.scandir(folder) as entries:
                found = [(e.name, e.stat(follow_symlinks=False)) for e in entries if not _is_clutter(e.name)]
        except OSError as error:
            yield SourceFile(_printable(folder), place, problem=f"{error.strerror}.", named=True)
            continue
        for name, status in found:
            path = folder / name
            if stat.S_ISDIR(status.st_mode):
                folders.append((path, place / name))
            else:
                problem = "" if stat.S_ISREG(status.st_mode) else LINK
                yield SourceFile(_printable(path), place / name, status.st_size, path.read_bytes, problem)


def from_uploads(uploads: Iterable[tuple[str, bytes]]) -> Iterator[list[SourceFile]]:
    """Each upload is a name, which may have folders, and its bytes. One list for each zip, and one for the rest."""
    loose = []
    for name, content in uploads:
        if name.lower().endswith(".zip"):
            yield _from_zip(_printable(name), content)
        elif path := _inside(name):
            loose.append(SourceFile(_printable(name), path, len(content), partial(bytes, content), named=True))
        else:
            loose.append(_refused(_printable(name), "Its path must be relative, and stay inside its folder."))
    if loose:
        yield loose


def _inside(name: str) -> PurePosixPath | None:
    path = PurePosixPath(name.replace("\\", "/"))
    leaves = path.is_absolute() or ".." in path.parts or re.match("[A-Za-z]:", name)
    return None if leaves or not path.parts or len(name) > 1000 or UNSTORABLE.search(name) else path


def _from_zip(label: str, content: bytes) -> list[SourceFile]:
    too_large = [_refused(label, f"A zip may hold at most {ZIP_ENTRIES:,} files and 256 MiB when unpacked.")]
    # Each entry has this mark. Counting them is far quicker than reading a list of a million.
    if len(content) > ZIP_BYTES or content.count(b"PK\x01\x02") > ZIP_ENTRIES:
        return too_large
    try:
        archive = zipfile.ZipFile(BytesIO(content))
    except _BROKEN_ZIP as error:
        return [_refused(label, f"The zip cannot be read: {error}.")]
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    if sum(entry.file_size for entry in entries) > ZIP_BYTES:
        return too_large
    files = []
    for entry in entries:
        shown, path = f"{label}/{_printable(entry.filename[:1000])}", _inside(entry.filename)
        if path is None:
            files.append(_refused(shown, "Its path must be relative, and stay inside the zip."))
        elif not any(map(_is_clutter, path.parts)):
            problem = LINK if stat.S_ISLNK(entry.external_attr >> 16) else ""
            files.append(SourceFile(shown, path, entry.file_size, partial(_unpack, archive, entry), problem))
    return files or [_refused(label, "The zip is empty.")]


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # With any other method, or without a size, zipfile unpacks all that there is, whatever size the entry declares.
    if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Invalid("The zip has a password or an unusual compression. Make an ordinary zip.")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _BROKEN_ZIP as error:
        raise Invalid(f"The zip is damaged: {_printable(error)}.") from None
