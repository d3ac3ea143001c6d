"""What differs between two documents, part by part and word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any, Literal, NamedTuple

from procedures_app.core.documents.document import AttachedFile, Document, Parameter, Step
from procedures_app.core.documents.scopes import SCOPE_LABELS

PART_LABELS = {
    "name": "Name",
    "description": "What it does",
    "trigger": "When to use it",
    "scope": "Who gets it",
    "overview": "Overview",
    "inputs": "Inputs",
    "rules": "Rules",
    "steps": "Steps",
    "pitfalls": "Pitfalls",
    "further_fixes": "Further fixes",
    "verification": "Checks",
    "outputs": "Outputs",
    "tools_used": "Tools",
    "examples": "Example requests",
    "metadata": "Other details",
    "files": "Attached files",
}
# Matching is quadratic or worse. Past this many pairs, a stretch is shown as replaced whole.
_MOST_PAIRS = 1_000_000
_LINES_AROUND = 3


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added", "left_out"]
    text: str


class FileChange(NamedTuple):
    path: str
    before: AttachedFile | None
    after: AttachedFile | None


class Change(NamedTuple):
    label: str
    pieces: list[Piece]
    files: Sequence[FileChange] = ()


def compare(before: Document, after: Document) -> list[Change]:
    """Return a `Change` for each part that differs."""
    old, new = before.model_dump_json, after.model_dump_json  # In Python 1 == True; in a document it is not.
    return [
        Change(
            label, compare_text(_text(before, key), _text(after, key)), _files(before, after) if key == "files" else ()
        )
        for key, label in PART_LABELS.items()
        if old(include={key}) != new(include={key})
    ]


def compare_text(before: str, after: str) -> list[Piece]:
    """Diff two texts. Without the added pieces the result spells `before`, and without the removed ones, `after`."""
    pieces: list[Piece] = []
    for old_lines, new_lines in _stretches(_lines(before), _lines(after)):
        for old, new in _stretches(_words(old_lines), _words(new_lines)):
            pieces += [Piece("same", old)] if old == new else [Piece("removed", old), Piece("added", new)]
    runs = groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.kind)
    return [Piece(kind, "".join(piece.text for piece in run)) for kind, run in runs]


def compare_lines(before: str, after: str) -> list[Piece]:
    """Diff two files line by line. Lines that are far from any change are left out, and counted."""
    if before and ("\r" in before) != ("\r" in after):  # Or the lines would look the same.
        before, after = before.replace("\r", "␍"), after.replace("\r", "␍")
    pieces: list[Piece] = []
    for is_same, run in groupby(_stretches(_lines(before), _lines(after)), key=lambda pair: pair[0] == pair[1]):
        old, new = map("".join, zip(*run, strict=True))
        pieces += [Piece("same", old)] if is_same else [Piece("removed", old), Piece("added", new)]
    pieces = [piece for piece in pieces if piece.text]
    return [part for at, piece in enumerate(pieces) for part in _shortened(piece, at > 0, at < len(pieces) - 1)]


def _shortened(piece: Piece, follows_a_change: bool, precedes_one: bool) -> list[Piece]:
    lines = _lines(piece.text)
    start, end = _LINES_AROUND * follows_a_change, len(lines) - _LINES_AROUND * precedes_one
    if piece.kind != "same" or end - start < 2:
        return [piece]
    counted = Piece("left_out", f"{end - start:,} lines are the same")
    return [Piece("same", "".join(lines[:start])), counted, Piece("same", "".join(lines[end:]))]


def _lines(text: str) -> list[str]:
    return text.splitlines(keepends=True)


def _files(before: Document, after: Document) -> list[FileChange]:
    old, new = ({file.path: file for file in document.files} for document in (before, after))
    return [FileChange(path, old.get(path), new.get(path)) for path in new | old if old.get(path) != new.get(path)]


def _words(text: str) -> list[str]:
    # A word keeps the spaces after it, or a rewritten sentence would match at each space.
    return re.findall(r"\w+ *|\W", text)


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Both texts, cut into pairs that are either equal or a replacement."""
    start, end, most = 0, 0, min(len(old), len(new))
    while start < most and old[start] == new[start]:
        start += 1
    while end < most - start and old[-1 - end] == new[-1 - end]:
        end += 1
    head, tail = "".join(old[:start]), "".join(old[len(old) - end :])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    yield head, head
    if len(old) * len(new) > _MOST_PAIRS:
        yield "".join(old), "".join(new)
    else:
        for _, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
            yield "".join(old[old_from:old_to]), "".join(new[new_from:new_to])
    yield tail, tail


def _text(document: Document, key: str) -> str:
    value = getattr(document, key)
    if key == "scope":
        return SCOPE_LABELS[value]
    if key == "metadata":
        value = [f"{name}: {item}" for name, item in sorted(value.items())]
    if key == "files":
        value = [f"{file.path} ({file.size:,} bytes, {file.sha256[:8]})" for file in value]
    return value if isinstance(value, str) else "".join(f"• {_item(item)}\n" for item in value)


def _item(item: Any) -> str:
    if isinstance(item, Step):
        lines = [item.title + " (optional)" * item.optional, item.details]
        return "\n   ".join(filter(None, [*lines, "Tool: " + " or ".join(item.tools) if item.tools else ""]))
    if isinstance(item, Parameter):
        return f"{item.name} ({item.type}) {item.description}".rstrip(" ")
    return str(item)
