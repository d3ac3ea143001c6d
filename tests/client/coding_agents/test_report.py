import json

import pytest

from procedures_app.core.transcripts.reading import read_report
from proclib.client.hosts import HOSTS
from proclib.client.run_files.on_server import ServersReaders
from tests.cast import run
from tests.client.coding_agents.machine import session_lines
from tests.core.transcripts.samples import export, tool_span

pytestmark = pytest.mark.one_database


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def test_what_the_server_never_reads_is_not_sent(tmp_path):
    instructions = [{"type": "Project", "content": "Use make"}, {"type": "User", "content": "UNREAD"}]
    claude = [
        *session_lines("claude-code", "s", 1),
        {"type": "attachment", "sessionId": "s", "attachment": {"type": "prompt_snapshot", "systemPrompt": "UNREAD"}},
        {"type": "attachment", "sessionId": "s", "attachment": {"type": "queued_command", "prompt": "And this"}},
        {"type": "attachment", "sessionId": "s", "attachment": {"files": instructions}},
        {"type": "api-request-blob", "sessionId": "s", "message": {"content": "UNREAD"}},
        {"type": "user", "sessionId": "s", "message": {"content": "Thanks"}, "toolUseResult": "UNREAD"},
    ]
    codex = [*session_lines("codex", "s", 1), {"type": "world_state", "payload": {"state": "UNREAD"}}]
    for session in claude, codex:
        (tmp_path / "s.jsonl").write_text(lines(*session))
        sent = [value.data for value in ServersReaders.parser.values_in(tmp_path / "s.jsonl")]
        assert "UNREAD" not in json.dumps(sent) and read_report(sent) == read_report(session)


def test_good_runs_are_sent_past_bad_ones_and_keep_their_own_outcome(machine, live):
    text = lines(run("light-a", success=None), 7, run("c", confidence=7), [run("light-b", success=False)])
    machine.write(machine.project / "runs.jsonl", "{oops\n" + text)
    machine.write(machine.project / "trace.json", lines(export(tool_span(2, "a"))))
    done = machine.client("report", "runs.jsonl", "trace.json", "missing.json", "--success")
    assert (done.returncode, done.stdout) == (1, "Runs sent: 3 (3 new)\n")
    for problem in "runs.jsonl:1: ", "runs.jsonl:3: ", "runs.jsonl:4: confidence", "missing.json: ":
        assert problem in done.stderr
    assert [live.curator.get(f"/api/v1/runs/light-{each}").json()["success"] for each in "ab"] == [True, False]
    assert "not both" in machine.client("report", "runs.jsonl", "--success", "--infer").stderr


def test_a_folder_gives_its_sessions_but_not_subagents_or_settings(machine):
    sessions = [machine.transcript(2, host=host) for host in HOSTS]
    machine.write(machine.home / sessions[0].stem / "subagents/a.jsonl", lines(*session_lines("cursor", "x", 1)))
    child = session_lines("claude-code", sessions[0].stem, 1)
    machine.write(machine.home / "child.jsonl", lines(*(each | {"isSidechain": True} for each in child)))
    machine.write(machine.home / "settings.json", '{"model": "opus"}')
    machine.write(machine.home / "logs.json", '[{"type": "user", "message": "Hello"}]')
    done = machine.client("report", machine.home, "--infer")
    assert (
        done.returncode == 0
        and done.stdout.count("Files passed over: 2.") == 2
        and "Runs sent: 4 (4 new)" in done.stdout
    )
    assert [len(machine.stored(each)["tool_calls"]) for each in sessions] == [2] * 4


def test_hook_sends_the_session_named_on_standard_input_and_prints_nothing(machine):
    transcript = machine.transcript(2)
    done = machine.client("report", "--hook", "--infer", stdin=json.dumps({"transcript_path": str(transcript)}))
    assert (done.returncode, done.stdout, len(machine.stored(transcript)["tool_calls"])) == (0, "", 2)
    assert machine.client("report", "--hook", stdin="not json").returncode == 1
