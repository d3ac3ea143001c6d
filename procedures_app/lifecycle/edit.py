from collections.abc import Mapping
from typing import Any

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.core.documents.document import check_file_count, parse_document
from procedures_app.library import change
from procedures_app.models import Procedure


def edit(
    actor: Actor, procedure_id: int, revision: int, changes: Mapping[str, Any], *, quotes_runs: bool = False
) -> Procedure:
    """Edit the draft, which agents do not see. Each key in `changes` is replaced whole, and the other keys stay.

    Set `quotes_runs` if the changes hold text that came out of runs.
    """
    with change.changing(actor, procedure_id) as procedure:
        visibility.require_readable(actor, procedure)
        seen, was = change.draft_as_seen(procedure, revision), procedure.audit_target
        document = parse_document({**seen.model_dump(), **changes}, at="draft")
        if len(document.files) > len(seen.files):
            check_file_count(len(document.files), "draft.files")
        procedure.quotes_runs |= quotes_runs and document != procedure.draft
        if change.set_draft(procedure, document):
            procedure.curated_revision = procedure.revision
            is_renamed = was != procedure.audit_target
            names = {"name": procedure.name, "was": {"name": was}} if is_renamed else {}
            change.save(actor, procedure, "edit", revision=procedure.revision, **names)
        return procedure
