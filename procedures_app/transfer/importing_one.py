"""Imports one file into a team's library, in one short transaction."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from orgchart import audit
from orgchart.actor import Actor
from orgchart.agents import create_agent
from orgchart.errors import Conflict
from orgchart.models import Agent, AuditEvent
from procedures_app import visibility
from procedures_app.core.documents.document import Document
from procedures_app.core.formats.found import Found, content_of
from procedures_app.core.formats.reading import GUIDE, WORKFLOW, Reading
from procedures_app.library import change
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Attachment, LastImport, Procedure
from procedures_app.transfer import holding, spellings
from procedures_app.transfer.publishing import publish_or_ask
from procedures_app.transfer.report import FileResult

STALE_PREVIEW = "Someone has changed this procedure since the preview, so it was left alone."


@dataclass(frozen=True)
class Options:
    agent: str | None
    project: str | None
    publish: bool
    overwrite: bool
    dry_run: bool
    prune: bool
    override_reason: str
    previewed: Mapping[str, str] | None = None


def import_one(actor: Actor, found: Found, reading: Reading, result: FileResult, options: Options) -> None:
    files = _unstored_files(actor, found, reading)
    # A dry run does everything and takes it back, so it cannot differ from the import.
    with transaction.atomic():
        change.lock_team(actor.team_id)
        Attachment.objects.bulk_create(files, ignore_conflicts=True)
        _apply(actor, found, reading, result, options)
        transaction.set_rollback(options.dry_run or result.held)


def _unstored_files(actor: Actor, found: Found, reading: Reading) -> list[Attachment]:
    wanted = {file.sha256 for file in reading.document.files} & found.attached.keys()
    stored = Attachment.objects.filter(team_id=actor.team_id, sha256__in=wanted).values_list("sha256", flat=True)
    contents = [content_of(found.attached[digest]) for digest in wanted - set(stored)]
    return [
        Attachment(team_id=actor.team_id, sha256=hashlib.sha256(each).hexdigest(), size=len(each), content=each)
        for each in contents
    ]


def _apply(actor: Actor, found: Found, reading: Reading, result: FileResult, options: Options) -> None:
    in_place, name = _in_its_place(actor, result), found.written_name or result.full_name
    found.reading = reading = spellings.with_own_name(reading, in_place, result.warnings)
    if result.name != reading.document.name:
        result.name = reading.document.name
        name = result.full_name
    procedure = _namesake(reading, in_place)
    if procedure and reading.is_instructions:
        result.name = procedure.name
    result.kind = GUIDE if (procedure.kind if procedure else reading.kind) == GUIDE else WORKFLOW
    _compare(procedure, reading, result, options)
    last = holding.last_import(actor.team_id, name, procedure)
    if last and holding.is_unchanged(last, reading) and (gone := _how_it_went(last, procedure, options.overwrite)):
        result.id = last.procedure_id
        _hold(result, *gone)
        return
    if procedure is None:
        place: dict[str, Any] = {"agent": result.agent, "project": result.project, "kind": result.kind}
        procedure = create(actor, reading.document.model_dump(), **place, source=Procedure.Source.IMPORTED)
        spellings.note_spelling(reading, procedure, is_new=True)
        holding.note_import(name, reading, _finish(actor, procedure, 0, result, options))
        return
    if reading.kind not in (None, procedure.kind):
        raise Conflict(f"{procedure.name} is a {procedure.kind}. Give the {reading.kind} another name.")
    spellings.note_spelling(reading, procedure, is_new=False)
    result.id, revision, document = procedure.pk, procedure.revision, _replacement_for(procedure, reading)
    sha256 = hashlib.sha256(document.stored_text().encode()).hexdigest()
    is_live = _is_published_as_it_is(procedure, reading)
    decision = None if is_live else holding.decision_since(last, reading, procedure, sha256)
    if decision and (options.publish or procedure.state in Procedure.PUT_AWAY or not options.overwrite):
        if options.publish or sha256 != procedure.draft_sha256:
            _hold(result, decision, "To overrule that, change the file, or publish its text in the admin.")
        return
    if is_live and not options.overwrite and (procedure.is_withheld or _has_a_persons_edits(procedure)):
        # Otherwise one curator's work in progress would fail every import of the library.
        result.warnings.append(
            "It is the published version. The draft has edits that are not published, and keeps them."
        )
    else:
        procedure = _replace_draft(actor, procedure, document, options.overwrite)
        procedure = _finish(actor, procedure, revision, result, options)
    if not decision:
        holding.note_import(name, reading, procedure)


def _in_its_place(actor: Actor, result: FileResult) -> QuerySet[Procedure]:
    """Return the procedures of a file's agent and project, making the agent if need be."""
    agent = Agent.objects.filter(team_id=actor.team_id, name=result.agent).first() if result.agent else None
    if result.agent and agent is None:
        agent = create_agent(actor, result.agent)
    if agent and not agent.is_active:
        result.warnings.append(f"The agent {agent.name} is deactivated.")
    in_place = visibility.curated_procedures(actor).filter(agent=agent, project__name=result.project)
    return in_place.exclude(state=Procedure.State.DISMISSED)


