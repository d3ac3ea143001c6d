"""Has the worker's language model rehearse the drafts that wait to be published, through the same exchange."""

from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from orgchart.actor import Actor, worker
from orgchart.errors import Conflict, NotFound, TooLarge
from procedures_app import jobs, language_model, visibility
from procedures_app.core.rehearsal.prompt import REPLY_SCHEMA
from procedures_app.language_model import allowance
from procedures_app.models import Job, Procedure, Rehearsal
from procedures_app.outcomes.rehearsal.exchange import NothingToRehearse, start_rehearsal, take_call

_INSTRUCTIONS = "Answer with the JSON alone. Give `arguments` as a string that holds their JSON."
_AGAIN_AFTER = timedelta(days=1)
_QUEUED_AT_ONCE = 10


def queue_rehearsals(team_id: int) -> None:
    """Queue the drafts that are due, once the model has no more to write for the team."""
    jobs_left = Job.objects.filter(team_id=team_id, is_given_up=False)
    if allowance.may_send_runs(team_id) and not jobs_left.filter(kind__in=("write", "rehearse")).exists():
        has_failed = Exists(Job.objects.filter(kind="rehearse", subject=OuterRef("pk")))
        due = _due(_rehearser(team_id)).filter(~has_failed)
        jobs.enqueue_many(team_id, "rehearse", due.values_list("pk", flat=True)[:_QUEUED_AT_ONCE])


def rehearse_draft(procedure_id: int) -> None:
    """Ask the questions that are left. After a pause, as for the daily cap, the job goes on where it stopped."""
    procedure = Procedure.objects.filter(pk=procedure_id).first()
    if procedure is None or not allowance.may_send_runs(procedure.team_id):
        return
    actor = _rehearser(procedure.team_id)
    if not _due(actor).filter(pk=procedure_id).exists():
        return
    try:
        for question in start_rehearsal(actor, procedure_id, actor.label):
            if not allowance.may_send_runs(actor.team_id):
                return
            take_call(actor, procedure_id, question.step, _reply(actor.team_id, question.prompt))
    except (NothingToRehearse, TooLarge):  # A rehearsal of no moments notes that it was tried.
        tried = {"revision": procedure.revision, "started_at": timezone.now()}
        procedure.rehearsals.update_or_create(most_moments=0, defaults={"writer": actor.label, **tried})
    except (Conflict, NotFound):
        pass  # If it is still due, the next upkeep queues it.


def _rehearser(team_id: int) -> Actor:
    label = f"the model {settings.PROCLIB_LLM_MODEL}"[:200]
    return replace(worker(team_id), label=label, permissions=frozenset({"curate"}), team_role="editor")


def _due(actor: Actor) -> QuerySet[Procedure]:
    """Return the drafts with pitfalls that wait. One that only learning has changed is due at most once a day."""
    is_ready = Q(state=Procedure.State.DRAFT) & (Q(usefulness__gt=0) | ~Q(source=Procedure.Source.EXTRACTED))
    has_changes = Q(state=Procedure.State.PUBLISHED) & ~Q(draft_sha256=F("canonical__sha256"))
    is_of_this_text = Q(is_finished=True, revision=OuterRef("revision"))
    is_recent = Q(started_at__gt=timezone.now() - _AGAIN_AFTER, revision__gte=OuterRef("curated_revision"))
    was_tried = is_recent & (Q(is_finished=True) | Q(most_moments=0))
    rehearsed = Rehearsal.objects.filter(is_of_this_text | was_tried, procedure=OuterRef("pk"))
    procedures = visibility.with_evidence_runs(visibility.curated_procedures(actor))
    waiting = procedures.filter(is_ready | has_changes, ~Exists(rehearsed), draft_text__contains='"pitfalls":')
    return waiting.order_by("kind", "-evidence_runs", "pk")


def _reply(team_id: int, prompt: str) -> str:
    try:
        return allowance.ask_for(team_id, _INSTRUCTIONS, prompt, REPLY_SCHEMA)
    except language_model.NoAnswer:
        return ""
