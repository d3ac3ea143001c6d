"""Has the worker's language model write proposals, through the same exchange as any other writer."""

import logging
import traceback
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import F

from orgchart.actor import Actor, worker
from orgchart.errors import Conflict, NotFound
from procedures_app import jobs, language_model
from procedures_app.language_model import allowance
from procedures_app.learning.writing import exchange
from procedures_app.learning.writing.briefs import pending_briefs
from procedures_app.models import Procedure, RunsWrittenUp

_INSTRUCTIONS = "Do the task that you are given, and answer with its JSON alone."
_SECONDS_AFTER_A_CONFLICT = 60
_log = logging.getLogger(__name__)


def write_next(team_id: int) -> None:
    """Write up the team's first pending procedure, then queue this job again.

    With one procedure per job, teams take turns at the model.
    """
    if not allowance.may_send_runs(team_id):
        return
    label = f"the model {settings.PROCLIB_LLM_MODEL}"[:200]
    writer = replace(worker(team_id), label=label, permissions=frozenset({"propose"}))
    if (procedure := _next_to_write(writer)) is None:
        return
    result: dict[str, Any] = {"runs_when_asked": max(procedure.evidence_runs, 1)}
    try:
        if _write(writer, procedure.pk).status != "refused":  # The exchange has noted why it refused.
            result["problem"] = ""
    except language_model.TryLater as pause:
        _note(procedure.pk, {"problem": f"{pause} It will be asked again."})
        raise
    except language_model.NoAnswer as failure:
        result["problem"] = str(failure)
    except Conflict:  # It is asked for again, once whoever is changing it may have finished.
        jobs.enqueue(team_id, "write", team_id, delay=_SECONDS_AFTER_A_CONFLICT)
        return
    except NotFound:
        pass
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:  # One procedure's fault must not hold up the team's others. Its message may quote a run.
        place = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Writing procedure %s raised %s\n%s", procedure.pk, type(error).__name__, place)
        result["problem"] = "The server failed on it. Its log has the cause."
    _note(procedure.pk, result)
    jobs.enqueue(team_id, "write", team_id)


def _next_to_write(writer: Actor) -> Any:
    unasked = pending_briefs(writer, "runs_when_asked").filter(pk__in=pending_briefs(writer).values("pk"))
    # One whose second reading failed stays pending, and must not be asked about without end.
    asked = unasked.filter(brief__runs_when_asked__gt=0, brief__runs_when_asked__gte=F("evidence_runs"))
    return unasked.exclude(pk__in=asked.values("pk")).first()


def _write(writer: Actor, procedure_id: int) -> exchange.Taken:
    question, is_follow_up = exchange.first_question(writer, procedure_id), False
    while True:
        if not allowance.may_send_runs(writer.team_id):
            raise language_model.TryLater("Sending runs to the model was turned off.", counts_as_attempt=False)
        reply = allowance.ask_for(
            writer.team_id, _INSTRUCTIONS, question.prompt, question.schema, is_follow_up=is_follow_up
        )
        taken = exchange.take_answer(writer, procedure_id, question.step, reply)
        if taken.next is None:
            return taken
        question, is_follow_up = taken.next, True


def _note(procedure_id: int, values: dict[str, Any]) -> None:
    if Procedure.objects.filter(pk=procedure_id).exists():
        RunsWrittenUp.objects.update_or_create(procedure_id=procedure_id, defaults=values)
