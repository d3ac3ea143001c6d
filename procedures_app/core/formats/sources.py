"""Lists the files of folders, zips and uploads as `SourceFile`s. Nothing is put on disk."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from orgchart.errors import Invalid
from orgchart.text import UNSTORABLE
from procedures_app.core.documents.attached_paths import is_clutter, is_tool_folder
from procedures_app.core.formats import links, zips
from procedures_app.core.formats.instructions import is_instructions
from procedures_app.core.formats.places import is_project_folder
from procedures_app.core.formats.zips import printable

ZIP_BYTES, ZIP_ENTRIES = 256 * 1024 * 1024, 20_000
_SPECIAL = "It is a device or a pipe, and only ordinary files are read."
_TOO_LARGE = f"A zip may hold at most {ZIP_ENTRIES:,} files and 256 MiB when unpacked."


@dataclass(frozen=True)
class SourceFile:
    label: str  # As reports show it.
    path: PurePosixPath  # Its folders say whose it is and which skill it belongs to.
    size: int = 0
    read: Callable[[], bytes] = bytes
    problem: str = ""  # Why it cannot be read.
    named: bool = False  # Whether the file was given by name, in which case it is always reported.
    in_zip: bool = False
    has_doubtful_name: bool = False
    is_tool_folder: bool = False  # Whether this entry stands for a whole folder, such as `.git`, which is not read.
    top: PurePosixPath | None = None  # The folder that was given whole, if it came in one.
    top_on_disk: Path | None = None


def _refused(label: str, problem: str) -> SourceFile:
    return SourceFile(label, PurePosixPath(), problem=problem, named=True)


def is_package(path: PurePath) -> bool:
    return path.suffix.lower() == ".skill"


def is_zip(path: PurePath) -> bool:
    return path.suffix.lower() == ".zip" or is_package(path)


def _composed(name: str) -> str:
    """Normalise a file's name. A Mac stores ö as o and two dots, while text that refers to the file has one letter."""
    return unicodedata.normalize("NFC", name)


def from_paths(paths: Iterable[Path]) -> Iterator[list[SourceFile]]:
    """Yield a list of files for each path."""
    for path in paths:
        try:
            yield _from_path(path)
        except OSError as error:
            yield [_refused(printable(path), f"{error.strerror}.")]


def _from_path(path: Path) -> list[SourceFile]:
    label, status = printable(path), path.stat()
    real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    if path.is_dir():
        top = _nearest(real, 3)
        files = [replace(file, top=top, top_on_disk=real) for file in _walk(path, top)]
        return files or [_refused(label, "The folder is empty.")]
    if not stat.S_ISREG(status.st_mode):
        return [_refused(label, _SPECIAL)]
    place = _nearest(real, 4)
    if is_zip(path):
        with path.open("rb") as file:
            return _from_zip(label, file.read(ZIP_BYTES + 1), place)
    beside = path.parent if path.name.lower() == "skill.md" else path.with_suffix(".files")
    files = [SourceFile(label, place, status.st_size, path.read_bytes, named=True)]
    if not is_instructions(path) and beside.is_dir() and (beside == path.parent or not beside.is_symlink()):
        folder = place.parent if beside == path.parent else place.with_suffix(".files")
        files += [file for file in _walk(beside, folder) if file.path != place]
    return files


def _nearest(path: Path, count: int) -> PurePosixPath:
    """Return the part of a path that can mean anything: procedures/AGENT/SKILL/SKILL.md, or all from its project on."""
    names = path.parts[1:]
    projects = [index for index, name in enumerate(names) if is_project_folder(name)]
    return PurePosixPath(*map(_composed, names[min([max(len(names) - count, 0), *projects[-1:]]) :]))


