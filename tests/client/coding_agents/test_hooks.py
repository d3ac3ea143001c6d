import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import time

import mcp
import pytest

from proclib.client.hooks import log, sessions
from proclib.client.hosts import HOSTS
from proclib.client.setups import stored
from tests.client.coding_agents.machine import SKILL
from tests.live import free_port, wait_for

pytestmark = pytest.mark.one_database

CLAUDE = "claude-code"


@pytest.fixture
def due(machine, monkeypatch):
    monkeypatch.setenv("PROCLIB_CLIENT_HOME", str(machine.state))
    return lambda: [session.transcript for session in sessions.due(stored.load().setups[0])]


def change_setup(machine, **changes):
    data = json.loads((machine.state / "setups.json").read_text())
    data["setups"][0] |= changes
    (machine.state / "setups.json").write_text(json.dumps(data))


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


@pytest.mark.parametrize("host", HOSTS)
def test_a_hosts_hooks_sync_skills_and_report_its_session(machine, host):
    machine.setup(host)
    skill = HOSTS[host].skills_folder(machine.project) / SKILL / "SKILL.md"
    shutil.rmtree(skill.parent)
    output = machine.hook(host, "start")
    assert output == "" or json.loads(output)["hookSpecificOutput"]["reloadSkills"]  # Only if the sync was quick.
    wait_for(skill.exists, 60, machine.log)
    transcript = machine.transcript(2, host=host)
    assert machine.hook(host, "reply", transcript) == ""
    machine.wait_until_sent(transcript, 2)
    assert (machine.stored(transcript)["status"], machine.log()) == ("pending", "")  # For a worker to infer.


def test_a_session_is_sent_again_only_when_it_has_grown_by_half_or_ends(machine, due):
    machine.setup(CLAUDE)
    transcript = machine.transcript(10)
    for action, calls, sent in ("reply", 10, 10), ("reply", 13, 10), ("reply", 17, 17), ("end", 18, 18):
        machine.hook(CLAUDE, action, machine.transcript(calls, transcript))
        if calls == sent:
            machine.wait_until_sent(transcript, sent)
        assert (due(), len(machine.stored(transcript)["tool_calls"])) == ([], sent)


def test_a_later_hook_sends_a_session_that_was_killed_and_then_forgets_it(machine, due):
    machine.setup(CLAUDE)
    killed = machine.transcript(3)
    machine.hook(CLAUDE, "start", killed)
    assert due() == []
    age(killed, sessions.IDLE_SECONDS + 1)
    machine.hook(CLAUDE, "start")
    machine.wait_until_sent(killed, 3)
    for file in (killed, *machine.state.rglob("*.seen")):
        age(file, 2 * 86_400)
    assert due() == [] and not list(machine.state.rglob("*.se*"))


def test_while_the_server_is_away_hooks_succeed_and_later_ones_catch_up(machine, live):
    machine.setup(CLAUDE)
    change_setup(machine, url=f"http://127.0.0.1:{free_port()}")
    transcript = machine.transcript(2)
    assert machine.hook(CLAUDE, "start") == machine.hook(CLAUDE, "end", transcript) == ""
    wait_for(lambda: machine.log().count("could not be reached") == 3, 60, machine.log)
    assert machine.tools(CLAUDE) == ["invoke_procedure", "find_procedure"]
    assert (machine.project / ".claude/skills" / SKILL).is_dir() and live.key not in machine.log()
    change_setup(machine, url=live.url)
    machine.hook(CLAUDE, "start")
    machine.wait_until_sent(transcript, 2)


