"""A fall in any F1 fails here. `benchmarks/extraction.py` has the full measure, by the worker and in ten orders."""

import pytest

from procedures_app.core.learning.group.workflows import group
from procedures_app.core.learning.observe.observation import observe
from procedures_app.core.steps.calls import step_calls
from procedures_app.core.transcripts.reading import read_report
from procedures_app.models import Procedure
from tests.commands.calling import proclib
from tests.needs import ROOT, shared

pytestmark = pytest.mark.one_database
LEAST_F1 = {"retail": 0.92, "airline": 0.97, "telecom": 0.97, "workbench": 0.81, "files": 0.97, "github-mcp": 0.97}


@pytest.mark.parametrize("name", LEAST_F1)
def test_grouping_has_not_got_worse(name, monkeypatch):
    shared("data/runs")
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from workloads import b_cubed, shuffled, workload

    runs = [(read_report(run).transcript, kind) for run, kind in shuffled(workload(name), 0) if run["success"]]
    runs = [(transcript, kind) for transcript, kind in runs if len({each.step for each in step_calls(transcript)}) >= 2]
    jobs = group([next(each.signature for each in observe(transcript) if each.is_main) for transcript, _ in runs])
    pairs = [(number, runs[at][1]) for number, job in enumerate(jobs) for at in job.successes]
    assert b_cubed(pairs) >= LEAST_F1[name]


def test_long_coding_sessions_give_few_drafts_and_the_projects_routine(team, api):
    proclib("learn", shared("data/sessions"), "--success")
    entries = [each for each in api("curate").get("/library").json()["results"] if each["kind"] == "workflow"]
    assert len(entries) <= 20 and sum(each["ready"] for each in entries) <= 12
    routine = Procedure.objects.get(clusters__routine__isnull=False)
    assert all(command in routine.draft_text for command in ("go test ./...", "golangci-lint run", "git commit"))
