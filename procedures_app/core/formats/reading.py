"""What the readers of every format share: their result, their refusals and their limit."""

from dataclasses import dataclass
from typing import Any, Final

from orgchart.errors import Invalid, Refusal, TooLarge
from procedures_app.core import limits
from procedures_app.core.documents.document import Document, check_new_paths, parse_document
from procedures_app.core.formats.markdown import unix_lines
from procedures_app.core.formats.places import folder_name
from procedures_app.core.project_names import parse_project_name

# Quoting and indenting make a file larger than the document in it.
TEXT_BYTES, TEXT_LINES = 4 * limits.DOCUMENT_BYTES, 50_000
WORKFLOW: Final = "workflow"
GUIDE: Final = "guide"
KINDS = (WORKFLOW, GUIDE)


@dataclass(frozen=True)
class Reading:
    document: Document
    names_scope: bool
    warnings: list[str]
    kind: str | None = None  # As the file names it.
    project: str | None = None
    is_instructions: bool = False  # It is an AGENTS.md or the like, which gives only a guide's overview.
    spelling: str | None = None  # A skill's name with its accents and punctuation. An exported skill has none.


class BadLine(Invalid):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def check_size(size: int) -> None:
    if size > TEXT_BYTES:
        raise TooLarge(f"The file is {size:,} bytes; the limit is 4 MB, for a document of at most 1 MB.")


def text_of(content: bytes) -> str:
    check_size(len(content))
    try:
        text = unix_lines(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise BadLine(content.count(b"\n", 0, error.start) + 1, "This is not UTF-8. Save the file as UTF-8.") from None
    if "\0" in text:
        raise BadLine(text.count("\n", 0, text.index("\0")) + 1, "This holds a NUL character. Save the file as UTF-8.")
    if text.count("\n") > TEXT_LINES:
        raise TooLarge(f"The file is over the limit of {TEXT_LINES:,} lines.")
    return text


def labels_of(kind: str, project: str | None) -> dict[str, str]:
    """Return what a file must say beside its document: a guide's kind, and a project that its folder cannot name."""
    labels = {"kind": kind} if kind != WORKFLOW else {}
    return labels | ({"project": project} if project and folder_name(project) != project else {})


def read_kind(text: str, line: int) -> str | None:
    if text and text.lower() not in KINDS:
        raise BadLine(line, f"kind: Use {' or '.join(KINDS)}.")
    return text.lower() or None


def read_project(text: str, line: int) -> str | None:
    try:
        return parse_project_name(text) if text else None
    except Invalid as refusal:
        raise BadLine(line, refusal.message) from None


def checked(data: dict[str, Any], lines: dict[str, int]) -> Document:
    """Parse a document, or raise `BadLine`. `lines` gives the line of each dotted path in the file."""
    try:
        document = parse_document(data)
        check_new_paths(document.files)
        return document
    except Refusal as refusal:
        path = next(iter(refusal.fields), "")
        while path and path not in lines:
            path = path.rpartition(".")[0]
        raise BadLine(lines.get(path, 1), refusal.message) from None
