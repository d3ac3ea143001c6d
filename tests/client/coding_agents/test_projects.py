"""A project's guide, skills and sessions stay with its repository."""

import json
import socket
import uuid

import pytest

from procedures_app.core.transcripts.reading import read_report
from proclib.client import Client
from proclib.client.adapters.base import Adapter
from proclib.client.hooks import guide
from proclib.client.hosts import HOSTS
from tests.client.coding_agents.machine import SKILL, session_lines
from tests.client.coding_agents.test_hooks import CLAUDE, age, change_setup
from tests.client.test_client import cut_off
from tests.live import free_port, wait_for

pytestmark = pytest.mark.one_database

RULE = "Add a changeset to every change."
FIX = '`get_order` fails with "Order ids start with W". Put a W before the number.'


class Project:
    """A new project with a published guide."""

    def __init__(self, live):
        self.live, self.name = live, f"shop-{uuid.uuid4().hex[:8]}"
        self.guide = f"{self.name}-guide"
        draft = {"name": self.guide, "description": "How to work here.", "rules": [RULE], "further_fixes": [FIX]}
        made = live.curator.post("/api/v1/library", json={"draft": draft, "project": self.name, "kind": "guide"})
        self.address = f"/api/v1/library/{made.json()['id']}"
        live.curator.post(f"{self.address}/publish", json={"revision": 1}).raise_for_status()

    def uses(self):
        """The run of each use."""
        query = f"Use.objects.filter(version__procedure={self.address.rpartition('/')[2]})"
        return self.live.run("shell", "-v0", "-c", f"print(*{query}.values_list('run_id', flat=True))").stdout.split()


@pytest.fixture
def shop(live, machine):
    project = Project(live)
    machine.git("remote", "add", "origin", f"https://kim:SECRET@example.com/acme/{project.name}.git")
    return project


@pytest.fixture
def worktree(machine):
    machine.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-q", "--allow-empty", "-m", "Start")
    machine.git("worktree", "add", "-q", machine.folder / "davao")
    return machine.folder / "davao"


def context_of(output):
    output = json.loads(output or "{}")
    return output.get("hookSpecificOutput", {}).get("additionalContext") or output.get("additional_context", "")


@pytest.mark.parametrize("host", HOSTS)
def test_a_start_hook_gives_the_guide_in_every_worktree_as_a_use_of_the_session(machine, shop, worktree, host):
    assert f"name is {shop.name}." in machine.setup(host)
    transcript = machine.transcript(1, host=host)
    loaded = context_of(machine.hook(host, "start", transcript, cwd=worktree))
    call = {"session_id": transcript.stem, "tool_name": "get_order", "tool_response": "Order ids start with W."}
    assert (
        RULE in loaded and FIX not in loaded and FIX in context_of(machine.hook(host, "call", event=json.dumps(call)))
    )
    machine.hook(host, "end", transcript, cwd=worktree)
    machine.wait_until_sent(transcript, 1)
    assert machine.stored(transcript)["project"] == shop.name and wait_for(shop.uses) == [transcript.stem]
    assert shop.guide in json.dumps(machine.mcp(host, ("tools/list", {}), cwd=worktree))


def test_an_unrelated_repository_of_the_same_name_gets_neither_the_guide_nor_the_skills(machine, shop):
    machine.setup(CLAUDE)
    first, second = machine.transcript(1), machine.transcript(1)
    machine.hook(CLAUDE, "end", first)
    machine.wait_until_sent(first, 1)
    machine.project = machine.new_project("namesake")
    machine.git("remote", "add", "origin", f"git@example.com:globex/{shop.name}.git")
    machine.setup(CLAUDE)
    assert RULE not in context_of(machine.hook(CLAUDE, "start", second))
    assert shop.guide not in json.dumps(machine.mcp(CLAUDE, ("tools/list", {})))
    assert list(machine.project.rglob(SKILL)) and not list(machine.project.rglob(shop.guide))
    machine.hook(CLAUDE, "end", second)
    machine.wait_until_sent(second, 1)
    assert machine.stored(second)["project"] == f"globex/{shop.name}"


def test_with_user_each_repository_gets_its_own_and_the_users_skills_get_none(machine, shop):
    other, file = machine.new_project("other"), machine.home / ".claude/settings.json"
    machine.setup(CLAUDE, "--user", PROCLIB_PROJECT=shop.name)
    killed = machine.transcript(1)
    assert RULE in context_of(machine.hook(CLAUDE, "start", killed, file=file))
    age(killed, 3_600)
    assert context_of(machine.hook(CLAUDE, "start", cwd=other, file=file)) == ""
    machine.wait_until_sent(killed, 1)
    assert machine.stored(killed)["project"] == shop.name
    skills = {each.name for each in (machine.home / ".claude/skills").iterdir()}
    assert SKILL in skills and shop.guide not in skills


