"""A draft's attached files. Agents see a change once it is published."""

import hashlib
import unicodedata

from orgchart.actor import Actor
from orgchart.errors import Invalid
from procedures_app import visibility
from procedures_app.core.documents.attached_paths import problem_with
from procedures_app.core.documents.document import AttachedFile, file_at
from procedures_app.core.validation import parse
from procedures_app.library import change
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Attachment, Procedure


def read_file(actor: Actor, procedure_id: int, path: str, number: int | None = None) -> bytes:
    """Return an attached file's bytes from version `number`, or from the draft if `number` is None."""
    document = visibility.document_of(visibility.curated_procedure(actor, procedure_id), number)
    return Attachment.content_of(actor.team_id, file_at(document.name, document.files, path).sha256)


def attach_file(actor: Actor, procedure_id: int, path: str, content: bytes) -> Procedure:
    """Attach a file to the draft, replacing any file with the same path."""
    path = unicodedata.normalize("NFC", path)  # As an import reads it.
    file = parse(AttachedFile, {"path": path, "sha256": hashlib.sha256(content).hexdigest(), "size": len(content)})
    if problem := problem_with(path):
        raise Invalid.at("path", problem)
    with change.changing(actor, procedure_id) as procedure:
        visibility.require_readable(actor, procedure)
        stored = Attachment(team_id=actor.team_id, sha256=file.sha256, size=file.size, content=content)
        Attachment.objects.bulk_create([stored], ignore_conflicts=True)
        files = {each.path: each for each in procedure.draft.files} | {path: file}
        return _set_files(actor, procedure, [files[each] for each in sorted(files)])


def remove_file(actor: Actor, procedure_id: int, path: str) -> Procedure:
    """Remove a file from the draft. Versions that have the file keep it."""
    with change.changing(actor, procedure_id) as procedure:
        visibility.require_readable(actor, procedure)
        files = procedure.draft.files
        files.remove(file_at(procedure.name, files, path))
        return _set_files(actor, procedure, files)


def _set_files(actor: Actor, procedure: Procedure, files: list[AttachedFile]) -> Procedure:
    return edit(actor, procedure.pk, procedure.revision, {"files": [each.model_dump() for each in files]})
