"""Converts a document to the editor's form rows, and back.

All rows of a list use the same field names, so the order on the page is the order in the document, and nothing needs
numbering. A hidden field in each row holds its origin, by which two people's edits are combined.

A browser changes line ends. Where that would change a value, a hidden field holds the exact value, which is kept if the
visible field is sent back unchanged.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from django.http import QueryDict

from orgchart.errors import Invalid
from procedures_app.core.documents.combining import Edit
from procedures_app.core.documents.diffing import PART_LABELS
from procedures_app.core.documents.document import ValueType
from procedures_app.core.documents.scopes import SCOPE_LABELS
from procedures_app.core.validation import load_json


@dataclass(frozen=True)
class _Cell:
    label: str
    blank: Any = ""  # Its type is the value's: text, a list of lines, or a flag.
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)

    def shown(self, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else ""
        return re.sub(r"\r\n?", "\n", "\n".join(map(str, value)) if isinstance(value, list) else str(value))

    def read(self, typed: str, exact: str = "") -> Any:
        text = self.shown(typed)
        was = load_json(exact) if exact else None
        if was is not None and self.shown(was) == text:
            return was
        if isinstance(self.blank, bool):
            return bool(text)
        if isinstance(self.blank, list):
            return [line.strip() for line in text.split("\n") if line.strip()]
        uses_crlf = isinstance(was, str) and was.count("\r\n") == was.count("\n") > 0
        return text.replace("\n", "\r\n") if uses_crlf else text

    def laid_out(self, name: str, value: Any, errors: list[str]) -> dict[str, Any]:
        text = self.shown(value)
        exact = "" if self.read(text) == value else json.dumps(value)
        return {**vars(self), "name": name, "text": text, "exact": exact, "errors": errors}


_SINGLE = {
    "name": _Cell("Name", hint="Lower-case words with hyphens, such as refund-an-order. Fixed once published."),
    "description": _Cell(PART_LABELS["description"]),
    "trigger": _Cell(PART_LABELS["trigger"], hint="Agents choose by this line. Left empty, it is the same as above."),
    "scope": _Cell(PART_LABELS["scope"], "team", choices=SCOPE_LABELS),
    "overview": _Cell("Overview", hint="Anything that agents should read before the steps. Markdown works."),
    "tools_used": _Cell("Tools", [], hint="One on each line."),
}
_PARAMETER = {
    "name": _Cell("Name"),
    "type": _Cell("Type", "string", choices={name: name for name in get_args(ValueType)}),
    "description": _Cell("Description"),
}
# A list's key, what one row is called, and its cells. A row with one nameless cell is plain text.
_LISTS = {
    "rules": ("rule", {"": _Cell("Rule")}),
    "steps": (
        "step",
        {
            "title": _Cell("Title"),
            "details": _Cell("Details"),
            "tools": _Cell("Tools, one per line", []),
            "optional": _Cell("Needed", False, choices={"": "Always", "yes": "Optional"}),
        },
    ),
    "pitfalls": ("pitfall", {"": _Cell("Pitfall")}),
    "further_fixes": ("further fix", {"": _Cell("Further fix")}),
    "verification": ("check", {"": _Cell("Check")}),
    "inputs": ("input", _PARAMETER),
    "outputs": ("output", _PARAMETER),
    "examples": ("example", {"": _Cell("Example request")}),
}
_LISTS_OF_A_GUIDE = ("rules", "pitfalls", "further_fixes")  # It shows another list only if that has rows.
_TRIGGER_OF_A_GUIDE = "Agents load a guide before any task, so this can stay empty."


def _name(key: str, part: str) -> str:
    return f"{key}.{part}" if part else key


def read_form(sent: QueryDict) -> Edit:
    """Return the submitted values of the document keys that the form shows. Empty rows are dropped."""
    values = {key: cell.read(sent.get(key, ""), sent.get(f"{key}:exact", "")) for key, cell in _SINGLE.items()}
    values["name"] = str(values["name"]).strip()
    edit = Edit(values)
    for key, (_, cells) in _LISTS.items():
        try:
            columns = [_read_column(sent, _name(key, part), cell) for part, cell in cells.items()]
            rows = [dict(zip(cells, row, strict=True)) for row in zip(*columns, strict=True)]
            origins = [int(text) if text else None for text in sent.getlist(f"{key}:origin")]
        except ValueError:
            raise Invalid.at(key, "Some of the form did not arrive. Go back and send it again.") from None
        typed_in = [part for part, cell in cells.items() if not cell.choices]
        kept = [at for at, row in enumerate(rows) if any(cells[p].shown(row[p]).strip() for p in typed_in)]
        values[key] = [rows[at].get("", rows[at]) for at in kept]
        if len(origins) == len(rows):
            edit.origins[key] = [origins[at] for at in kept]
    return edit


def _read_column(sent: QueryDict, name: str, cell: _Cell) -> list[Any]:
    typed = sent.getlist(name)
    return [cell.read(*pair) for pair in zip(typed, sent.getlist(f"{name}:exact") or [""] * len(typed), strict=True)]


def lay_out(edit: Edit, problems: Mapping[str, list[str]], *, is_guide: bool = False) -> dict[str, Any]:
    """Arrange values and problems for the template. `unplaced` gets the problems that belong to no cell."""
    values = edit.values
    left = {path.removeprefix("draft."): messages for path, messages in problems.items()}

    def take(path: str) -> list[str]:
        return [message for at in list(left) if f"{at}.".startswith(f"{path}.") for message in left.pop(at)]

    def row(key: str, cells: dict[str, _Cell], index: int, item: Any) -> dict[str, Any]:
        parts, origins = item if isinstance(item, dict) else {"": item}, edit.origins.get(key, [])
        laid_out = [
            cell.laid_out(_name(key, part), parts.get(part, cell.blank), take(_name(f"{key}.{index}", part)))
            for part, cell in cells.items()
        ]
        origin = origins[index] if 0 <= index < len(origins) else None
        return {"cells": laid_out, "origin": "" if origin is None else str(origin)}

    single = {key: cell.laid_out(key, values.get(key, cell.blank), take(key)) for key, cell in _SINGLE.items()}
    if is_guide:
        single["name"]["hint"] = single["name"]["hint"].replace("refund-an-order", "shop-guide")
        single["trigger"]["hint"], single["overview"]["hint"] = _TRIGGER_OF_A_GUIDE, "It comes first. Markdown works."
    lists, main_list = [], "rules" if is_guide else "steps"
    for key, (noun, cells) in _LISTS.items():
        is_usual = key in _LISTS_OF_A_GUIDE if is_guide else key != "further_fixes"
        if not is_usual and not values.get(key):
            continue
        items = values.get(key) or ([{}] if key == main_list else [])
        rows = [row(key, cells, index, item) for index, item in enumerate(items)]
        errors = take(key)
        empty = row(key, cells, -1, {})
        lists.append(
            {"key": key, "label": PART_LABELS[key], "noun": noun, "rows": rows, "empty": empty, "errors": errors}
        )
    lists.sort(key=lambda each: each["key"] != main_list)
    return {"single": single, "lists": lists, "unplaced": [message for each in left.values() for message in each]}
