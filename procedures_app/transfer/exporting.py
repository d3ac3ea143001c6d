"""A team's library as files, laid out as import reads them."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PurePosixPath

from orgchart.actor import Actor
from orgchart.errors import Invalid
from procedures_app import visibility
from procedures_app.core.document import Document
from procedures_app.core.formats.collection import FILES_SUFFIX, ROOT, SHARED_FOLDER
from procedures_app.core.formats.proc_writing import proc_text, strict_proc_text
from procedures_app.core.formats.skill_writing import exported_skill_text
from procedures_app.models import Attachment, Procedure

FORMATS = ["proc", "skill"]


@dataclass
class ExportReport:
    exported: int = 0
    left_out: list[str] = field(default_factory=list)  # A sentence for each thing.


def export_folder(
    actor: Actor, folder: Path, *, format: str = "proc", strict: bool = False, drafts: bool = False
) -> ExportReport:
    """Replaces files of the same names, and leaves all others."""
    report = ExportReport()
    for path, content in _files(actor, report, format, strict, drafts):
        for part in (path, *path.parents[:-1]):
            if (folder / part).is_symlink():
                raise Invalid(f"{folder / part} is a link, and an export never writes through one. Remove it.")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return report


def export_zip(
    actor: Actor, *, format: str = "proc", strict: bool = False, drafts: bool = False
) -> tuple[bytes, ExportReport]:
    """The same library gives the same bytes. What was left out is also named in the zip's LEFT-OUT.txt."""
    report, buffer = ExportReport(), BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add(name: str, content: bytes | str) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)

        for path, content in _files(actor, report, format, strict, drafts):
            add(str(path), content)
        if report.left_out:
            add("LEFT-OUT.txt", "\n".join(report.left_out) + "\n")
    return buffer.getvalue(), report


def _files(
    actor: Actor, report: ExportReport, format: str, strict: bool, drafts: bool
) -> Iterator[tuple[PurePosixPath, bytes]]:
    if format not in FORMATS:
        raise Invalid.at("format", f"Use one of {', '.join(FORMATS)}.")
    if strict and format != "proc":
        raise Invalid.at("strict", "It is for the format proc. A skill is always written to its specification.")
    for owner, document in _documents(actor, drafts):
        place = PurePosixPath(ROOT, owner, document.name)
        if strict and document.scope != "team":
            report.left_out.append(f"{owner}/{document.name}: a strict file cannot hold its scope, {document.scope}.")
            continue
        report.exported += 1
        if format == "skill":
            yield place / "SKILL.md", exported_skill_text(document).encode()
        else:
            yield place.with_suffix(".proc"), (strict_proc_text if strict else proc_text)(document).encode()
            place = place.with_suffix(FILES_SUFFIX)
        if strict and document.files:
            report.left_out.append(f"The files attached to {owner}/{document.name}: a strict file cannot list them.")
        elif document.files:
            stored = Attachment.objects.filter(team_id=actor.team_id, sha256__in=[f.sha256 for f in document.files])
            contents = dict(stored.values_list("sha256", "content"))
            yield from ((place / file.path, bytes(contents[file.sha256])) for file in document.files)


def _documents(actor: Actor, drafts: bool) -> Iterator[tuple[str, Document]]:
    procedures = visibility.curated_procedures(actor).exclude(state__in=Procedure.PUT_AWAY)
    for procedure in procedures.select_related("agent", "canonical").iterator(chunk_size=50):
        document = procedure.draft if drafts else procedure.canonical.document if procedure.canonical else None
        if document:
            yield procedure.agent.name if procedure.agent else SHARED_FOLDER, document
