"""What every change to a library needs: the team's lock, the rules on revisions and names, and saving a change."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict, Invalid
from procedures_app import embeddings, jobs, visibility
from procedures_app.core.documents import rendering
from procedures_app.core.documents.document import Document, check_new_paths, with_suffix
from procedures_app.events.announcing import announce
from procedures_app.library.approval_rule import may_become_canonical, outdate_approval
from procedures_app.models import Attachment, LibraryState, Procedure, ProcedureVersion, UseTotals


def lock_team(team_id: int) -> LibraryState:
    """Lock the team's library until the transaction ends, so that it changes one step at a time."""
    return LibraryState.objects.select_for_update().get_or_create(team_id=team_id)[0]


@contextmanager
def changing(
    actor: Actor, procedure_id: int, *, put_away_too: bool = False, role: str = "editor"
) -> Iterator[Procedure]:
    """Yield a procedure in a transaction that holds the team's lock, after checking that the actor has the role."""
    actor.require_role(role)
    with transaction.atomic():
        lock_team(actor.team_id)
        procedure = visibility.procedure_to_change(actor, procedure_id)
        if procedure.state in Procedure.NEVER_PUBLISHED:
            visibility.require_readable(actor, procedure)
        if procedure.state in Procedure.PUT_AWAY and not put_away_too:
            raise Conflict(f"{procedure.name} is {procedure.state}. Restore it first.", code=procedure.state)
        yield procedure


def role_to_change(procedure: Procedure) -> str:
    """Return the role needed to move, pin or delete a procedure. If it is published, these affect agents at once."""
    return "publisher" if procedure.canonical_id else "editor"


def note_evidence_change(team_id: int) -> None:
    """Make workers plan their changes again. Call it, with the lock held, after any change to where runs belong."""
    LibraryState.objects.filter(team_id=team_id).update(evidence_edition=F("evidence_edition") + 1)


def save(actor: Actor, procedure: Procedure, verb: str, **details: Any) -> None:
    """Save a person's change to a procedure, with its history record and audit event."""
    procedure.changed_by, procedure.is_decided = actor.label, True
    note_evidence_change(actor.team_id)
    actor.sign(procedure, verb)
    procedure.save()
    outdate_approval(procedure, verb)
    audit.record(actor, f"procedure.{verb}", procedure.audit_target, procedure=procedure.pk, **details)
    if procedure.state in (Procedure.State.PUBLISHED, Procedure.State.UNPUBLISHED, Procedure.State.ARCHIVED):
        jobs.enqueue(actor.team_id, "suggest", procedure.pk, postpone=False)
        jobs.enqueue(actor.team_id, "effect", procedure.pk, postpone=False)
    if procedure.kind == Procedure.Kind.GUIDE:
        jobs.enqueue(actor.team_id, "guide_changed", procedure.pk)


def remove(actor: Actor, procedure: Procedure) -> None:
    """Delete a procedure permanently. It must have no versions."""
    procedure_id = procedure.pk
    audit.record(actor, "procedure.delete", procedure.audit_target, procedure=procedure_id)
    actor.sign(procedure, "delete")
    procedure.delete()
    # The history rows stay, to show who did what and so that a restored backup never reuses the id.
    Procedure.history.filter(id=procedure_id).update(draft_text="")
    note_evidence_change(actor.team_id)


def draft_as_seen(procedure: Procedure, revision: int) -> Document:
    """Return the draft at the revision that a person saw.

    Raise `Conflict` if more than learning has changed it since.
    """
    if revision == procedure.revision:
        return procedure.draft
    if procedure.curated_revision <= revision < procedure.revision:
        seen = procedure.history.filter(revision=revision).exclude(draft_text="").first()
        is_by_a_caller = Q(history_change_reason__regex="^(propose|unwrite|lesson)")
        if seen is not None and not procedure.history.filter(is_by_a_caller, revision__gt=revision).exists():
            return Document.from_stored(seen.draft_text)
    raise Conflict(
        f"{procedure.name} is at revision {procedure.revision}, not {revision}. Read it again and retry.",
        code="stale_revision",
        fields={"revision": [f"The current revision is {procedure.revision}."]},
    )


def set_draft(procedure: Procedure, document: Document) -> bool:
    """Check a document's name and files, and set it as the draft without saving. Return whether the text changed."""
    if document.stored_text() == procedure.draft_text:
        return False
    if document.name != procedure.name:
        if procedure.pk and procedure.versions.exists():
            raise Invalid.at("draft.name", "A name is fixed once it has been published: agents call it by name.")
        procedure.name = document.name
        check_name_is_free(procedure)
    check_new_paths(document.files, procedure.draft.files if procedure.draft_text else (), at="draft.files")
    _check_files_are_stored(procedure.team_id, document)
    return set_draft_text(procedure, document)


