"""The one exception to immutability: removing a version's text, and its copies, because it holds a secret."""

import uuid
from dataclasses import dataclass

from django.db import transaction

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict, Forbidden, Invalid
from orgchart.text import check_text
from procedures_app import visibility
from procedures_app.core.documents.document import Document
from procedures_app.core.documents.scanning import texts_of
from procedures_app.core.documents.scrubbing import Scrubber, lines_of
from procedures_app.core.privacy.scan import find_secrets
from procedures_app.disk import overwrite_old_pages
from procedures_app.erasing.scrub import scrub_runs
from procedures_app.library import change, copies
from procedures_app.library.new_version import NOTE_LENGTH
from procedures_app.library.safety import file_texts
from procedures_app.library.unlearn import evidence_holding, unlearn
from procedures_app.models import Attachment, LibraryState, Procedure, ProcedureVersion, VersionVector
from procedures_app.trials.ending import end_running_trial

_SHORTEST_SECRET = 4
_DISTINCTIVE_LINE = 30  # A shorter one may be in an unrelated run by chance.


@dataclass(frozen=True)
class Purged:
    summary: str
    also_in: list[str]  # Other versions that hold the same secret, and need purging too.


def purge(actor: Actor, procedure_id: int, number: int, reason: str, *, secret: str = "") -> Purged:
    """Remove a version's text and its copies. The version keeps its number and hash.

    Pass `secret` to name a secret that the scan does not find.
    """
    procedure = visibility.curated_procedure(actor, procedure_id)
    version, document = purgeable(actor, procedure, number)
    files = file_texts(actor.team_id, document)
    secrets = _secrets_in(
        [*(text for _, text in texts_of(document)), *files.values()], check_text("secret", secret).strip()
    )
    only_secrets = Scrubber(secrets)
    _check_reason(reason, only_secrets)

    others = [each for other in procedure.versions.exclude(pk=version.pk) if (each := other.document)]
    own_lines = lines_of(document).difference(*map(lines_of, others))
    own_files = {file.sha256 for file in document.files} - {file.sha256 for each in others for file in each.files}
    leaking = {file.sha256 for file in document.files if only_secrets.finds(files.get(file.path, ""))}
    everything = Scrubber(secrets | own_lines)
    distinctive = Scrubber(secrets | {line for line in own_lines if len(line) >= _DISTINCTIVE_LINE})
    # Runs first: if this stops half-way, the text is still there to purge again.
    runs = scrub_runs(actor.team_id, procedure.name, everywhere=distinctive, where_loaded=everything)
    evidence = evidence_holding(actor.team_id, distinctive)

    with change.changing(actor, procedure_id, put_away_too=True) as procedure:
        purgeable(actor, procedure, number)
        end_running_trial(actor, procedure, "purge")
        ProcedureVersion.objects.filter(pk=version.pk).update(text="")
        if procedure.draft_sha256 == version.sha256 or not secrets:
            change.set_draft(procedure, everything.document(procedure.draft, own_files | leaking))
        else:  # Someone has edited the draft since, and the secrets are known, so remove only those.
            change.set_draft(procedure, only_secrets.document(procedure.draft, leaking))
        procedure.curated_revision = procedure.revision
        change.save(actor, procedure, "purge", version=number, sha256=version.sha256, reason=reason, runs=runs)
        copies.scrub_history(procedure.history.exclude(revision=procedure.revision), everything, own_files | leaking)
        also_in = copies.scrub_drafts(actor, only_secrets, leaking) if secrets else []
        copies.drop_unheld_files(actor.team_id, own_files | leaking)
        unlearn(actor.team_id, distinctive, evidence)
        _drop_derived(procedure, version)
    summary = f"Purged version {number} of {procedure.name}, and its copies in drafts, history and {runs:,} runs."
    return _finished(summary, also_in)


def scrub(actor: Actor, secret: str, reason: str) -> Purged:
    """Remove a secret from the team's drafts, history and runs.

    Use it when no version holds the secret, as when the scan blocked publishing but the draft's history still has it.
    """
    if not actor.is_superuser:
        raise Forbidden("Only a superuser may scrub a secret.")
    if len(secret := check_text("secret", secret).strip()) < _SHORTEST_SECRET:
        raise Invalid.at("secret", f"Give {_SHORTEST_SECRET} or more characters.")
    scrubber = Scrubber([secret])
    _check_reason(reason, scrubber)
    files = Attachment.objects.filter(team_id=actor.team_id).values_list("sha256", "content").iterator(10)
    leaking = {digest for digest, content in files if secret.encode() in bytes(content)}
    runs = scrub_runs(actor.team_id, "", everywhere=scrubber, where_loaded=scrubber)
    evidence = evidence_holding(actor.team_id, scrubber)
    with transaction.atomic():
        change.lock_team(actor.team_id)
        also_in = copies.scrub_drafts(actor, scrubber, leaking)
        copies.drop_unheld_files(actor.team_id, leaking)
        unlearn(actor.team_id, scrubber, evidence)
        audit.record(actor, "secret.scrub", "drafts and runs", reason=reason, runs=runs)
    return _finished(f"Removed its copies from drafts, history and {runs:,} runs.", also_in)


def purgeable(actor: Actor, procedure: Procedure, number: int) -> tuple[ProcedureVersion, Document]:
    """Return the version and its document, or raise an error that says why it cannot be purged."""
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


def _check_reason(reason: str, secrets: Scrubber) -> None:
    if not check_text("reason", reason, at_most=NOTE_LENGTH).strip():
        raise Invalid.at("reason", "Say why, for the audit log.")
    if secrets.finds(reason) or find_secrets(reason):
        raise Invalid.at("reason", "Leave the secret out: the audit log can never be changed.")


def _drop_derived(procedure: Procedure, version: ProcedureVersion) -> None:
    VersionVector.objects.filter(version=version).delete()
    procedure.proposals.all().delete()
    procedure.suggestions.filter(dismissed=False).delete()
    # A new epoch makes each process drop its search index.
    LibraryState.objects.filter(team_id=procedure.team_id).update(epoch=uuid.uuid4())


def _finished(summary: str, also_in: list[str]) -> Purged:
    overwrite_old_pages()
    return Purged(summary + (f" The secret is also in {', '.join(also_in)}: purge those too." * bool(also_in)), also_in)
