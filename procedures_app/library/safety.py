"""Scanning a document with its attached files."""

from procedures_app.core.documents.document import Document
from procedures_app.core.documents.scanning import Finding, scan
from procedures_app.models import Attachment


def findings_in(team_id: int, document: Document) -> list[Finding]:
    return scan(document, file_texts(team_id, document))


def file_texts(team_id: int, document: Document) -> dict[str, str]:
    """Return the text of each attached file, by path. Binary files are left out."""
    stored = Attachment.objects.filter(team_id=team_id, sha256__in=[file.sha256 for file in document.files])
    contents = {digest: bytes(content) for digest, content in stored.values_list("sha256", "content")}
    files = {file.path: contents.get(file.sha256, b"") for file in document.files}
    return {path: data.decode("utf-8-sig", "replace") for path, data in files.items() if b"\0" not in data}
