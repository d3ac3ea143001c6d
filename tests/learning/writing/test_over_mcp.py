"""The official SDK's client, with a token that can only propose."""

import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.learning.writing.job import GOOD, cites, release
from tests.live import Live

pytestmark = pytest.mark.one_database


def test_an_agent_gets_the_prompt_reads_a_brief_mends_a_refusal_and_proposes(tmp_path):
    async def write_up(url, token):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            tools = [tool.name for tool in (await client.list_tools()).tools]
            assert tools == ["list_briefs", "get_brief", "propose_draft"]
            (prompt,) = (await client.list_prompts()).prompts
            assert "list_briefs" in (await client.get_prompt(prompt.name)).messages[0].content.text
            listed = (await client.call_tool("list_briefs", {})).structured_content["results"]
            (pending,) = [each for each in listed if each["kind"] == "workflow"]
            brief = json.loads((await client.call_tool("get_brief", {"id": pending["id"]})).content[0].text)
            proposal = {"id": brief["id"], "revision": brief["revision"], **GOOD}
            refused = await client.call_tool("propose_draft", proposal | {"citations": cites("steps.0", 0)})
            assert refused.is_error and "pitfalls.0: Cite" in refused.content[0].text
            return (await client.call_tool("propose_draft", proposal)).structured_content

    (tmp_path / "runs.json").write_text(json.dumps([release(0), release(1)]))
    with Live(tmp_path) as live:
        live.run("learn", tmp_path / "runs.json")
        live.serve("--no-worker")
        assert asyncio.run(write_up(live.url, live.token("default", "propose"))) == {"status": "applied"}
