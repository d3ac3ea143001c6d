import json
import sys

import pytest
from django.core.management import CommandError

from procedures_app.models import Procedure, Run
from tests.client.writers.scripts import WRITES_WELL, command, install
from tests.commands.calling import proclib
from tests.learning.writing.job import GOOD, PITFALL, release


@pytest.fixture
def runs(team, tmp_path):
    (tmp_path / "runs.jsonl").write_text("\n".join(json.dumps(release(number)) for number in range(3)))
    return tmp_path / "runs.jsonl"


def pitfalls():
    return Procedure.objects.get(kind="workflow").draft.pitfalls


def test_a_command_writes_the_draft_and_a_second_round_asks_nothing_about_it(runs, tmp_path):
    writer = command(tmp_path, WRITES_WELL)
    printed = proclib("learn", runs, "--writer", writer, "--jobs", "1")
    assert pitfalls() == [PITFALL]
    assert all(part in printed for part in ("Written: 2", "failed the second reading", "Spent: about "))
    assert printed.index("team-guide: written") < printed.index("package: written")
    assert "Nothing is waiting" in proclib("learn", "--writer", writer)


def test_a_command_that_gives_one_answer_to_every_prompt_still_writes_the_draft(runs, tmp_path):
    printed = proclib("learn", runs, "--writer", command(tmp_path, f"print({json.dumps(GOOD)!r})"))
    assert pitfalls() == [PITFALL] and "no second reading" in printed


def test_a_writer_that_does_not_exist_is_refused_before_anything_is_learned(runs):
    with pytest.raises(CommandError, match="no program 'cluade'"):
        proclib("learn", runs, "--writer", "cluade")
    assert not Run.objects.exists()


def test_with_no_files_it_needs_a_writer(team):
    with pytest.raises(CommandError, match="at least one file"):
        proclib("learn")


@pytest.mark.parametrize(("typed", "is_sent"), [("y", True), ("", False), ("no", False), (None, False)])
def test_an_installed_agent_is_offered_and_only_a_yes_sends_anything(runs, tmp_path, monkeypatch, typed, is_sent):
    install(tmp_path, "claude", f"open({str(tmp_path / 'asked')!r}, 'w')\n{WRITES_WELL}")
    monkeypatch.setenv("PATH", str(tmp_path))
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: typed is not None)
    monkeypatch.setattr("builtins.input", lambda question: typed)
    printed = proclib("learn", runs)
    assert (tmp_path / "asked").exists() == (pitfalls() == [PITFALL]) == is_sent
    assert ("tokens, and up to" in printed) == (typed is not None)
    assert is_sent or "--writer claude-code" in printed
