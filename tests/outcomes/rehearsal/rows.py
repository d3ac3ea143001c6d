"""Stored rehearsals, for the tests that walk every route and page."""

from orgchart.actor import operator
from orgchart.models import Team
from procedures_app.core.transcripts.transcript import Report
from procedures_app.learning.guides.reading import read_runs
from procedures_app.lifecycle.create import create
from procedures_app.models import Procedure, RehearsedMoment
from procedures_app.outcomes.rehearsal.exchange import ARMS
from procedures_app.runs.intake import report_run
from tests.cast import document

_MOMENT = 900_000
STEP = f"{_MOMENT}.with"


def rehearsed(procedure, run, text="pytest", **keys):
    rehearsal = procedure.rehearsals.create(revision=procedure.revision, writer=text, most_moments=1, is_finished=True)
    answers = {arm: {"verdict": "repeated", "call": text} for arm in ARMS}
    RehearsedMoment.objects.create(
        rehearsal=rehearsal, content_id=run.pk, call=0, line="a", basis={}, answers=answers, **keys
    )


def being_rehearsed(owner):
    """A draft that has been rehearsed, with the question `STEP`, and can be rehearsed again."""
    if procedure := Procedure.objects.filter(team_id=owner.team_id, name="rehearsed").first():
        return procedure
    actor, error = operator(Team.objects.get(pk=owner.team_id)), "No module named shop"
    call = {"tool": "Bash", "arguments": {"command": "pytest"}, "error": f"ModuleNotFoundError: {error}"}
    run, _ = report_run(actor, Report(transcript={"request": "Test it.", "tool_calls": [call]}, id="rehearsed"))
    read_runs([run.pk])
    procedure = create(actor, document("rehearsed", pitfalls=[f'`pytest` fails with "{error}".']))
    rehearsed(procedure, run, pk=_MOMENT)
    return procedure