def _walk(top: Path, top_place: PurePosixPath) -> Iterator[SourceFile]:
    repository, linked_count = links.Repository(top), 0
    # Each folder comes with its real path, after those of the folders whose links led to it.
    folders = [(top, top_place, [top.resolve()])]
    while folders:
        folder, place, route = folders.pop()
        try:
            with os.scandir(route[-1]) as entries:
                found = [(e.name, e.stat(follow_symlinks=False)) for e in entries if not is_clutter(e.name)]
        except OSError as error:
            yield SourceFile(printable(folder), place, problem=f"{error.strerror}.", named=True)
            continue
        linked_count += len(found) * (len(route) > 1)
        for name, status in found:
            path, real, name, problem = folder / name, route[-1] / name, _composed(name), ""
            if is_link := stat.S_ISLNK(status.st_mode):
                real = Path(os.path.realpath(real))
                problem = links.TOO_MANY if linked_count > ZIP_ENTRIES else repository.problem_with(real, route)
                status = status if problem else real.stat()
            if is_tool_folder(name):
                yield SourceFile(printable(path), place / name, is_tool_folder=True)
            elif stat.S_ISDIR(status.st_mode):
                folders.append((path, place / name, [*(route if is_link else route[:-1]), real]))
            else:
                problem = problem or ("" if stat.S_ISREG(status.st_mode) else _SPECIAL)
                yield SourceFile(printable(path), place / name, status.st_size, real.read_bytes, problem)


def from_uploads(uploads: Iterable[tuple[str, bytes]]) -> Iterator[list[SourceFile]]:
    """Yield a list of files for each zip, and one for the rest.

    An upload is a name, perhaps with folders, and bytes.
    """
    loose = []
    for name, content in uploads:
        if is_zip(PurePosixPath(name)):
            yield _from_zip(printable(name), content, _inside(name) or PurePosixPath())
        elif path := _inside(name):
            file = SourceFile(printable(name), path, len(content), partial(bytes, content), named=True)
            loose.append(replace(file, top=PurePosixPath()))
        else:
            loose.append(_refused(printable(name), "Its path must be relative, and stay inside its folder."))
    if loose:
        yield loose


def _inside(name: str) -> PurePosixPath | None:
    path = PurePosixPath(_composed(name).replace("\\", "/"))
    leaves = path.is_absolute() or ".." in path.parts or re.match("[A-Za-z]:", name)
    return None if leaves or not path.parts or len(name) > 1000 or UNSTORABLE.search(name) else path


def from_package(file: SourceFile) -> list[SourceFile]:
    """The files of a `.skill` that lies in a folder."""
    try:
        content = file.read() if file.size <= ZIP_BYTES else None
    except OSError as error:
        return [_refused(file.label, f"{error.strerror}.")]
    if content is None:
        return [_refused(file.label, _TOO_LARGE)]
    files = _from_zip(file.label, content, file.path)
    return [replace(each, top=file.top, top_on_disk=file.top_on_disk) for each in files]


def _from_zip(label: str, content: bytes, place: PurePosixPath) -> list[SourceFile]:
    """List a zip's files. `place` is the path of the zip itself."""
    # Each entry has this mark. Counting them is far quicker than reading a list of a million.
    if len(content) > ZIP_BYTES or content.count(b"PK\x01\x02") > ZIP_ENTRIES:
        return [_refused(label, _TOO_LARGE)]
    try:
        archive = zips.open_zip(content)
    except Invalid as refusal:
        hint = " A .skill file is a zip of a skill's folder." * is_package(place)
        return [_refused(label, refusal.message + hint)]
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    if sum(entry.file_size for entry in entries) > ZIP_BYTES:
        return [_refused(label, _TOO_LARGE)]
    top = PurePosixPath()
    if is_package(place):  # A package stands for its skill's folder, which it may or may not contain.
        top = place.with_suffix("") if any(each.filename.lower() == "skill.md" for each in entries) else place.parent
    files, tool_folders = [], set()
    for name, entry, problem in zips.with_links_followed(archive, entries, ZIP_ENTRIES, ZIP_BYTES):
        shown, path = f"{label}/{printable(_composed(name[:1000]))}", _inside(name)
        if path is None:
            files.append(_refused(shown, "Its path must be relative, and stay inside the zip."))
        elif any(map(is_clutter, path.parts)):
            continue
        elif depth := next((n for n, part in enumerate(path.parts, 1) if is_tool_folder(part)), 0):
            tool_folders.add(PurePosixPath(*path.parts[:depth]))
        else:
            file = SourceFile(shown, top / path, entry.file_size, partial(zips.unpack, archive, entry), problem)
            files.append(replace(file, in_zip=True, has_doubtful_name=zips.has_doubtful_name(archive, entry)))
    files += [SourceFile(f"{label}/{printable(each)}", top / each, is_tool_folder=True) for each in tool_folders]
    given = None if is_package(place) else top
    return [replace(file, top=given) for file in files] or [_refused(label, "The zip is empty.")]
