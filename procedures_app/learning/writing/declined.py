"""What people have declined of writers' text, so that it is not proposed again."""

from collections.abc import Iterable

from procedures_app.core.documents.document import Document
from procedures_app.core.writer_briefs.edits import Edit, likeness
from procedures_app.core.writer_briefs.parts import CLAIMS, item_part, parts_of
from procedures_app.core.writer_briefs.second_reading import DROPPED
from procedures_app.models import Procedure

_MOST_SHOWN = 30
_SAME_CLAIM = 0.8


def declined_edits(procedure: Procedure) -> list[str]:
    """Return the latest edits that were declined, and the written text that a person took out, for a brief."""
    return [wording.replace("\n", ": ", 1) for wording in _declined_wordings(procedure, procedure.draft)[:_MOST_SHOWN]]


def without_declined(procedure: Procedure, draft: Document, edits: Iterable[Edit]) -> list[Edit]:
    """Leave out the edits that were declined, and additions that say nearly the same as one that was.

    A declined edit's text goes with its runs. Its hash stays, in its dismissed suggestion.
    """
    hashes = set(procedure.suggestions.filter(dismissed=True).values_list("key", flat=True))
    wordings = _declined_wordings(procedure, draft)
    present = {part.wording for part in parts_of(draft)}

    def was_declined(edit: Edit) -> bool:
        if edit.identity in hashes or edit.key not in CLAIMS or edit.after is None:
            return edit.identity in hashes
        wording = item_part(edit.key, edit.after).wording
        # Two different edits of one long item are much alike, so only an addition is compared loosely.
        is_addition = edit.before is None and wording not in present
        return wording in wordings or (is_addition and any(likeness(wording, each) >= _SAME_CLAIM for each in wordings))

    return [edit for edit in edits if not was_declined(edit)]


def _declined_wordings(procedure: Procedure, draft: Document) -> list[str]:
    present = {part.wording for part in parts_of(draft)}
    return [
        part["wording"]
        for proposal in procedure.proposals.order_by("-pk")
        if proposal.is_declined or (proposal.is_applied and procedure.curated_revision)
        for part in proposal.parts
        if part["wording"] not in present and part.get("reading") != DROPPED
    ]
