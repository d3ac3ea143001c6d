"""Reads a zip's entries, decoding their names as they were meant. Nothing is put on disk."""

import posixpath
import re
import stat
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import PurePosixPath

from orgchart.errors import Invalid
from procedures_app.core.formats import links

_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError, LookupError)
_UTF8_FLAG, _PASSWORD_FLAG = 0x800, 0x1
_LONGEST_LINK = 1_000


def open_zip(content: bytes) -> zipfile.ZipFile:
    """Open a zip, and read its names as UTF-8 if they all are.

    The format says that a name without the UTF-8 flag is in code page 437, but a Mac writes UTF-8 and sets no flag.
    """
    try:
        with suppress(UnicodeDecodeError):
            return zipfile.ZipFile(BytesIO(content), metadata_encoding="utf-8")
        return zipfile.ZipFile(BytesIO(content))
    except _BROKEN as error:
        raise Invalid(f"The zip cannot be read: {printable(error)}.") from None


def has_doubtful_name(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bool:
    """Whether a name may be wrongly decoded. Windows uses its own code page, and the zip does not say which."""
    lacks_flag = not entry.flag_bits & _UTF8_FLAG and not entry.orig_filename.isascii()
    return lacks_flag and archive.metadata_encoding != "utf-8"  # type: ignore[attr-defined]


def unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # With any other method, or without a size, zipfile unpacks all that there is, whatever size the entry declares.
    if entry.flag_bits & _PASSWORD_FLAG or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Invalid("The zip has a password or an unusual compression. Make an ordinary zip.")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _BROKEN as error:
        raise Invalid(f"The zip is damaged: {printable(error)}.") from None


def with_links_followed(
    archive: zipfile.ZipFile, entries: list[zipfile.ZipInfo], most_files: int, most_bytes: int
) -> Iterator[tuple[str, zipfile.ZipInfo, str]]:
    """Yield each file's name, its entry and any problem. A link gives way to the ordinary files that it leads to."""
    files = sorted((entry for entry in entries if not _is_link(entry)), key=_as_folder)
    for entry in entries:
        if not _is_link(entry):
            yield entry.filename, entry, ""
            continue
        target = _target_of(archive, entry)
        first, end = (bisect_left(files, target + after, key=_as_folder) for after in "/0")  # "0" follows "/".
        if first == end or target.startswith(("/", "../")):
            yield entry.filename, entry, links.LEAVES
        elif entry.filename.startswith(f"{target}/"):
            yield entry.filename, entry, links.LOOPS
        elif links.is_hidden(PurePosixPath(target)):
            yield entry.filename, entry, links.HIDDEN
        elif (most_files := most_files - (end - first)) < 0 or (
            most_bytes := most_bytes - sum(each.file_size for each in files[first:end])
        ) < 0:
            yield entry.filename, entry, links.TOO_MANY
        else:
            yield from ((entry.filename + each.filename[len(target) :], each, "") for each in files[first:end])


def _is_link(entry: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)


def _as_folder(entry: zipfile.ZipInfo) -> str:
    return f"{entry.filename}/"


def _target_of(archive: zipfile.ZipFile, link: zipfile.ZipInfo) -> str:
    written = b"/"
    with suppress(Invalid):
        written = unpack(archive, link) if link.file_size <= _LONGEST_LINK else written
    return posixpath.normpath(posixpath.join(posixpath.dirname(link.filename), written.decode(errors="replace")))


def printable(name: object) -> str:
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", str(name))
