"""The one exception to immutability: removing a version's text, and its copies, because it holds a secret."""

import hashlib
import uuid
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from orgchart.actor import Actor
from orgchart.errors import Conflict, Forbidden, Invalid
from orgchart.text import check_text
from procedures_app import visibility
from procedures_app.core.document import Document
from procedures_app.core.scanning import texts_of
from procedures_app.core.scrubbing import Scrubber, lines_of
from procedures_app.core.secrets import find_secrets
from procedures_app.lifecycle import change
from procedures_app.lifecycle.publish import NOTE_LENGTH
from procedures_app.lifecycle.safety import file_texts
from procedures_app.models import Attachment, Embedding, Lesson, Library, Procedure, ProcedureVersion, Rewording
from procedures_app.runs.scrub import scrub_runs

_SHORTEST_SECRET = 4
_DISTINCTIVE_LINE = 30  # A shorter one may be in an unrelated run by chance.


@dataclass(frozen=True)
class Purged:
    summary: str
    also_in: list[str]  # Other versions that hold the same secret, and need purging too.


def purge(actor: Actor, procedure_id: int, number: int, reason: str, *, secret: str = "") -> Purged:
    """`secret` is for one that the scan does not find. The version keeps its number and hash."""
    procedure = visibility.curated_procedure(actor, procedure_id)
    version, document = purgeable(actor, procedure, number)
    files = file_texts(actor.team_id, document)
    secrets = _secrets_in(
        [*(text for _, text in texts_of(document)), *files.values()], check_text("secret", secret).strip()
    )
    only_secrets = Scrubber(secrets)
    if not check_text("reason", reason, at_most=NOTE_LENGTH).strip():
        raise Invalid.at("reason", "Say why, for the audit log.")
    if only_secrets.finds(reason) or find_secrets(reason):
        raise Invalid.at("reason", "Leave the secret out: the audit log can never be changed.")

    others = [each for other in procedure.versions.exclude(pk=version.pk) if (each := other.document)]
    own_lines = lines_of(document).difference(*map(lines_of, others))
    own_files = {file.sha256 for file in document.files} - {file.sha256 for each in others for file in each.files}
    leaking = {file.sha256 for file in document.files if only_secrets.finds(files.get(file.path, ""))}
    everything = Scrubber(secrets | own_lines)
    distinctive = Scrubber(secrets | {line for line in own_lines if len(line) >= _DISTINCTIVE_LINE})
    # Runs first: if this stops half-way, the text is still there to purge again.
    runs = scrub_runs(actor.team_id, procedure.name, everywhere=distinctive, where_loaded=everything)

    with change.changing(actor, procedure_id, put_away_too=True) as procedure:
        purgeable(actor, procedure, number)
        ProcedureVersion.objects.filter(pk=version.pk).update(text="")
        if procedure.draft_sha256 == version.sha256 or not secrets:
            change.set_draft(procedure, everything.document(procedure.draft, own_files | leaking))
        else:  # Someone has worked on it since, and we know what to take out.
            change.set_draft(procedure, only_secrets.document(procedure.draft, leaking))
        procedure.curated_revision = procedure.revision
        change.save(actor, procedure, "purge", version=number, sha256=version.sha256, reason=reason, runs=runs)
        _scrub_history(procedure.history.exclude(revision=procedure.revision), everything, own_files | leaking)
        also_in = _scrub_team(actor, only_secrets, leaking) if secrets else []
        _drop_derived(procedure, version, everything, own_files | leaking)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Old pages are in the write-ahead log too.
    summary = f"Purged version {number} of {procedure.name}, and its copies in drafts, history and {runs:,} runs."
    return Purged(summary + (f" The secret is also in {', '.join(also_in)}: purge those too." * bool(also_in)), also_in)


def purgeable(actor: Actor, procedure: Procedure, number: int) -> tuple[ProcedureVersion, Document]:
    """The version and its text, or the reason that it cannot be purged."""
    if not actor.is_superuser:
        raise Forbidden("Only a superuser may purge a version.")
    version = visibility.version_of(procedure, number)
    if procedure.canonical_id == version.pk:
        raise Conflict("Agents get this version now. Unpublish it, roll back or publish a clean one first.")
    if (document := version.document) is None:
        raise Conflict(f"Version {version.number} has already been purged.", code="purged")
    return version, document


def _secrets_in(texts: list[str], named: str) -> set[str]:
    if named and (len(named) < _SHORTEST_SECRET or not any(named in text for text in texts)):
        raise Invalid.at("secret", f"Give {_SHORTEST_SECRET} or more characters, exactly as they are in this version.")
    return {text[found.start : found.end] for text in texts for found in find_secrets(text)} | {named} - {""}


def _scrub_history(rows: QuerySet[Any], scrubber: Scrubber, files: set[str]) -> None:
    for pk, text in list(rows.values_list("pk", "draft_text")):
        if scrubber.finds(text) or any(digest in text for digest in files):
            clean = scrubber.document(Document.from_stored(text), files).stored_text()
            rows.filter(pk=pk).update(draft_text=clean, draft_sha256=hashlib.sha256(clean.encode()).hexdigest())


def _scrub_team(actor: Actor, secrets: Scrubber, files: set[str]) -> list[str]:
    """The secret may have been pasted elsewhere. Gives the versions that hold it, which only a purge may change."""
    for other in visibility.curated_procedures(actor):
        if change.set_draft(other, secrets.document(other.draft, files)):
            other.curated_revision = other.revision
            change.save(actor, other, "scrub")
    _scrub_history(Procedure.history.filter(team_id=actor.team_id), secrets, files)
    versions = ProcedureVersion.objects.filter(procedure__team_id=actor.team_id).order_by("pk")
    return [
        f"{name} version {number}"
        for name, number, text in versions.values_list("procedure__name", "number", "text").iterator()
        if secrets.finds(text) or any(digest in text for digest in files)
    ]


def _drop_derived(procedure: Procedure, version: ProcedureVersion, scrubber: Scrubber, files: set[str]) -> None:
    team_id = procedure.team_id
    Embedding.objects.filter(version=version).delete()
    Rewording.objects.filter(procedure=procedure).delete()
    procedure.suggestions.filter(dismissed=False).delete()
    for lesson in Lesson.objects.filter(procedure=procedure):
        lesson.claims = {text: claim for text, claim in lesson.claims.items() if not scrubber.finds(text)}
        lesson.examples = [text for text in lesson.examples if not scrubber.finds(text)]
        lesson.save(update_fields=["claims", "examples"])
    for digest in files:
        in_a_draft = Procedure.objects.filter(team_id=team_id, draft_text__contains=digest)
        in_a_version = ProcedureVersion.objects.filter(procedure__team_id=team_id, text__contains=digest)
        if not in_a_draft.exists() and not in_a_version.exists():
            Attachment.objects.filter(team_id=team_id, sha256=digest).delete()
    Library.objects.filter(team_id=team_id).update(epoch=uuid.uuid4())  # Every process drops its search index.
