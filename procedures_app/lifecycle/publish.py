from django.db.models import Max

from orgchart.actor import Actor
from orgchart.text import check_text
from procedures_app import embeddings, jobs
from procedures_app.core.document import FORMAT
from procedures_app.lifecycle import change
from procedures_app.models import Procedure, ProcedureVersion

NOTE_LENGTH = 2_000


def publish(actor: Actor, procedure_id: int, revision: int, note: str = "") -> Procedure:
    """Snapshot the revision that was reviewed as the next version, and make it canonical."""
    check_text("note", note, at_most=NOTE_LENGTH)
    with change.changing(actor, procedure_id) as procedure:
        document = change.draft_as_seen(procedure, revision)
        change.set_draft(procedure, document)
        if procedure.canonical and not procedure.has_unpublished_changes:
            return procedure
        version = ProcedureVersion.objects.create(
            procedure=procedure,
            number=(procedure.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
            format=FORMAT,
            text=procedure.draft_text,
            sha256=procedure.draft_sha256,
            scope=document.scope,
            note=note,
            published_by=actor.label,
        )
        procedure.curated_revision = procedure.revision
        change.set_canonical(procedure, version)
        change.save(actor, procedure, "publish", version=version.number, sha256=version.sha256, scope=version.scope)
        if embeddings.configured():
            jobs.enqueue(actor.team_id, "embed", actor.team_id, postpone=False)
        return procedure
