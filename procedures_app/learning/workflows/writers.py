"""Who wrote each part of a draft, for those that came from a proposal."""

from typing import Any

from procedures_app.core.documents.document import Document
from procedures_app.core.writer_briefs.parts import CLAIMS, Part, parts_of
from procedures_app.models import Procedure


def with_writers(procedure: Procedure, evidence: dict[str, Any]) -> dict[str, Any]:
    """Add `writer`, `cited` and `reading` to each step, pitfall, check and rule. The rest go in `writing`."""
    written, writers = written_parts(procedure, procedure.draft), {}
    evidence = {"rules": [{"text": text, "links": []} for text in procedure.draft.rules]} | evidence
    for part in parts_of(procedure.draft):
        origin = written.get(part, {})
        if part.key in CLAIMS:
            item = evidence[part.key][int(part.path.partition(".")[2])]
            item |= {"writer": origin.get("writer"), "cited": origin.get("citations", [])}
            item["reading"] = origin.get("reading", "none") if origin else None
        elif origin:
            writers[part.key] = origin["writer"]
    return evidence | {"writing": {"writers": writers}}


def written_parts(procedure: Procedure, document: Document) -> dict[Part, dict[str, Any]]:
    """Return what is stored of each part that a writer wrote. A part is theirs for as long as its text is unchanged."""
    stored = {part["wording"]: part for part in applied_parts(procedure)}
    return {part: stored[part.wording] for part in parts_of(document) if part.wording in stored}


def applied_parts(procedure: Procedure) -> list[dict[str, Any]]:
    return procedure.proposals.filter(is_applied=True).values_list("parts", flat=True).first() or []
