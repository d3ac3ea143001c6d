"""Keeps suggestions from building on a version that was rolled back or lost as a canary."""

from datetime import datetime

from procedures_app.core.documents.document import Document
from procedures_app.models import Procedure, ProcedureVersion, Trial


def draft_to_build_on(procedure: Procedure) -> Document:
    """Return the draft or, while the draft is still the text of a rejected version, the text that is live."""
    live = procedure.canonical.document if procedure.canonical and procedure.has_unpublished_changes else None
    if live and any(each.sha256 == procedure.draft_sha256 for each in rejected_versions(procedure)):
        return live
    return procedure.draft


def rejected_versions(procedure: Procedure) -> list[ProcedureVersion]:
    return list(procedure.versions.filter(supersession__isnull=False).exclude(text=""))


def rejected_version_in_draft(procedure: Procedure) -> ProcedureVersion | None:
    """Return a rejected version that the draft was edited from, if nobody has changed the draft since its rejection."""
    rejected = {each.sha256: each for each in rejected_versions(procedure)}
    if not rejected or not procedure.has_unpublished_changes or procedure.draft_sha256 in rejected:
        return None
    versions = procedure.history.filter(draft_sha256__in=procedure.versions.values("sha256"))
    origin = rejected.get(versions.values_list("draft_sha256", flat=True).first())
    changed_at = procedure.history.filter(revision=procedure.revision).earliest().history_date
    return origin if origin and any(changed_at < at for at in _rejections(procedure, origin)) else None


def _rejections(procedure: Procedure, version: ProcedureVersion) -> list[datetime]:
    rollbacks = procedure.history.filter(history_change_reason__startswith="rollback")
    lost = procedure.trials.filter(candidate=version, state=Trial.State.STOPPED)
    return [*rollbacks.values_list("history_date", flat=True), *filter(None, lost.values_list("ended_at", flat=True))]
