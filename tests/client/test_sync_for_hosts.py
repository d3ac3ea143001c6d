"""What `sync` writes for the host that reads the folder."""

import json
import re

import httpx
import pytest
from skills_ref import validate

from procedures_app.core.documents.scanning import scan
from procedures_app.core.formats.skills.skill_reading import read_skill
from procedures_app.core.formats.skills.skill_writing import exported_skill_text, synced_skill
from procedures_app.models import Procedure
from procedures_app.transfer.importing import import_paths
from proclib.client import Unreachable
from proclib.client.setups import project_skills, skills, stored
from proclib.client.setups.skill_folders import rules_for
from proclib.client.skills import sync_skills
from tests.cast import published
from tests.client.test_sync import client_of, contents, parts

FEE = "Charge a fee of $2, or $10.50, with `WHERE id = $1`. $ARGUMENTS stays."
TEMPLATE = b"---\nname: init\ndescription: Starts.\n---\n\nBranch: !`git branch`\n\nFix $ARGUMENTS, first $0.\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PROCLIB_CLIENT_HOME", str(tmp_path / "state"))
    for name in ("CLAUDE_CONFIG_DIR", "SLASH_COMMAND_TOOL_CHAR_BUDGET"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture
def claude(tmp_path):
    return tmp_path / "shop/.claude/skills"


@pytest.fixture
def sync(api):
    client = client_of(api("use"))
    return lambda folder: sync_skills(client, folder, rules_for(folder, client._token))


def test_placeholders_are_escaped_for_claude_code_alone_and_import_again_unchanged(owner, sync, claude, tmp_path):
    published(owner, rules=[FEE])
    codex = tmp_path / "shop/.agents/skills"
    sync(claude), sync(codex)
    assert FEE.replace("$", "\\$") in contents(claude)["refund-order/SKILL.md"]
    assert FEE in contents(codex)["refund-order/SKILL.md"]
    assert import_paths(owner, [claude / "refund-order"]).counts["unchanged"] == 1


def test_a_folder_that_claude_code_reads_through_a_link_is_written_for_it(claude, tmp_path):
    (codex := tmp_path / "shop/.agents/skills").mkdir(parents=True)
    claude.parent.mkdir()
    claude.symlink_to(codex)
    assert not rules_for(codex, "token").verbatim and not rules_for(tmp_path / "plugin/skills", "token").verbatim


@pytest.mark.parametrize("text", ["Run !`make`.", "```!\nmake\n```", 'awk "{print \\$1}"', "${CLAUDE_SESSION_ID}"])
def test_text_that_has_no_escape_is_in_a_file_that_the_skill_names(owner, sync, claude, text):
    published(owner, overview=text)
    sync(claude)
    files = contents(claude / "refund-order")
    assert text in files["proclib-text.md"] and "`proclib-text.md`" in files["SKILL.md"]
    assert not re.search(r"[!$]", parts(files["SKILL.md"])[1].partition("<!--")[0])


def test_a_procedure_named_as_a_command_gets_another_name(owner, sync, claude):
    for name in ("clear", "init", "init-procedure"):
        published(owner, name)
    report = sync(claude)
    assert report.written == ["clear-procedure", "init-procedure"] and list(report.left_to_find) == ["init"]
    assert validate(claude / "clear-procedure") == [] and "/clear stays" in "".join(report.lines())
    assert "<!-- proclib: clear version 1 -->" in contents(claude)["clear-procedure/SKILL.md"]


def test_an_imported_template_keeps_its_meaning_through_an_export_and_the_scan_says_so():
    document = read_skill(exported_skill_text(read_skill(TEMPLATE, "init").document).encode(), "init").document
    skill = synced_skill(document, 1)
    assert skill.name == "init" and parts(TEMPLATE.decode())[1] in skill.texts["SKILL.md"]
    found = [(each.rule, each.blocks) for each in scan(document, {})]
    assert found == [("replaced-command", False), ("command-on-load", False), ("placeholder", False)]


@pytest.mark.parametrize(("key", "written"), [("", "of \\$2"), ("argument-hint: amount\n", "of $2")])
def test_an_imported_price_is_a_placeholder_only_in_a_skill_that_takes_arguments(key, written):
    document = read_skill(f"---\nname: fee\ndescription: Fees.\n{key}---\nA fee of $2.\n".encode(), "fee").document
    assert written in synced_skill(document, 1).texts["SKILL.md"] and bool(scan(document, {})) == bool(key)


def test_what_the_list_has_no_room_for_is_left_to_find_procedure_but_for_pins(owner, sync, claude, tmp_path):
    for name in "abcd":
        published(owner, name, description="Long. " * 100, trigger="")
    published(owner, "by-hand", description="Long. " * 100, metadata={"disable-model-invocation": True})
    Procedure.objects.filter(name="d").update(pinned=True)
    report = sync(claude)
    assert report.written == ["a", "by-hand", "d"] and "left to find_procedure: b, c. " in report.lines()[-2]
    assert len(sync(tmp_path / "no hosts").written) == 5
    (claude.parent / "settings.json").write_text(json.dumps({"skillListingBudgetFraction": 0.02}))
    assert sync(claude).written == ["b", "c"]
    (claude.parent / "settings.json").write_text(json.dumps({"skillListingBudgetFraction": 0.001}))
    assert sync(claude).removed == ["a", "b", "c"]


class TestTheUsersSkills:
    @pytest.fixture
    def users(self, owner, api, home, monkeypatch):
        published(owner, "deploy"), published(owner, "tidy")
        agent = api("use")
        self.clients = {agent.token: lambda: client_of(agent)}
        monkeypatch.setattr(skills, "Client", lambda url, token, **more: self.clients[token]())
        setup = stored.Setup("claude-code", None, "", agent.token, ["use"], {}, str(home / ".claude/skills"), [])
        stored.save(stored.Stored([setup], []))
        assert skills.sync(setup).written == ["deploy", "tidy"]
        return setup

    def test_give_way_to_the_procedure_of_a_projects_setup_even_if_it_has_no_room(self, users, api, home, claude):
        def other_team():
            client, listed = client_of(api("use")), {"name": "deploy", "files": [], "description_length": 9_000}
            client._http._transport = httpx.MockTransport(lambda _: httpx.Response(200, json={"results": [listed]}))
            return client

        claude.mkdir(parents=True)
        self.clients["other"] = other_team
        projects = users._replace(project=str(claude.parent.parent), token="other", skills=str(claude))
        stored.save(stored.Stored([users, projects], []))
        assert skills.sync(projects).removed == [str(home / ".claude/skills/deploy")]
        assert list(skills.sync(users).left_to_find) == ["deploy"]
        stored.save(stored.Stored([users], []))
        assert skills.sync(users).written == ["deploy"]

    def test_give_way_to_a_repositorys_own_skill_while_the_server_is_away(self, users, api, home, claude):
        (claude / "deploy").mkdir(parents=True)
        (claude / "deploy/SKILL.md").write_text("Ours")
        project_skills.note_project(users, claude.parent.parent)
        away = client_of(api("use"))
        away._http._transport = httpx.MockTransport(lambda _: httpx.Response(503))
        self.clients[users.token] = lambda: away
        with pytest.raises(Unreachable):
            skills.sync(users)
        assert list(contents(home / ".claude/skills")) == ["tidy/SKILL.md"]

    def test_give_way_to_a_projects_procedure_in_the_same_library(self, users, api):
        curator, draft = api("curate"), {"name": "deploy", "description": "The shop's.", "rules": ["Wait."]}
        made = curator.post("/library", {"draft": draft, "project": "shop"}).json()
        curator.post(f"/library/{made['id']}/publish", {"revision": 1})
        assert skills.sync(users).removed == ["deploy"]
