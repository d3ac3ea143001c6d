"""Writes an export into a folder that may already hold an earlier export and people's own files."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from orgchart.actor import Actor
from orgchart.errors import Invalid
from procedures_app.core.formats.export_list import (
    EXPORT_LIST,
    ExportList,
    hashes_of,
    is_export_list,
    is_export_path,
    list_text,
    read_list,
)
from procedures_app.core.formats.zips import printable
from procedures_app.transfer.known_files import is_as_exported, is_in_library, main_file
from procedures_app.transfer.report import ExportReport


class ExportedFile(NamedTuple):
    sha256: str
    read: Callable[[], bytes]


_Entries = set[tuple[str, str]]
_REPLACED = "procedures-replaced"  # Beside procedures/.


def write_folder(actor: Actor, root: Path, files: dict[str, ExportedFile], report: ExportReport) -> None:
    """`root` is the folder procedures/, and the keys of `files` are paths below it."""
    for path in (EXPORT_LIST, *files):
        if link := _first_symlink(root, path):
            raise Invalid(f"{link} is a link, and an export never writes through one. Remove it.")
    before = _written_before(actor, root, report)
    stale = {path for path, _ in before if path not in files and _is_plain_file(root, path)}
    edited = {path for path in stale if _would_be_lost(actor, root, path, before)}
    # A procedure stays or goes with all its files, unless it is still exported.
    places = {main_file(path) for path in edited} - files.keys()
    kept = edited | {path for path in stale if main_file(path) in places}
    removed = stale - kept
    _check_nothing_is_in_the_way(root, files, removed)
    if (root.parent / _REPLACED).is_symlink():
        raise Invalid(f"{root.parent / _REPLACED} is a link, and an export never writes through one. Remove it.")
    report.warnings += [f"{root / path} was edited and not imported, so it is not removed." for path in sorted(edited)]

    now = {(path, file.sha256) for path, file in files.items()}
    root.mkdir(parents=True, exist_ok=True)
    for leftover in root.glob(f"{EXPORT_LIST}.*"):
        if is_export_list(leftover.name):
            leftover.unlink()
    # The list names each file before it is written, so the next export can finish one that was interrupted.
    _write(root, EXPORT_LIST, list_text(ExportList(before | now, is_unfinished=True)).encode())
    for path in sorted(removed):
        _remove(root, path)
        report.removed.append(str(root / path))
    for path, file in files.items():
        content = file.read()
        if (root / path).is_file():
            if (root / path).read_bytes() == content:
                continue
            if _would_be_lost(actor, root, path, before | {(path, file.sha256)}):
                copy = _keep_a_copy(root, path)
                report.warnings.append(f"{root / path} was edited, and is replaced. The edited file is now {copy}.")
        _write(root, path, content)
    _write(root, EXPORT_LIST, list_text(ExportList(now | {each for each in before if each[0] in kept})).encode())


def _written_before(actor: Actor, root: Path, report: ExportReport) -> _Entries:
    if not (root / EXPORT_LIST).is_file():
        return set(_recognised(actor, root))
    listed = read_list((root / EXPORT_LIST).read_bytes())
    report.warnings += [f"{root / EXPORT_LIST}: {warning}" for warning in listed.warnings]
    return listed.entries


def _recognised(actor: Actor, root: Path) -> Iterator[tuple[str, str]]:
    """Yield the path and hash of each file that an earlier export wrote, judging by its bytes.

    This is for folders with no list of exported files: a zip has none.
    """
    found = [(Path(folder) / name).relative_to(root).as_posix() for folder, _, names in os.walk(root) for name in names]
    paths = [path for path in found if is_export_path(path) and printable(path) == path and _is_plain_file(root, path)]
    mains = {p for p in paths if p == main_file(p) and is_as_exported(actor, p, (root / p).read_bytes())}
    for path in (path for path in paths if main_file(path) in mains):
        content = (root / path).read_bytes()
        if path in mains or is_in_library(actor, path, content):
            yield path, min(hashes_of(content))


def _would_be_lost(actor: Actor, root: Path, path: str, written: _Entries) -> bool:
    content = (root / path).read_bytes()
    is_as_written = any((path, digest) in written for digest in hashes_of(content))
    return not is_as_written and not is_in_library(actor, path, content)


def _keep_a_copy(root: Path, path: str) -> Path:
    """Copy a file that is about to be replaced, under a new name that no import reads."""
    (folder := root.parent / _REPLACED).mkdir(exist_ok=True)
    handle, copy = tempfile.mkstemp(".bak", path.replace("/", "-")[-50:].lstrip(".") + ".", folder)
    with os.fdopen(handle, "wb") as file:
        file.write((root / path).read_bytes())
    return Path(copy)


def _path_and_parents(root: Path, path: str) -> list[Path]:
    return [*(root / folder for folder in reversed(PurePosixPath(path).parents)), root / path]


def _first_symlink(root: Path, path: str) -> Path | None:
    return next(filter(os.path.islink, _path_and_parents(root, path)), None)


def _is_plain_file(root: Path, path: str) -> bool:
    with suppress(OSError):  # A listed name may be too long to look up.
        return not _first_symlink(root, path) and (root / path).is_file()
    return False


def _check_nothing_is_in_the_way(root: Path, files: dict[str, ExportedFile], removed: set[str]) -> None:
    going = {root / path for path in removed}
    for path in (EXPORT_LIST, *files):
        *folders, target = _path_and_parents(root, path)
        in_the_way = [folder for folder in folders if folder.exists() and not folder.is_dir()]
        if target.is_dir():
            in_the_way += [each for each in target.rglob("*") if not each.is_dir()] or [target]
        if other := next((each for each in in_the_way if each not in going), None):
            raise Invalid(f"{other} is in the way of {target}. Move it, and export again.")


def _remove(root: Path, path: str) -> None:
    (root / path).unlink(missing_ok=True)
    with suppress(OSError):  # Stops at the first folder that is not empty.
        for folder in PurePosixPath(path).parents[:-1]:
            (root / folder).rmdir()


def _write(root: Path, path: str, content: bytes) -> None:
    """Write a file atomically, keeping its mode if it exists already."""
    target, temporary = root / path, root / f"{EXPORT_LIST}.{os.getpid()}.tmp"
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with temporary.open("xb") as file:
            file.write(content)
        if target.exists():
            shutil.copymode(target, temporary)
        elif content.startswith(b"#!"):  # Whoever may read a script may run it.
            mode = temporary.stat().st_mode
            temporary.chmod(mode | (mode & 0o444) >> 2)
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    finally:
        temporary.unlink(missing_ok=True)
