import json
from datetime import UTC, datetime

import pytest

from procedures_app.core.transcripts.origin.folders import folder_at
from procedures_app.core.transcripts.origin.remotes import remote_in
from procedures_app.core.transcripts.reading import read_report
from proclib.run_files import read_run_files
from tests.core.transcripts.logs import push, session
from tests.core.transcripts.writers import WRITERS

WHEN, FOLDER = "2026-03-01T09:00:00Z", "/home/ann/shop"
MOMENT = datetime(2026, 3, 1, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "path",
    [
        "/home/ann/code/Shop/",
        "/Users/ann/conductor/workspaces/shop/davao",
        "/Users/ann/conductor/workspaces/shop/davao/apps/docs",
        "/Users/ann/shop/.conductor/davao",
        "/home/ann/shop/.claude/worktrees/bright-fox/src",
        "/home/ann/.claude-worktrees/shop/bright-fox",
        "/home/ann/.codex/worktrees/a1b2/shop",
        "/home/ann/.cursor/worktrees/shop/xyz",
        "/home/ann/.cursor/worktrees/shop__WSL__Ubuntu_/xyz",
        "/home/ann/shop/.worktrees/login",
        "/home/ann/shop/worktrees/fix/login",
        "/home/ann/code/shop.worktrees/other",
        "/home/ann/code/shop-worktrees/other",
        "/home/ann/code/worktrees/shop/other",
        "/home/ann/code/shop-fix-login",
        "/home/ann/code/shop.login",
        "/home/ann/shop/packages/cli",
        "/workspaces/shop/docs",
        r"C:\Users\Ann\source\repos\Shop",
        r"\\?\C:\Users\Ann\.codex\worktrees\a1b2\shop",
        r"D:\shop\.claude\worktrees\bright-fox",
        r"\\wsl.localhost\Ubuntu\home\ann\shop",
    ],
)
def test_a_folder_gives_its_repositorys_name(path):
    assert folder_at(path, "fix/login").name == "shop"


@pytest.mark.parametrize(
    "path",
    ["/", "/home/ann", r"C:\Users\Ann", "C:\\", "/root", "/tmp", "/tmp/tmpa1b2c3d4", "/testbed", "/app", "/code",
     "/home/ann/.claude", "shop", None, "/home/ann/.local/share/opencode/worktree/2c62c7/calm-owl", "/a/" + "x" * 200],
)  # fmt: skip
def test_a_folder_that_is_no_repositorys_gives_no_project(path):
    assert folder_at(path) is None


def test_one_windows_folder_has_one_key_in_every_shell():
    assert len({folder_at(each) for each in (r"C:\Users\A\shop", "/c/Users/A/shop", "/mnt/c/Users/a/shop")}) == 1


def test_every_spelling_of_a_remote_is_one_repository_and_another_owners_is_not():
    same = [
        "https://ann:pw@github.com/Acme/Shop.git/",
        "git@github-work:acme/shop",
        "ssh://git@github.com:22/acme/shop",
    ]
    assert {(remote_in(each).key, remote_in(each).name) for each in same} == {(remote_in(same[0]).key, "shop")}
    assert (
        len({remote_in(each).key for each in (same[0], "git@github.com:b/shop", "https://mirror.example/gh/acme/shop")})
        == 2
    )


def remotes(*commands):
    return ["/".join(each.path) for each in read_report(session("s", commands=commands)).origin.remotes]


def test_a_push_a_move_and_a_pull_request_show_the_sessions_repository():
    opened = ("gh pr create --fill", "https://github.com/acme/store/pull/7\n")
    assert remotes(push("acme/shop", command=f"git -C {FOLDER} push 2>&1 | tail")) == ["acme/shop"]
    assert remotes(push("acme/shop", moved_to="acme/store"), push("acme/shop")) == ["acme/store", "acme/shop"]
    assert remotes(push("ann/shop"), opened) == ["acme/store", "ann/shop"]
    assert remotes(push("acme/template"), push("acme/shop")) == ["acme/shop"]