def set_draft_text(procedure: Procedure, document: Document) -> bool:
    """As `set_draft`, for a caller that has checked the name and the files."""
    text = document.stored_text()
    if text == procedure.draft_text:
        return False
    procedure.name, procedure.draft_text = document.name, text
    procedure.draft_sha256 = hashlib.sha256(text.encode()).hexdigest()
    procedure.revision += 1
    if procedure.source == Procedure.Source.EXTRACTED and not procedure.curated_revision:
        procedure.quotes_runs = True
    elif procedure.quotes_runs and procedure.canonical and not procedure.has_unpublished_changes:
        procedure.quotes_runs = False
    return True


def _check_files_are_stored(team_id: int, document: Document) -> None:
    stored = Attachment.objects.filter(team_id=team_id, sha256__in=[file.sha256 for file in document.files])
    sizes = dict(stored.values_list("sha256", "size"))
    for index, file in enumerate(document.files):
        if sizes.get(file.sha256) != file.size:
            raise Invalid.at(f"draft.files.{index}", "No stored file has this hash and size. Import it as a skill.")


def _holders_of(name: str, procedure: Procedure) -> QuerySet[Procedure]:
    place = {"team": procedure.team_id, "project": procedure.project_id, "agent": procedure.agent_id}
    namesakes = Procedure.objects.filter(**place, name=name)
    return namesakes.exclude(state=Procedure.State.DISMISSED).exclude(pk=procedure.pk)


def check_name_is_free(procedure: Procedure) -> None:
    if holder := _holders_of(procedure.name, procedure).first():
        problem = f"The name {holder.name} is taken"
        problem += " by an archived procedure, which you can restore." if holder.state == "archived" else "."
        raise Conflict(problem, code="name_taken", fields={"draft.name": [problem]})


def under_a_free_name(document: Document, procedure: Procedure) -> Document:
    name, count = document.name, 1
    while _holders_of(name, procedure).exists():
        count += 1
        name = with_suffix(document.name, str(count))
    return document.model_copy(update={"name": name})


def release(actor: Actor, procedure: Procedure, version: ProcedureVersion, verb: str, **details: Any) -> None:
    """Make a version canonical, save and announce the change, and audit which version agents had before."""
    if not may_become_canonical(version):
        problem = f"Version {version.number} was a canary, and has no approval to go to every run. Ask for one."
        raise Conflict(problem, code="approval_required")
    if before := procedure.canonical:
        details["was"] = {"version": before.number, "scope": before.scope}
    set_canonical(procedure, version)
    save(actor, procedure, verb, version=version.number, scope=version.scope, **details)
    event = "procedure.rolled_back" if verb == "rollback" else "procedure.published"
    announce(event, procedure, by=actor, version=version.number, scope=version.scope, sha256=version.sha256)
    if embeddings.configured():
        jobs.enqueue(actor.team_id, "embed", actor.team_id, postpone=False)


def set_canonical(procedure: Procedure, version: ProcedureVersion | None) -> None:
    document = version.document if version else None
    if version and document is None:
        raise Conflict(f"Version {version.number} has been purged, so it cannot be canonical.", code="purged")
    procedure.canonical = version
    procedure.state = Procedure.State.PUBLISHED if version else Procedure.State.UNPUBLISHED
    procedure.listed_trigger = rendering.listed_trigger(document) if document else ""
    procedure.generation = next_generation(procedure.team_id)


def next_generation(team_id: int) -> int:
    """Start and return a new generation, which invalidates every process's cache.

    Call it for any change to what agents get.
    """
    generation = _raise_generation(team_id)
    # Not a join, which would walk every procedure of the team to find the few that were used.
    of_this_team = Exists(Procedure.objects.filter(pk=OuterRef("pk"), team_id=team_id))
    moved = UseTotals.objects.filter(of_this_team, uses__gt=F("ranked_uses"))
    # Locked in key order, as a batch of uses locks them, or the two would deadlock on PostgreSQL.
    locked = list(moved.select_for_update().order_by("pk").values_list("pk", flat=True))
    UseTotals.objects.filter(pk__in=locked).update(ranked_uses=F("uses"))
    return generation


def note_trial_change(procedure: Procedure) -> None:
    """Make every process reload the procedure's trial. The ranking is left alone, so the index's text is unchanged."""
    procedure.generation = _raise_generation(procedure.team_id)
    Procedure.objects.filter(pk=procedure.pk).update(generation=procedure.generation)


def _raise_generation(team_id: int) -> int:
    library = lock_team(team_id)
    library.generation += 1
    library.save(update_fields=["generation"])
    return library.generation
