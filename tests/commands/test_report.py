import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cast import run
from tests.core.transcripts.samples import SAMPLES, TRACE, export, span, tool_span
from tests.live import Live
from tests.needs import ROOT

pytestmark = pytest.mark.one_database


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Live(tmp_path_factory.mktemp("report")) as live:
        live.run("team", "create", "acme")
        live.key = live.token("acme", "report,curate")
        yield live.serve("--no-worker")


@pytest.fixture
def shell(live, tmp_path):
    """Runs a command as on another machine, which must be left with no data folder."""

    def shell(command, stdin="", **changes):
        env = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
            "PROCLIB_HOME": str(tmp_path / "home"),
            "PROCLIB_URL": live.url + "/",
            "PROCLIB_TOKEN": live.key,
        }
        done = subprocess.run(
            command, shell=True, input=stdin, env=env | changes, cwd=tmp_path, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        assert not (tmp_path / "home").exists()
        return done

    return shell


def write(path, *values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))


def stored(live, run_id):
    return live.client(live.key).get(f"/api/v1/runs/{run_id}").json()


def test_good_runs_are_sent_past_bad_ones_and_keep_their_own_outcome(live, shell, tmp_path):
    failed_trace = export(span(1, {"proclib.success": False}), tool_span(2, "a"))
    bad = run("c", confidence=7)
    write(tmp_path / "runs.jsonl", run("a", success=None), 7, bad, run("b", success=False), failed_trace)
    done = shell("proclib report runs.jsonl --success")
    assert (done.returncode, done.stdout) == (1, "Runs sent: 3 (3 new)\n")
    assert "runs.jsonl:2: " in done.stderr
    assert "runs.jsonl:3: confidence" in done.stderr
    assert [stored(live, run_id)["success"] for run_id in ("a", "b", TRACE)] == [True, False, False]
    assert shell("proclib report . --success").stdout == "Runs sent: 3 (0 new)\n"


def test_the_manuals_hook_sends_a_growing_session_as_one_run(live, shell, tmp_path):
    (settings,) = re.findall(r'^\{"hooks".*$', (ROOT / "docs/reporting-runs.md").read_text(), re.MULTILINE)
    command = json.loads(settings)["hooks"]["Stop"][0]["hooks"][0]["command"]
    transcript = tmp_path / "it's a session.jsonl"
    event = json.dumps({"session_id": "s1", "transcript_path": str(transcript), "hook_event_name": "Stop"})
    session = SAMPLES["claude code"]
    for lines, calls in (session, 2), (session + session[-3:], 4):
        write(transcript, *lines)
        done = shell(command, event)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert len(stored(live, "s1")["tool_calls"]) == calls
    assert (stored(live, "s1")["status"], stored(live, "s1")["success"]) == ("pending", None)  # For a worker to infer.
    assert shell(f"{command} --success", event).returncode == 1
    assert shell(command, "not json").returncode == 1  # With 2, Claude Code would refuse to stop.


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"PROCLIB_URL": ""}, "Set PROCLIB_URL"),
        ({"PROCLIB_TOKEN": ""}, "Set PROCLIB_TOKEN"),
        ({"PROCLIB_TOKEN": "x"}, "401"),
    ],
)
def test_a_wrong_setting_is_named_once(shell, tmp_path, changes, says):
    write(tmp_path / "runs.jsonl", run("x"), run("y"))
    done = shell("proclib report runs.jsonl", **changes)
    assert (done.returncode, done.stderr.count(says)) == (1, 1)


def test_a_server_that_is_down_is_said_to_be(shell, tmp_path):
    write(tmp_path / "runs.jsonl", run())
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held, but not listening.
        done = shell("proclib report runs.jsonl", PROCLIB_URL=f"http://127.0.0.1:{ours.getsockname()[1]}")
    assert done.returncode == 1
    assert "cannot be reached" in done.stderr