@pytest.mark.parametrize(
    "command",
    [
        "cd /tmp/tap && git push", "cd vendor/tap; git push", "git -C ../tap push", "cd $TAP && git push",
        "git push mirror main", "git push git@github.com:acme/tap.git", "git submodule foreach git push",
        "git clone git@github.com:acme/tap.git", "cat push.log", "gh pr create --repo acme/tap", "gh pr view 7",
    ],
)  # fmt: skip
def test_another_repository_that_a_session_touches_is_not_its_own(command):
    assert remotes((command, f"{push('acme/tap')[1]}\nhttps://github.com/acme/tap/pull/7")) == []


def test_a_push_after_the_shell_has_moved_is_not_the_sessions():
    lines = session("s", commands=[("cd ../tap", ""), push("acme/tap")])
    assert not read_report([lines[0], *({**line, "cwd": None} for line in lines[1:])]).origin.remotes
    assert not read_report([*lines[:3], *({**line, "cwd": "/home/ann/tap"} for line in lines[3:])]).origin.remotes


def written(name):
    return WRITERS[name]("Ship it", [("shell", {"command": "make"}, "ok", False)])


def with_first(name, **keys):
    first, *rest = written(name)
    return [first | keys, *rest]


GIT = {"repository_url": "https://ann:hunter22@github.com/acme/shop.git"}
CONTEXT = "<session_context>\n- **Workspace Directories:**\n  - /home/ann/shop\n</session_context>"
SEEN = {"source": "agent", "observation": "run", "timestamp": WHEN, "extras": {"metadata": {"working_dir": FOLDER}}}
LOGS = {
    "claude code": session("s"),
    "codex": with_first("codex", timestamp=WHEN, payload={"id": "s", "cwd": "/srv/elsewhere", "git": GIT}),
    "copilot": with_first("copilot cli", timestamp=WHEN, data={"sessionId": "s", "context": {"repository": "a/shop"}}),
    "cursor": [
        {"type": "system", "subtype": "init", "session_id": "s", "cwd": FOLDER},
        *(line | {"timestamp_ms": MOMENT.timestamp() * 1000} for line in written("cursor, streamed")),
    ],
    "gemini": [*with_first("gemini cli", startTime=WHEN), {"id": "c", "type": "user", "content": CONTEXT}],
    "opencode": [written("opencode") | {"info": {"directory": FOLDER, "time": {"created": MOMENT.timestamp() * 1000}}}],
    "openhands": [*written("openhands, evaluated")["history"], SEEN],
}


@pytest.mark.parametrize("name", LOGS)
def test_each_agents_log_tells_its_project_and_start_through_a_file(name, tmp_path):
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, LOGS[name])))
    [found] = read_run_files([tmp_path])
    report = read_report(found.data)
    assert (report.origin.name, report.started_at) == ("shop", MOMENT)
    assert "hunter22" not in json.dumps(found.data)


@pytest.mark.parametrize(
    "data",
    [
        written("langsmith") | {"start_time": WHEN},
        with_first("langfuse", startTime=WHEN),
        with_first("vercel ui messages", createdAt=WHEN),
        {"schema_version": "ATIF-v1.2", "steps": [{"source": "user", "message": "Ship it", "timestamp": WHEN}]},
        {"tool_calls": [], "started_at": WHEN},
    ],
)
def test_other_formats_tell_their_start(data):
    assert read_report(data).started_at == MOMENT


def test_a_start_that_is_no_time_is_reported_as_unread():
    report = read_report({"tool_calls": [], "started_at": "yesterday"})
    assert (report.started_at, report.transcript.unread) == (None, {"started_at that is not a time": 1})


def test_the_projects_instructions_are_kept_and_the_users_own_are_not():
    reminder = (
        "<system-reminder>\nContents of /home/ann/.claude/CLAUDE.md (user's private global instructions):\nBe terse.\n"
        "Contents of /home/ann/shop/CLAUDE.md (project instructions, checked into the codebase):\nUse make.\n"
        "</system-reminder>Ship it"
    )
    first, *rest = session("s")
    files = [{"type": "User", "content": "Be terse."}, {"type": "Project", "content": "Use make."}]
    preamble = "# AGENTS.md instructions\n<INSTRUCTIONS>Be terse.\n--- project-doc ---\nUse make.</INSTRUCTIONS>"
    for lines in (
        [first | {"message": {"role": "user", "content": reminder}}, *rest],
        [first, {"type": "attachment", "sessionId": "s", "attachment": {"files": files}}],
        WRITERS["codex"](preamble, []),
    ):
        assert read_report(lines).transcript.project_instructions == "Use make."