def test_a_hook_returns_while_the_server_has_yet_to_answer(machine):
    machine.setup(CLAUDE)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        change_setup(machine, url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert machine.hook(CLAUDE, "start") == machine.hook(CLAUDE, "end", machine.transcript(1)) == ""
        waiting = [silent.accept()[0] for _ in ("guide", "sync", "send")]
        assert machine.log().count("\n") == 1 and "did not answer in 2 seconds" in machine.log()
        for connection in waiting:
            connection.close()


def test_a_refused_session_is_logged_and_not_tried_again(machine, due):
    machine.setup(CLAUDE)
    bad = machine.write(machine.home / "bad.jsonl", '{"type": "user", "sessionId": "no id!", "message": {}, "id": 1}\n')
    machine.write(bad, bad.read_text() + '{"type": "assistant", "sessionId": "s", "message": 7}\n')
    machine.hook(CLAUDE, "end", bad)
    wait_for(lambda: "bad.jsonl was refused" in machine.log() and not due(), 60, machine.log)


def test_a_session_with_large_images_and_half_a_line_arrives(machine):
    machine.setup(CLAUDE)
    transcript = machine.transcript(1)
    image = {
        "type": "image",
        "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo" * 3_100_000},
    }
    line = {"type": "user", "sessionId": transcript.stem, "message": {"content": [image]}}
    machine.write(transcript, transcript.read_text() + json.dumps(line) + '\n{"type": "assis')
    machine.hook(CLAUDE, "reply", transcript)
    machine.wait_until_sent(transcript, 1)


def test_a_projects_variables_and_files_cannot_send_the_token_elsewhere(machine):
    machine.setup(CLAUDE)
    machine.write(machine.project / "proclib/__init__.py", "raise SystemExit('The wrong package ran.')")
    with socket.create_server(("127.0.0.1", 0)) as other:
        url = f"http://127.0.0.1:{other.getsockname()[1]}"
        variables = {"PROCLIB_URL": url, "HTTP_PROXY": url, "all_proxy": url, "PYTHONPATH": str(machine.project)}
        machine.hook(CLAUDE, "end", transcript := machine.transcript(1), **variables)
        machine.wait_until_sent(transcript, 1)
        assert "invoke_procedure" in machine.tools(CLAUDE, **variables)
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_only_claude_codes_own_sessions_that_began_in_the_project_are_noted(machine):
    machine.setup(CLAUDE)
    transcript = machine.transcript(1)
    cursors = {"cwd": str(machine.project), "transcript_path": str(transcript), "cursor_version": "3"}
    machine.hook(CLAUDE, "end", event=json.dumps(cursors))
    machine.hook(CLAUDE, "end", transcript, CLAUDE_PROJECT_DIR=str(machine.home))
    assert not list(machine.state.rglob("*.seen"))
    machine.hook(CLAUDE, "end", transcript, cwd=machine.home, CLAUDE_PROJECT_DIR=str(machine.project))
    machine.wait_until_sent(transcript, 1)


def test_bad_input_is_only_logged_and_the_log_is_bounded(machine):
    machine.setup(CLAUDE)
    machine.write(machine.state / "hooks.log", "x" * (log.MOST_BYTES + 1))
    for event in ("not json", "[]", json.dumps({"cwd": str(machine.project), "transcript_path": 7})):
        assert machine.hook(CLAUDE, "reply", event=event) == ""
    machine.write(machine.state / "setups.json", "{")
    assert machine.hook(CLAUDE, "start") == ""
    assert len(machine.log().splitlines()) == 4 and "setups.json is damaged" in machine.log()


def test_a_hook_that_asks_the_server_loads_no_command_line_of_httpx(tmp_path):
    code = "from proclib.client.hooks.__main__ import *; main(*sys.argv[1:]); import httpx; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path, "codex", "start"], input="{}", text=True)
    assert not {"rich", "click", "pydantic"} & set(loaded.split())


def test_a_hook_loads_neither_httpx_nor_pydantic():
    code = "import sys, proclib.client.hooks.__main__, proclib.client.hooks.events; print(*sys.modules)"
    assert not {"httpx", "pydantic"} & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_mcp_sdk_invokes_a_procedure_through_the_relay(machine, mode):
    machine.setup(CLAUDE)
    command, *arguments = machine.server(CLAUDE)
    server = mcp.StdioServerParameters(command=command, args=arguments, cwd=machine.project)

    async def invoke():
        async with mcp.Client(mcp.stdio_client(server, sys.__stderr__), mode=mode) as client:
            return [await client.call_tool("invoke_procedure", {"name": name}) for name in (SKILL, "zoë")]

    found, missing = asyncio.run(invoke())
    assert f"# {SKILL}" in found.content[0].text and missing.is_error
