"""What the scan found, with each place named as the editor names it."""

from typing import Any

from procedures_app.core.documents.diffing import PART_LABELS
from procedures_app.core.documents.document import Document
from procedures_app.library.safety import findings_in

_ROWS = {
    "rules": "Rule",
    "steps": "Step",
    "inputs": "Input",
    "outputs": "Output",
    "pitfalls": "Pitfall",
    "further_fixes": "Further fix",
    "verification": "Check",
    "tools_used": "Tool",
    "examples": "Example request",
}


def findings_of(team_id: int, document: Document) -> list[dict[str, Any]]:
    return [{**dict(each), "place": _place(each.path)} for each in findings_in(team_id, document)]


def _place(path: str) -> str:
    part, _, rest = path.partition(".")
    if part == "files":
        return f"The attached file {rest}"
    if part in _ROWS:
        index, *cell = rest.split(".")
        return ", ".join([f"{_ROWS[part]} {int(index) + 1}", *cell[:1]])
    return ", ".join(filter(None, [PART_LABELS[part], rest.partition(".")[0]]))
