"""The runs, traces and evidence that a caller may read."""

from typing import Any

from django.db.models import F, Q, QuerySet, TextField, Value

from orgchart.actor import Actor
from orgchart.errors import NotFound
from orgchart.text import UNSTORABLE
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.models import (
    Evidence,
    Run,
    RunTrace,
    Trace,
)


def curated_runs(actor: Actor) -> QuerySet[Run]:
    actor.require("curate")
    return Run.objects.filter(team_id=actor.team_id)


def transcript_for(actor: Actor, run: Run) -> Transcript | None:
    """Return a run's transcript, or None if its contents are gone or are withheld from the actor's role."""
    actor.require("curate")
    return run.transcript() if actor.reads_runs else None


def with_requests(actor: Actor, runs: QuerySet[Run]) -> QuerySet[Any]:
    """Annotate runs with `request`, the start of their request. It is None wherever `transcript_for` gives None."""
    actor.require("curate")
    return runs.annotate(request=F("content__request") if actor.reads_runs else Value(None, TextField()))


def curated_evidence(actor: Actor) -> QuerySet[Evidence]:
    actor.require("curate")
    return Evidence.objects.filter(team_id=actor.team_id)


def reachable_run(actor: Actor, run_id: str, *, lock: bool = False) -> Run:
    """Return the run with this id. A curator may get any of the team's; a reporter, only its own person and agent's."""
    if "curate" in actor.permissions:
        runs = curated_runs(actor)
    else:
        actor.require("report")
        runs = Run.objects.filter(team_id=actor.team_id, person=actor.person or "", agent=actor.agent_id)
    runs = runs.select_for_update() if lock else runs
    # The id may also be that of a trace from a later turn of the run's conversation.
    joined = RunTrace.objects.filter(team_id=actor.team_id, trace_id=run_id).values("run")
    for which in () if UNSTORABLE.search(run_id) else (Q(run_id=run_id), Q(pk__in=joined)):
        if run := runs.filter(which).first():
            return run
    raise NotFound("No run with that id is available to you.")


def reachable_trace(actor: Actor, trace_id: str) -> Trace | None:
    """Lock and return the trace with this id, if the actor would be allowed to get its run."""
    traces = Trace.objects.select_for_update().filter(team_id=actor.team_id)
    if "curate" not in actor.permissions:
        actor.require("report")
        traces = traces.filter(person=actor.person or "", agent=actor.agent_id)
    return None if UNSTORABLE.search(trace_id) else traces.filter(trace_id=trace_id).first()
