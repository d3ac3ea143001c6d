import json

import pytest
from django.core.management import CommandError

from orgchart.teams import create_team
from procedures_app import parallel
from procedures_app.core import limits
from procedures_app.models import Evidence, Job, Procedure, Run, RunLessons
from proclib import run_files
from tests.cast import run
from tests.commands.calling import proclib
from tests.core.outcome_inference.talk import BAD, GOOD, UNCLEAR, talk
from tests.core.transcripts.test_real_life import INPUTS


@pytest.fixture
def file_of(tmp_path):
    def write(*lines):
        path = tmp_path / "runs.jsonl"
        path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
        return path

    return write


def test_runs_become_a_draft_skips_say_why_and_a_second_reading_counts_nothing_twice(team, file_of):
    path = file_of(run("a"), run("b"), run("c", success=False))
    summary = proclib("learn", path, "--team", "acme")
    for part in ("3 (3 new)", "learned: 2", "skipped: 1", Run.objects.get(run_id="c").reason, "(1 new)"):
        assert part in summary
    assert "3 (0 new)" in proclib("learn", path, "--team", "acme")
    assert Procedure.objects.get().evidence.count() == 2


def test_success_labels_only_the_runs_that_have_no_outcome(team, file_of):
    proclib("agent", "create", "helper", "--team", "acme")
    arguments = [
        "learn",
        file_of(run("a", success=None), run("b", success=False)),
        "--team",
        "acme",
        "--agent",
        "helper",
    ]
    assert "--success" in proclib(*arguments)
    proclib(*arguments, "--success")
    assert dict(Run.objects.values_list("run_id", "status")) == {"a": "learned", "b": "skipped"}
    assert Procedure.objects.get().agent.name == "helper"


def test_bad_lines_are_named_and_the_rest_are_still_learned(team, file_of, capsys):
    path = file_of("{broken", run("a"), run("b", success="yes"))
    with pytest.raises(CommandError, match="3 could not be taken in"):
        proclib("learn", path, path.with_name("missing.jsonl"), "--team", "acme")
    errors = capsys.readouterr().err
    assert all(place in errors for place in ("runs.jsonl:1: ", "runs.jsonl:3: success", "missing.jsonl"))
    assert Run.objects.get().status == "learned"


def test_with_no_team_named_it_takes_the_only_one_or_makes_one(db, file_of):
    assert "Team: default (new)" in proclib("learn", file_of(run("a")))
    assert "Ready to review in the inbox: 1" in proclib("learn", file_of(run("b")))
    proclib("team", "create", "second")
    with pytest.raises(CommandError, match="--team: default, second"):
        proclib("learn", file_of(run("c")))


def test_a_file_with_more_runs_than_may_be_pending_is_learned_whole(team, file_of, monkeypatch):
    monkeypatch.setattr(limits, "PENDING_RUNS", 2)
    assert "learned: 5" in proclib("learn", file_of(*(run(f"r{n}") for n in range(5))), "--team", "acme")


def test_files_and_parts_that_were_not_read_are_named_and_are_no_error(team):
    summary = proclib("learn", INPUTS / "claude-project-folder", INPUTS / "responses-program-item.json", "--success")
    for part in ("Files passed over: 2.", "agent-a1b2.meta.json", "Unknown: item 'program' (1)", "Runs: 2 (2 new)"):
        assert part in summary


def test_runs_of_another_coding_agent_give_a_draft_with_its_commands_and_its_edit(team, tmp_path):
    rollout = (INPUTS / "codex-rollout.jsonl").read_text()
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(rollout.replace("f88ede10", name * 8))
    proclib("learn", tmp_path, "--success")
    details = " ".join(step.details for step in Procedure.objects.get().draft.steps)
    assert all(part in details for part in ("`pytest tests`", "`fares.py`", "`old`", "`new`"))


def test_infer_learns_from_the_runs_that_show_how_they_went(db, tmp_path):
    (tmp_path / "runs.jsonl").write_text("\n".join(json.dumps(talk(*parts)) for parts in (GOOD, BAD, UNCLEAR)))
    assert "--infer" in proclib("learn", tmp_path)
    summary = proclib("learn", tmp_path, "--infer")
    assert "Outcomes inferred: 1 succeeded, 1 did not, 1 unclear" in summary and "Procedures: 1 (1 new)" in summary
    with pytest.raises(CommandError, match="not both"):
        proclib("learn", tmp_path, "--infer", "--success")


def test_several_processes_learn_and_refuse_just_what_one_does(db, file_of, monkeypatch, capsys):
    path = file_of("{broken", *(talk(*parts) for parts in (GOOD, BAD, UNCLEAR)), run("a", success="yes"), run("b"))

    def learned(slug):
        team = create_team(slug)
        with pytest.raises(CommandError, match="2 could not be taken in"):
            proclib("learn", path, INPUTS / "codex-rollout.jsonl", "--infer", "--team", slug)
        runs = Run.objects.filter(team=team).order_by("pk")
        return (
            [line for line in capsys.readouterr().err.splitlines() if path.name in line],
            list(runs.values_list("run_id", "status", "steps", "verdicts", "content__text")),
            list(Evidence.objects.filter(team=team).order_by("pk").values_list("signature", "facts")),
            list(RunLessons.objects.filter(content__run__in=runs).order_by("pk").values_list("signs")),
            [(each.name, each.draft) for each in Procedure.objects.filter(team=team).order_by("pk")],
        )

    alone = learned("one")
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr("proclib.management.commands.learn.MUCH_TO_READ", 0)
    monkeypatch.setattr(run_files, "contents_of", None)  # Only another process can take a run in now.
    assert all(alone) and learned("two") == alone


def test_embedding_and_indexing_are_left_for_the_worker(team, file_of, monkeypatch):
    monkeypatch.setattr("procedures_app.embeddings.configured", object)
    proclib("learn", file_of(run("a")))
    assert sorted(Job.objects.values_list("kind", "attempts")) == [("embed_requests", 0), ("index", 0)]
