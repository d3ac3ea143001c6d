"""Whether a file in an export's folder says something that the library has, now or in an earlier version."""

from collections.abc import Iterator

from orgchart.actor import Actor
from orgchart.errors import Refusal
from procedures_app import visibility
from procedures_app.core.documents.document import Document
from procedures_app.core.formats.export_list import hashes_of
from procedures_app.core.formats.places import FILES_SUFFIX, split_project
from procedures_app.core.formats.proc_reading import read_proc
from procedures_app.core.formats.proc_writing import proc_text, strict_proc_text
from procedures_app.core.formats.reading import labels_of
from procedures_app.core.formats.skills.skill_reading import read_skill
from procedures_app.core.formats.skills.skill_writing import exported_skill_text


def main_file(path: str) -> str:
    """The `.proc` or `SKILL.md` that a path below procedures/ belongs to."""
    project, rest = split_project(path)
    place = project + "/".join(rest.split("/")[:2])
    if place == path:
        return path
    return f"{place.removesuffix(FILES_SUFFIX)}.proc" if place.endswith(FILES_SUFFIX) else f"{place}/SKILL.md"


def is_in_library(actor: Actor, path: str, content: bytes) -> bool:
    """Whether the library has this file's content, so that removing or replacing it loses nothing."""
    if path == main_file(path):
        return any(_file_matches(document, path, content) for document, _ in _documents(actor, path))
    attached = {(split_project(path)[1].split("/", 2)[2], digest) for digest in hashes_of(content)}
    return any((file.path, file.sha256) in attached for each, _ in _documents(actor, path) for file in each.files)


def is_as_exported(actor: Actor, path: str, content: bytes) -> bool:
    """Whether a `.proc` or `SKILL.md` is as an export writes it. Used for a folder with no list of exported files."""
    content = content.replace(b"\r\n", b"\n")
    for document, labels in _documents(actor, path):
        if path.endswith(".proc"):
            texts = [proc_text(document, labels), strict_proc_text(document)]
        else:
            texts = [exported_skill_text(document, labels)]
        if content in map(str.encode, texts):
            return True
    return False


def _name(path: str) -> str:
    return split_project(path)[1].split("/")[:2][-1].partition(".")[0]


def _documents(actor: Actor, path: str) -> Iterator[tuple[Document, dict[str, str]]]:
    """Yield every draft and version with the path's name, and its labels, from any place: it may have been moved."""
    for procedure in visibility.curated_procedures(actor).filter(name=_name(path)):
        labels = labels_of(procedure.kind, procedure.project.name if procedure.project else None)
        yield procedure.draft, labels
        versions = visibility.versions_of(procedure).iterator(chunk_size=10)
        yield from ((document, labels) for version in versions if (document := version.document))


def _file_matches(document: Document, path: str, content: bytes) -> bool:
    try:
        reading = read_proc(content) if path.endswith(".proc") else read_skill(content, _name(path))
    except Refusal:
        return False
    ignored_keys = {"files"} if reading.names_scope else {"files", "scope"}
    return reading.document.model_dump(exclude=ignored_keys) == document.model_dump(exclude=ignored_keys)
