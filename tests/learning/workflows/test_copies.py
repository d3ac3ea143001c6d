from datetime import UTC, datetime

import pytest

from orgchart.actor import operator
from procedures_app import tasks
from procedures_app.core.transcripts.reading import read_report
from procedures_app.erasing.runs import erase_one_run
from procedures_app.learning.workflows.evidence import evidence_of
from procedures_app.learning.workflows.learn import learn_from_runs
from procedures_app.models import Procedure, Run
from procedures_app.runs.intake import report_run
from procedures_app.runs.outcome import label_run
from tests.learning.workflows.runs import refund
from tests.learning.workflows.sessions import session


@pytest.fixture
def learn_copy(team):
    def learn_copy(data, original):
        copy, _ = report_run(operator(team), read_report(data))
        Run.objects.filter(pk=copy.pk).update(copy_of=original, copied_calls=original.calls)
        learn_from_runs([copy.pk])
        return copy

    return learn_copy


def shown():
    evidence = evidence_of(Procedure.objects.get(kind="workflow"))
    return evidence["runs"], [link["run"] for link in evidence["steps"][0]["links"]]


def test_a_session_and_its_copies_count_once(learn, learn_copy, owner):
    original = learn(refund("a"))
    learn_copy(refund("c"), learn_copy(refund("b"), original))
    assert shown() == (1, ["c"])
    label_run(owner, "a", False)
    erase_one_run(owner, "b")
    tasks.run_due_jobs()
    learn(refund("d"))
    assert shown() == (2, ["d", "c"])


def test_a_copy_does_not_repeat_an_episode(learn, learn_copy):
    work = ("Cut a release", ["git tag v1", "git push"]), ("Boot the sandbox", ["docker compose up", "make seed"])
    learn_copy(session("b", *work), learn(session("a", *work)))
    assert not Procedure.objects.exists()


def test_evidence_is_listed_by_when_runs_happened(learn):
    for id, year in (("new", 2025), ("old", 2023), ("middle", 2024)):
        learn(refund(id, started_at=datetime(year, 1, 1, tzinfo=UTC).isoformat()))
    assert shown() == (3, ["new", "middle", "old"])
