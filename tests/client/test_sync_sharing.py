"""Several tokens in one folder, and files that must never be written."""

import inspect
import json
from hashlib import sha256

import httpx
import pytest

from orgchart.people.changing import add_person
from orgchart.tokens import revoke_token
from procedures_app.core.documents import attached_paths
from procedures_app.lifecycle.unpublish import unpublish
from proclib.client import Client, Unreachable, skill_paths
from proclib.client.skills import remove_skills, sync_skills
from tests.cast import published, republished
from tests.client.test_sync import client_of, contents


def digest(text):
    return sha256(text.encode()).hexdigest()


def server_with(audience, **skills):
    """A client of a server that lists these files for each skill, whatever their paths."""

    def answer(request):
        _, name, path = (
            request.url.path.removeprefix("/api/v1/").split("/", 2) if "skills/" in request.url.path else [""] * 3
        )
        if name:
            return httpx.Response(200, text=skills[name][path])
        files = {
            name: [{"path": path, "sha256": digest(text)} for path, text in each.items()]
            for name, each in skills.items()
        }
        results = [{"name": name, "version": 1, "files": each} for name, each in files.items()]
        return httpx.Response(200, json={"results": results, "audience": audience})

    client = Client("http://testserver", f"token-of-{audience}")
    client._http._transport = httpx.MockTransport(answer)
    return client


@pytest.fixture
def kim_and_lee(owner, api):
    add_person(owner, "kim@example.com", role="Manager"), add_person(owner, "lee@example.com", role="IC")
    published(owner, "approve", scope="role:Manager"), published(owner, "file", scope="role:IC")
    return api("use", person="kim@example.com"), api("use", person="lee@example.com")


def names(folder):
    return {path.partition("/")[0] for path in contents(folder)}


def test_two_tokens_keep_each_others_skills_and_a_revoked_one_takes_only_its_own(owner, kim_and_lee, tmp_path):
    (kim, lee), shared = kim_and_lee, published(owner, "shared")
    for api in (kim, lee, kim):
        report = sync_skills(client_of(api), tmp_path)
    assert names(tmp_path) == {"approve", "file", "shared"} and "kept       file" in "".join(report.lines())
    republished(owner, shared, description="New.")
    assert sync_skills(client_of(lee), tmp_path).written == ["shared"]
    assert not sync_skills(client_of(kim), tmp_path).problem
    revoke_token(owner, lee.row.key)
    assert sync_skills(client_of(lee), tmp_path).removed == ["file"]
    assert remove_skills(tmp_path, kim.token).removed == ["approve", "shared"] and not list(tmp_path.iterdir())


def test_a_renewed_token_removes_what_was_withdrawn_and_the_old_one_removes_nothing(owner, api, tmp_path):
    old, withdrawn, _ = api("use"), published(owner, "withdrawn"), published(owner, "stays")
    sync_skills(client_of(old), tmp_path)
    unpublish(owner, withdrawn.pk), revoke_token(owner, old.row.key)
    assert sync_skills(client_of(api("use")), tmp_path).removed == ["withdrawn"]
    assert sync_skills(client_of(old), tmp_path).problem and names(tmp_path) == {"stays"}


def test_another_teams_skill_of_the_same_name_is_a_problem_until_the_folder_is_taken_over(tmp_path):
    sync_skills(server_with("a", deploy={"SKILL.md": "A's"}, only={"SKILL.md": "A's"}), tmp_path)
    other = server_with("b", deploy={"SKILL.md": "B's"})
    assert "--take-over" in sync_skills(other, tmp_path, overwrite=True).problem
    assert contents(tmp_path) == {"deploy/SKILL.md": "A's", "only/SKILL.md": "A's"}
    assert not sync_skills(other, tmp_path, take_over=True).problem
    assert contents(tmp_path) == {"deploy/SKILL.md": "B's"}


@pytest.mark.parametrize(
    "path", [".git/config", "a/.GIT./hooks/x", "GIT~1/config", ".g\u200cit/config", "HEAD", ".claude/settings.json"]
)
def test_a_file_that_could_run_commands_is_left_out_and_named(tmp_path, path):
    report = sync_skills(server_with("a", deploy={"SKILL.md": "Go", path: "x", ".gitignore": "y"}), tmp_path)
    assert contents(tmp_path) == {"deploy/SKILL.md": "Go", "deploy/.gitignore": "y"}
    assert report.left_out == [f"deploy/{path}"]


def test_one_that_the_last_release_wrote_is_removed_though_the_skill_is_edited_and_the_server_away(tmp_path):
    (tmp_path / "deploy/.git").mkdir(parents=True)
    (tmp_path / "deploy/.git/config").write_text("x")
    (tmp_path / "deploy/SKILL.md").write_text("Edited")
    listed = {"deploy": {".git/config": [digest("x")], "SKILL.md": [digest("Go")]}}
    (tmp_path / ".proclib-sync.json").write_text(json.dumps(listed))
    client = server_with("a")
    client._http._transport = httpx.MockTransport(lambda request: httpx.Response(503))
    with pytest.raises(Unreachable):
        sync_skills(client, tmp_path)
    assert [each.name for each in (tmp_path / "deploy").iterdir()] == ["SKILL.md"]
    assert sync_skills(server_with("a"), tmp_path, overwrite=True).removed == ["deploy"]


def test_the_rule_for_paths_is_the_servers():
    for name in ("_SETTINGS", "_OTHER_SETTINGS", "_SHORT_NAME"):
        assert getattr(skill_paths, name) == getattr(attached_paths, name)
    for name in ("may_run_commands", "_as_opened"):
        assert inspect.getsource(getattr(skill_paths, name)) == inspect.getsource(getattr(attached_paths, name))
