"""Combines an edit with the changes that others have saved since it began."""

from collections.abc import Mapping
from typing import Any

from orgchart.actor import Actor
from orgchart.errors import Conflict
from procedures_app import visibility
from procedures_app.core.documents.combining import Combined, Edit, Origins, combine
from procedures_app.core.documents.diffing import PART_LABELS
from procedures_app.core.documents.document import Document
from procedures_app.library import change
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Procedure


class EditConflict(Conflict):
    """Two people changed the same part of a draft, so nothing was saved.

    `combined` is what the person would save on top of `revision` by keeping their own changes.
    """

    def __init__(self, procedure: Procedure, start: Document, combined: Combined) -> None:
        super().__init__(f"{procedure.last_writer()} saved this draft while you were editing.", code="stale_revision")
        self.start, self.theirs, self.combined, self.revision = start, procedure.draft, combined, procedure.revision


def edit_beside_others(
    actor: Actor, procedure_id: int, revision: int, changes: Mapping[str, Any], origins: Origins | None = None
) -> Procedure:
    """As `edit`, but what others changed since `revision` stays. Raises `EditConflict` where both changed one thing.

    `origins` says which row of that revision each row in `changes` is.
    """
    mine = Edit(dict(changes), origins or {})
    with change.changing(actor, procedure_id) as procedure:
        try:
            return _save(actor, procedure, revision, mine)
        except Conflict as conflict:
            if conflict.code != "stale_revision":
                raise
        record = procedure.history.filter(revision=revision).exclude(draft_text="").first()
        if record and visibility.is_withheld(actor, record):
            record = None
        start = Document.from_stored(record.draft_text) if record else procedure.draft
        before, now = start.model_dump(), procedure.draft.model_dump()
        # Erasing and scrubbing also change the history. The text that they took out would pass for newly typed, and
        # the rows that are left may have moved.
        if record is None or _was_scrubbed(procedure, revision):
            combined = combine(before, Edit(mine.values), Edit(now))
            differences = [PART_LABELS[key] for key, value in combined.values.items() if value != now[key]]
            combined.clashes = combined.clashes or differences
        else:
            combined = combine(before, mine, _edits_since(procedure, revision, before))
        if combined.clashes:
            raise EditConflict(procedure, start, combined)
        return _save(actor, procedure, procedure.revision, combined)


def _save(actor: Actor, procedure: Procedure, revision: int, mine: Edit) -> Procedure:
    saved = edit(actor, procedure.pk, revision, mine.values)
    # Origins refer to the revision just before, so they are of no use if the worker has written one in between.
    if saved.revision == revision + 1 != procedure.revision:
        saved.history.filter(revision=saved.revision).update(row_origins=mine.origins)
    return saved


def _edits_since(procedure: Procedure, revision: int, start: dict[str, Any]) -> Edit:
    """Follow each row of that revision through the later ones."""
    edits = Edit(start, Edit(start).origins_in(start))
    later = procedure.history.filter(revision__gt=revision).exclude(draft_text="").order_by("history_id")
    for number, text, origins in later.values_list("revision", "draft_text", "row_origins").iterator(chunk_size=20):
        if number > revision:
            known = origins if origins and number == revision + 1 else {}
            edits, revision = edits.then(Edit(Document.from_stored(text).model_dump(), known)), number
    return edits.then(Edit(procedure.draft.model_dump()))


def _was_scrubbed(procedure: Procedure, revision: int) -> bool:
    later = procedure.history.filter(revision__gte=revision)
    return bool(later.filter(history_change_reason__regex="^(scrub|purge)").exists())
