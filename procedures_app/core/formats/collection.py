"""The procedures among a set of files: what each one says, whose it is, and which files are attached to it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from orgchart.errors import Invalid, Refusal, TooLarge
from procedures_app.core import limits
from procedures_app.core.document import AttachedFile
from procedures_app.core.formats.proc_reading import read_proc
from procedures_app.core.formats.reading import Reading, check_size
from procedures_app.core.formats.skill_reading import read_skill
from procedures_app.core.formats.sources import SourceFile
from procedures_app.core.validation import parse

ROOT, SHARED_FOLDER, FILES_SUFFIX = "procedures", "shared", ".files"
_NOT_OURS = "Only .proc files, SKILL.md files, folders and zips are read."


@dataclass
class Found:
    """It has a reading or a refusal."""

    file: SourceFile
    owner: str | None = None  # The folder below procedures/, if it is in one.
    reading: Reading | None = None
    refusal: Refusal | None = None
    attached: dict[str, SourceFile] = field(default_factory=dict)  # By hash.
    warnings: list[str] = field(default_factory=list)

    @property
    def is_skill(self) -> bool:
        return _is_skill(self.file)


def _is_skill(file: SourceFile) -> bool:
    return file.path.name.lower() == "skill.md"


def _is_proc(file: SourceFile) -> bool:
    return file.path.suffix.lower() == ".proc"


def content_of(file: SourceFile) -> bytes:
    if file.problem:
        raise Invalid(file.problem)
    try:
        return file.read()
    except OSError as error:
        raise Invalid(f"{file.label}: {error.strerror}.") from None


def find_procedures(sources: Iterable[list[SourceFile]]) -> list[Found]:
    return [found for files in sources for found in _find(sorted(files, key=lambda file: file.path.parts))]


def _find(files: list[SourceFile]) -> Iterator[Found]:
    stores = {file.path.with_suffix(FILES_SUFFIX) for file in files if _is_proc(file)}
    homes = stores | {file.path.parent for file in files if _is_skill(file)}
    members: dict[PurePosixPath, list[SourceFile]] = defaultdict(list)
    heads = []
    for file in files:
        # A file belongs to the nearest skill above it, and a skill inside a skill is one of its own.
        above = [folder for folder in file.path.parents if folder in homes]
        home = next((folder for folder in above if folder in stores), above[0] if above else None)
        stands_alone = _is_skill(file) or (_is_proc(file) and file.named and len(file.path.parts) == 1)
        if home is not None and (home in stores or not stands_alone):
            members[home].append(file)
        elif _is_skill(file) or _is_proc(file) or file.named or file.problem:
            heads.append(file)
    if not heads:
        yield Found(files[0], refusal=Invalid(f"No procedure is here or beside it. {_NOT_OURS}"))
    libraries = {file.path.parent.parent for file in heads if _is_proc(file) and file.path.parent.name == SHARED_FOLDER}
    for file in heads:
        place = file.path.parent if _is_skill(file) else file.path
        found = Found(file, _owner(place, libraries))
        try:
            _read(found, members)
        except Refusal as refusal:
            found.refusal = refusal.with_traceback(None)
        yield found


def _owner(place: PurePosixPath, libraries: set[PurePosixPath]) -> str | None:
    """A folder that holds shared/ is laid out as procedures/ is, whatever its name."""
    for folder in place.parents:
        if folder.name and (folder.parent.name == ROOT or folder.parent in libraries):
            return folder.name
    return None


def _read(found: Found, members: dict[PurePosixPath, list[SourceFile]]) -> None:
    file = found.file
    if file.problem or not (found.is_skill or _is_proc(file)):
        raise Invalid(file.problem or _NOT_OURS)
    check_size(file.size)
    home = file.path.parent if found.is_skill else file.path.with_suffix(FILES_SUFFIX)
    entries = _attach(found, home, members[home])
    if found.is_skill:
        found.warnings += [f"{each.label} is attached to it, not imported." for each in members[home] if _is_proc(each)]
        found.reading = read_skill(content_of(file), home.name, entries)
    else:
        found.reading = read_proc(content_of(file))
        listed = {each.sha256 for each in found.reading.document.files}
        found.warnings += [
            f"{e['path']} differs from what `files` lists." for e in entries if e["sha256"] not in listed
        ]
    found.warnings += found.reading.warnings


def _attach(found: Found, home: PurePosixPath, files: list[SourceFile]) -> list[dict[str, Any]]:
    if len(files) > limits.ATTACHED_FILES or sum(file.size for file in files) > limits.ATTACHED_BYTES:
        raise TooLarge(f"Its files are over the limit of {limits.ATTACHED_FILES} files and 16 MiB.")
    entries = []
    for file in files:
        if file.problem:
            found.warnings.append(f"{file.label} is left out. {file.problem}")
            continue
        content = content_of(file)
        entry = {"path": str(file.path.relative_to(home)), "sha256": hashlib.sha256(content).hexdigest()}
        entries.append(parse(AttachedFile, entry | {"size": len(content)}, at=file.label).model_dump())
        found.attached[entry["sha256"]] = file
    return entries