def test_setup_keeps_the_name_that_it_is_given(machine, live):
    named = Project(live)
    machine.setup(CLAUDE, "--project", named.name)
    assert RULE in context_of(machine.hook(CLAUDE, "start"))
    assert (machine.project / ".claude/skills" / named.guide).is_dir()
    assert "not both" in machine.client("setup", CLAUDE, "--user", "--project", "a").stderr


def test_while_the_server_is_away_a_project_gets_its_own_copy_which_counts_later(machine, live, shop):
    other, file = machine.new_project("other"), machine.home / ".claude/settings.json"
    machine.setup(CLAUDE, "--user")
    machine.hook(CLAUDE, "start", file=file)
    transcript = machine.transcript(1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        change_setup(machine, url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert RULE in context_of(machine.hook(CLAUDE, "start", transcript, file=file))
    assert machine.hook(CLAUDE, "start", cwd=other, file=file) == ""
    age(*machine.state.rglob("*.guide"), guide.MAX_STALE_SECONDS + 1)
    assert machine.hook(CLAUDE, "start", file=file) == ""
    change_setup(machine, url=live.url)
    machine.hook(CLAUDE, "end", transcript, file=file)
    machine.wait_until_sent(transcript, 1)
    assert transcript.stem in shop.uses()


def test_a_guide_that_was_unpublished_leaves_no_copy(machine, live, shop):
    machine.setup(CLAUDE)
    assert RULE in machine.hook(CLAUDE, "start")
    live.curator.post(f"{shop.address}/unpublish")
    assert RULE not in machine.hook(CLAUDE, "start")
    change_setup(machine, url=f"http://127.0.0.1:{free_port()}")
    assert RULE not in machine.hook(CLAUDE, "start")


def test_sync_takes_the_project_from_where_it_writes(machine, shop, worktree):
    def gets_the_guide(folder, *options, **more):
        assert machine.client("sync", folder, *options, **more).returncode == 0 and (folder / SKILL).is_dir()
        return (folder / shop.guide).exists()

    other = machine.new_project("other")
    assert gets_the_guide(worktree / ".claude/skills", cwd=other)
    assert not gets_the_guide(other / ".claude/skills") and not gets_the_guide(machine.folder / "plain")
    assert gets_the_guide(machine.folder / "plain", "--project", shop.name)
    (machine.home / ".agents").symlink_to(machine.project)
    for name in (".claude/skills", ".agents/skills", ".config/opencode/skills"):
        assert not gets_the_guide(machine.home / name, PROCLIB_PROJECT=shop.name)
        assert "Every project" in machine.client("sync", machine.home / name, "--project", shop.name).stderr


def test_report_names_a_project_only_when_told_to_or_for_a_hooks_session(machine, shop):
    old, named, hooked = (machine.transcript(1) for _ in range(3))
    machine.client("report", old)
    machine.client("report", named, "--project", "Billing")
    event = json.dumps({"transcript_path": str(hooked), "cwd": str(machine.project)})
    machine.client("report", "--hook", stdin=event, cwd=machine.home)
    assert [machine.stored(each)["project"] for each in (old, named, hooked)] == [None, "billing", shop.name]


def test_a_remote_in_a_log_is_sent_without_its_credentials():
    start, *_ = session_lines("codex", "s", 0)
    start["payload"]["git"] = {"repository_url": "https://kim:SECRET@example.com/shop.git"}
    assert HOSTS["codex"].reduced(start)["payload"]["git"] == {"repository_url": "https://example.com/shop.git"}


def test_an_adapter_loads_the_guide_once_for_each_run_and_keeps_copies_by_project(live):
    shop, adapter = Project(live), Adapter(Client(live.url, live.key, timeout=30))
    with adapter.run(id="in-the-shop", project=shop.name):
        assert RULE in adapter.prompt() and RULE in adapter.prompt()
    assert RULE in adapter.client.acting_for(project=shop.name).prompt()  # Outside a run, this is no use.
    assert RULE not in adapter.prompt() and wait_for(shop.uses) == ["in-the-shop"]
    cut_off(adapter.client)
    asked = []
    adapter.client._http.event_hooks["request"] = [asked.append]
    with adapter.run("Tidy up", id="from-the-copy", project=shop.name) as run:
        assert RULE in adapter.prompt() and len(asked) == 1
        run.tool_calls.append({"tool": "ls"})
    assert adapter.client.acting_for(project="other").prompt() == ""
    assert adapter.client.flush() and "from-the-copy" in shop.uses()
    assert live.curator.get("/api/v1/runs/from-the-copy").json()["project"] == shop.name


@pytest.mark.parametrize("texts", [["{guide}\n\nTidy up"], ["{guide}", "Tidy up"]])
def test_the_guide_that_gemini_cli_logs_before_a_prompt_is_not_the_request(texts):
    said = [text.format(guide=f"<hook_context>{RULE}</hook_context>") for text in texts]
    lines = [{"id": text, "type": "user", "content": [{"text": text}]} for text in said]
    transcript = read_report([{"sessionId": "s", "projectHash": "p"}, *lines]).transcript
    assert transcript.request == "Tidy up" and RULE not in transcript.model_dump_json()
