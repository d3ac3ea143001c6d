"""Exports a team's library as files, in the layout that import reads."""

import hashlib
import zipfile
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

from django.db.models import F

from orgchart.actor import Actor
from orgchart.errors import Conflict, Invalid
from procedures_app import visibility
from procedures_app.core.documents.attached_paths import problem_with
from procedures_app.core.documents.document import Document
from procedures_app.core.formats.library_file import LIBRARY_FILE, AgentSettings, LibrarySettings, library_text
from procedures_app.core.formats.places import FILES_SUFFIX, ROOT, full_name, split_project
from procedures_app.core.formats.proc_writing import proc_text, strict_proc_text
from procedures_app.core.formats.reading import labels_of
from procedures_app.core.formats.skills.skill_writing import exported_skill_text
from procedures_app.models import Attachment, Procedure
from procedures_app.transfer.folder_writing import ExportedFile, write_folder
from procedures_app.transfer.left_out import left_out_summary
from procedures_app.transfer.library_settings import agents_of
from procedures_app.transfer.other_files import warnings_about_others
from procedures_app.transfer.report import ExportReport

FORMATS = ["proc", "skill"]


def export_folder(
    actor: Actor, folder: Path, *, format: str = "proc", strict: bool = False, drafts: bool = False
) -> ExportReport:
    """Export to a folder. Files of the same names are replaced, stale exported files are removed, and others stay."""
    report, settings = ExportReport(), LibrarySettings(agents_of(actor))
    files = dict(_files(actor, report, settings, format, strict, drafts))
    if not strict:
        files[LIBRARY_FILE] = _text_file(library_text(settings))
    write_folder(actor, folder / ROOT, files, report)
    report.warnings += warnings_about_others(actor, folder / ROOT, files)
    return report


def export_zip(
    actor: Actor, *, format: str = "proc", strict: bool = False, drafts: bool = False
) -> tuple[bytes, ExportReport]:
    """Export as a zip, whose bytes are the same for the same library. LEFT-OUT.txt lists what was skipped."""
    report, settings, buffer = ExportReport(), LibrarySettings(agents_of(actor)), BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add(name: str, content: bytes | str) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)

        owners = set()
        for path, file in _files(actor, report, settings, format, strict, drafts):
            add(f"{ROOT}/{path}", file.read())
            owners.add(split_project(path)[1].partition("/")[0])
        if not strict and _needs_library_file(settings, owners):
            add(f"{ROOT}/{LIBRARY_FILE}", library_text(settings))
        if report.left_out:
            add("LEFT-OUT.txt", "\n".join(report.left_out) + "\n")
    return buffer.getvalue(), report


def _needs_library_file(settings: LibrarySettings, owners: set[str]) -> bool:
    has_details = any(agent != AgentSettings("", True) for agent in settings.agents.values())
    return bool(settings.pinned or has_details or settings.agents.keys() - owners)


def _files(
    actor: Actor, report: ExportReport, settings: LibrarySettings, format: str, strict: bool, drafts: bool
) -> Iterator[tuple[str, ExportedFile]]:
    """Yield each file to export with its path below procedures/, and add the pinned procedures to `settings`."""
    if format not in FORMATS:
        raise Invalid.at("format", f"Use one of {', '.join(FORMATS)}.")
    if strict and format != "proc":
        raise Invalid.at("strict", "It is for the format proc. A skill is always written to its specification.")
    report.summary, settings.pinned = left_out_summary(actor, strict=strict, drafts=drafts), set()
    for procedure, document in _documents(actor, drafts, report):
        project = procedure.project.name if procedure.project else None
        place = full_name(procedure.agent.name if procedure.agent else None, document.name, project)
        labels = labels_of(procedure.kind, project)
        beyond_strict = labels | ({"scope": document.scope} if document.scope != "team" else {})
        if strict and beyond_strict:
            key, value = beyond_strict.popitem()
            report.left_out.append(f"{place}: a strict file cannot hold its {key}, {value}.")
            continue
        if document.is_empty:
            report.left_out.append(f"{place}: it has no step, rule or pitfall.")
            continue
        document = _without_refused_files(document, place, report)
        report.exported += 1
        if procedure.pinned:
            settings.pinned.add(place)
        if format == "skill":
            yield f"{place}/SKILL.md", _text_file(exported_skill_text(document, labels))
        else:
            yield f"{place}.proc", _text_file(strict_proc_text(document) if strict else proc_text(document, labels))
        if strict and document.files:
            report.left_out.append(f"The files attached to {place}: a strict file cannot list them.")
            continue
        folder = place if format == "skill" else place + FILES_SUFFIX
        # A skill's files are read back in this order, whatever order its document had.
        for file in sorted(document.files, key=lambda file: file.path.split("/")):
            yield f"{folder}/{file.path}", ExportedFile(file.sha256, partial(_attached, actor, file.sha256))


def _without_refused_files(document: Document, place: str, report: ExportReport) -> Document:
    """Leave out attached files whose paths an earlier release accepted, and that are unsafe or impossible on a disk."""
    problems = {file.path: problem for file in document.files if (problem := problem_with(file.path))}
    report.left_out += [f"The file {path} of {place}. {problem}" for path, problem in problems.items()]
    return document.model_copy(update={"files": [file for file in document.files if file.path not in problems]})


def _text_file(text: str) -> ExportedFile:
    return ExportedFile(hashlib.sha256(text.encode()).hexdigest(), text.encode)


def _attached(actor: Actor, sha256: str) -> bytes:
    stored = Attachment.objects.filter(team_id=actor.team_id, sha256=sha256).first()
    if stored is None:
        raise Conflict("An attached file was removed from the library during the export. Export again.")
    return bytes(stored.content)


def _documents(actor: Actor, drafts: bool, report: ExportReport) -> Iterator[tuple[Procedure, Document]]:
    procedures = visibility.curated_procedures(actor).exclude(state__in=Procedure.PUT_AWAY)
    # Not by id, which another team with the same library would not share.
    ordered = procedures.order_by("name", *(F(key).asc(nulls_first=True) for key in ("project__name", "agent__name")))
    for procedure in ordered.select_related("agent", "project", "canonical").iterator(chunk_size=50):
        is_withheld = drafts and visibility.is_withheld(actor, procedure)
        if is_withheld:
            report.left_out.append(f"The draft of procedure {procedure.pk}: it quotes runs, which you may not read.")
        if drafts and not is_withheld:
            yield procedure, procedure.draft
        elif procedure.canonical and (document := procedure.canonical.document):
            yield procedure, document