def _namesake(reading: Reading, in_place: QuerySet[Procedure]) -> Procedure | None:
    if reading.is_instructions:  # A place needs one guide, whatever it has been named.
        guides = in_place.filter(kind=GUIDE).exclude(state=Procedure.State.ARCHIVED)
        if guide := guides.order_by(F("canonical").asc(nulls_last=True), "pk").first():
            return guide
    return in_place.filter(name=reading.document.name).first()


def _how_it_went(last: LastImport, namesake: Procedure | None, overwrite: bool) -> tuple[str, str] | None:
    """If what a file made is no longer in the file's place, return why, and what can be done."""
    if last.procedure is None or last.procedure.state == Procedure.State.DISMISSED:
        return None if overwrite else ("it was deleted or dismissed", "To bring it back, import with --overwrite.")
    return None if last.procedure == namesake else ("it was moved or renamed", "Export again, to move its file too.")


def _hold(result: FileResult, decision: str, advice: str) -> None:
    result.held, result.replacement = True, None
    result.warnings.append(f"Held: {decision}, and the file has not changed since. {advice}")


def _finish(actor: Actor, procedure: Procedure, revision: int, result: FileResult, options: Options) -> Procedure:
    """Audit and publish a draft that is now the file's. `revision` is what it was before, or 0 for a new one."""
    result.id = procedure.pk
    if procedure.revision != revision:
        result.status = "changed" if revision else "new"
        details = {"procedure": procedure.pk, "sha256": procedure.draft_sha256}
        audit.record(actor, holding.IMPORTED, procedure.audit_target, **details)
    if options.publish and (procedure.canonical is None or procedure.has_unpublished_changes):
        publish_or_ask(actor, procedure, result, options.override_reason)
        if result.published:
            result.status = "changed" if revision else "new"
            return visibility.curated_procedure(actor, procedure.pk)
    return procedure


def _compare(procedure: Procedure | None, reading: Reading, result: FileResult, options: Options) -> None:
    if procedure:
        result.library_state = f"{procedure.pk} {procedure.state} {procedure.canonical_id} {procedure.draft_sha256}"
    if options.previewed is not None:
        if options.previewed.get(result.full_name, "") != result.library_state:
            raise Conflict(STALE_PREVIEW, code="stale")
    elif procedure and options.dry_run:
        before, after = procedure.draft, _replacement_for(procedure, reading)
        if before == after and options.publish and procedure.canonical:
            before = procedure.canonical.document or before
        result.replacement = before, after


def _replacement_for(procedure: Procedure, reading: Reading) -> Document:
    if reading.is_instructions:  # The guide keeps its published lessons. Those that nobody has reviewed stay out.
        live = procedure.canonical.document if procedure.canonical else None
        keys = {"name": procedure.name, "scope": procedure.draft.scope, "overview": reading.document.overview}
        return (live or reading.document).model_copy(update=keys)
    return _with_scope_of(procedure.draft, reading)


def _with_scope_of(document: Document, reading: Reading) -> Document:
    return reading.document if reading.names_scope else reading.document.model_copy(update={"scope": document.scope})


def _is_published_as_it_is(procedure: Procedure, reading: Reading) -> bool:
    if not (procedure.canonical and procedure.has_unpublished_changes and (published := procedure.canonical.document)):
        return False
    if reading.is_instructions:
        return published.overview == reading.document.overview
    return _with_scope_of(published, reading).stored_text() == procedure.canonical.text


def _replace_draft(actor: Actor, procedure: Procedure, document: Document, overwrite: bool) -> Procedure:
    visibility.require_readable(actor, procedure)
    if document.stored_text() == procedure.draft_text and procedure.state not in Procedure.PUT_AWAY:
        return procedure
    if not overwrite and procedure.state not in Procedure.PUT_AWAY and _has_a_persons_edits(procedure):
        problem = f"{procedure.name} has edits that are not published. To replace them, import with --overwrite."
        raise Conflict(problem, code="unpublished_edits")
    return edit(actor, procedure.pk, procedure.revision, document.model_dump())


def _has_a_persons_edits(procedure: Procedure) -> bool:
    """Whether the draft's text is neither the worker's, nor a version's, nor that of an earlier import."""
    if (trial := procedure.running_trial()) and trial.is_canary_of(procedure.draft_sha256):
        return True  # A canary is a version, but is not yet published to all.
    if not procedure.curated_revision or procedure.versions.filter(sha256=procedure.draft_sha256).exists():
        return False
    imports = AuditEvent.objects.filter(
        team_id=procedure.team_id, action=holding.IMPORTED, target=procedure.audit_target
    )
    return not imports.filter(details__sha256=procedure.draft_sha256).exists()
