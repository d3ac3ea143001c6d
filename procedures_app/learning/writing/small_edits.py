"""Stores a writer's edits of a person's text, each as a suggestion of its own."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.text import Truncator

from procedures_app.core.documents.document import Document
from procedures_app.core.writer_briefs.edits import Edit
from procedures_app.core.writer_briefs.parts import CLAIMS, digests_of, item_part, parts_of
from procedures_app.events.announcing import announce_suggestion
from procedures_app.models import Procedure, Suggestion, WriterProposal

_LONGEST_MESSAGE = 400


def parts_of_edit(edit: Edit, seen: Document, written: Document, parts: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return what is stored of an edit's text. `parts` has the proposal's new parts, by their wording."""
    part = edit.part_in(written)
    if part is None or part.wording not in parts:
        return []  # It removes or moves something.
    if edit.key in CLAIMS:
        was = item_part(edit.key, edit.before).text if edit.before else ""
    else:
        was = next((each.text for each in parts_of(seen) if each.key == edit.key), "")
    return [parts[part.wording] | {"was": was}]


def suggest_edits(
    procedure: Procedure,
    edits: Sequence[tuple[Edit, list[dict[str, Any]]]],
    run_pks: Sequence[int],
    writer: str,
    label: str,
) -> None:
    """Replace the edits that wait with these, each of which comes with its parts. The caller holds the team's lock."""
    procedure.proposals.filter(suggestion__isnull=False).delete()
    for rank, (edit, parts) in enumerate(edits):
        whole = {} if edit.key in CLAIMS else {edit.key: edit.after}
        change = {"draft": whole, "replaces": digests_of(procedure.draft, whole)} if whole else {"edit": edit._asdict()}
        proposal = WriterProposal.objects.create(procedure=procedure, is_applied=False, draft=whole, parts=parts)
        proposal.runs.add(*run_pks)
        suggestion = Suggestion.objects.create(
            procedure=procedure,
            proposal=proposal,
            kind="proposal",
            key=edit.identity,
            rank=rank,
            message=Truncator(edit.summary).chars(_LONGEST_MESSAGE),
            evidence={"writer": writer},
            change=change | {"by": label},
        )
        announce_suggestion(suggestion)
