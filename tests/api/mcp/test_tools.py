import subprocess
import sys

import pytest

from procedures_app.api.mcp import pages
from procedures_app.core.documents.rendering import estimate_tokens
from procedures_app.models import Run
from procedures_app.team_settings import change_settings
from tests.cast import published, run
from tests.contract.interfaces import Mcp, Refused
from tests.needs import ROOT


def test_a_token_is_offered_the_tools_that_it_may_call(owner):
    published(owner)
    offered = {can: Mcp(owner, can).request("tools/list")["tools"] for can in ("use", "report")}
    assert [tool["name"] for tool in offered["use"]] == ["invoke_procedure", "list_procedures", "find_procedure"]
    assert [tool["name"] for tool in offered["report"]] == ["report_run"]
    with pytest.raises(Refused, match="'report'"):
        Mcp(owner, "use").tool("report_run", **run())


def test_a_reported_run_is_marked_self_reported_and_counts_once(owner):
    agent = Mcp(owner, "report", person="ada@example.com")
    assert agent.tool("report_run", **run())["id"] == agent.tool("report_run", **run())["id"] == "run-1"
    assert list(Run.objects.values_list("self_reported", "person")) == [(True, "ada@example.com")]


def test_the_index_keeps_to_the_interfaces_the_teams_and_the_urls_budget(owner):
    for number in range(50):
        published(owner, f"p{number}", trigger="word " * 50)
    agent = Mcp(owner)
    assert 850 < estimate_tokens(agent.index()) <= 950
    assert "more not listed: call find_procedure" in agent.index()
    assert len(agent.names()) == 50
    change_settings(owner, index_budget=500)
    assert 400 < estimate_tokens(agent.index()) <= 500
    answer = agent.ask("POST", "/mcp?budget=5000", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    assert answer["result"]["tools"][0]["description"].count("\n- p") == 50


@pytest.mark.parametrize(("count", "query", "is_first"), [(2, "", False), (15, "", True), (15, "?budget=50", False)])
def test_find_procedure_is_named_first_where_the_index_may_be_cut_and_there_is_room(owner, count, query, is_first):
    for number in range(count):
        published(owner, f"p{number}", trigger="word " * 50)
    answer = Mcp(owner).ask("POST", f"/mcp{query}", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    index = answer["result"]["tools"][0]["description"].partition("\n\n")[2]
    assert ("find_procedure" in index.partition("\n")[0], index.count("\n- p")) == (is_first, 0 if query else count)


def test_every_list_follows_its_cursor_to_the_end(owner, monkeypatch):
    monkeypatch.setattr(pages, "_PAGE_SIZE", 2)
    for name in "dcba":
        published(owner, name)
    agent = Mcp(owner)
    second = agent.tool("list_procedures", cursor=agent.tool("list_procedures")["next"])
    assert ([each["name"] for each in second["procedures"]], second["next"]) == (["c", "d"], None)
    for kind in ("skills", "resources"):
        second = agent.request(f"{kind}/list", cursor=agent.request(f"{kind}/list")["nextCursor"])
        assert [each["uri"] for each in second[kind]] == ["skill://c/SKILL.md", "skill://d/SKILL.md"]
        assert "nextCursor" not in second


def test_starting_loads_neither_the_sdk_nor_strawberry():
    script = "import sys, proclib.wsgi; print(sorted({'mcp', 'strawberry', 'graphql'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True).stdout.strip() == b"[]"
