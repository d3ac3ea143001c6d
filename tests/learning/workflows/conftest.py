import pytest

from orgchart.actor import operator
from procedures_app.core.transcripts.reading import read_report
from procedures_app.learning.workflows.learn import learn_from_runs
from procedures_app.runs.intake import report_run


@pytest.fixture
def learn(team):
    """Report a run and learn from it, as the worker would."""

    def learn(data, actor=None):
        run, _ = report_run(actor or operator(team), read_report(data))
        learn_from_runs([run.pk])
        run.refresh_from_db()
        return run

    return learn
