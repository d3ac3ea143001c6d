import gc

from orgchart.actor import operator
from procedures_app.core.transcripts.reading import read_report
from procedures_app.models import RunContent
from procedures_app.runs.intake import report_run
from tests.cast import run


def test_a_stored_runs_text_is_freed_at_once(team):
    gc.collect(0)
    gc.disable()
    try:
        stored, _ = report_run(operator(team), read_report(run("a")))
        assert not [each for each in gc.get_objects(0) if type(each) is RunContent]
    finally:
        gc.enable()
    assert stored.transcript().tool_calls
