"""Removing a text's copies from drafts, their history, and attached files. Callers hold the team's lock."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.core.documents.document import Document
from procedures_app.core.documents.scrubbing import Scrubber
from procedures_app.library import change
from procedures_app.models import Attachment, Procedure, ProcedureVersion


def scrub_history(rows: QuerySet[Any], scrubber: Scrubber, files: set[str]) -> None:
    for pk, text in list(rows.values_list("pk", "draft_text")):
        if scrubber.finds(text) or any(digest in text for digest in files):
            clean = scrubber.document(Document.from_stored(text), files).stored_text()
            rows.filter(pk=pk).update(draft_text=clean, draft_sha256=hashlib.sha256(clean.encode()).hexdigest())


def scrub_drafts(actor: Actor, secrets: Scrubber, files: set[str]) -> list[str]:
    """Scrub secrets from all of the team's drafts and their history.

    Return the versions that still hold a secret, which only a purge may change.
    """
    for other in visibility.curated_procedures(actor):
        if change.set_draft(other, secrets.document(other.draft, files)):
            # A draft that no person has edited stays marked as unedited.
            other.curated_revision = other.curated_revision and other.revision
            change.save(actor, other, "scrub")
    scrub_history(Procedure.history.filter(team_id=actor.team_id), secrets, files)
    versions = ProcedureVersion.objects.filter(procedure__team_id=actor.team_id).order_by("pk")
    return [
        f"{name} version {number}"
        for name, number, text in versions.values_list("procedure__name", "number", "text").iterator()
        if secrets.finds(text) or any(digest in text for digest in files)
    ]


def drop_unheld_files(team_id: int, digests: Iterable[str]) -> None:
    for digest in digests:
        in_a_draft = Procedure.objects.filter(team_id=team_id, draft_text__contains=digest)
        in_a_version = ProcedureVersion.objects.filter(procedure__team_id=team_id, text__contains=digest)
        if not in_a_draft.exists() and not in_a_version.exists():
            Attachment.objects.filter(team_id=team_id, sha256=digest).delete()
