"""MCP, through the SDK's own client."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager

import httpx2
import mcp_types as types
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from serving import send, serving, start
from support import repository, scrubjay

from scrubjay.operations import CORE
from scrubjay.worker import lifecycle

pytestmark = pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")
NOTE = "The courier for the harbour office is Fennimore Freight."


@pytest.fixture(autouse=True)
def by_keyword(monkeypatch):
    monkeypatch.setenv("SCRUBJAY_SEMANTIC_SEARCH_ENABLED", "false")


def on_stdio(folder, *flags, **options):
    arguments = ["-m", "scrubjay", "start-mcp", *flags]
    return Client(
        StdioServerParameters(command=sys.executable, args=arguments, cwd=folder, env=dict(os.environ)), **options
    )


@asynccontextmanager
async def on_http(worker, key, query, **options):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as http,
        Client(streamable_http_client(f"{worker.url}/mcp?{query}", http_client=http), **options) as client,
    ):
        yield client


async def said(client, tool, failed=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == failed, result.content
    return result.content[0].text


def test_stdio_starts_the_worker_and_keeps_to_its_folders_project(home, tmp_path):
    shop = repository(tmp_path / "shop")

    async def work():
        async with on_stdio(shop) as client:
            tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            assert tuple(tools) == CORE and len(client.instructions) < 300
            assert [name for name in tools if tools[name].read_only_hint] == ["search", "timeline", "get", "context"]
            assert [name for name in tools if tools[name].destructive_hint] == ["forget", "more"]
            id = (await said(client, "save", text=NOTE, project="other"))[-13:-1]
            lifecycle.stop(home)
            assert NOTE in await said(client, "search", query="courier")
            assert "cannot erase" in await said(client, "forget", True, ids=[id], hard=True)
            with pytest.raises(MCPError, match="Only the user"):
                await said(client, "trash_empty")
            assert "query: Field required" in await said(client, "search", True)
            assert "origin: Extra" in await said(client, "save", True, text="Note", origin="user")
            [record] = lifecycle.running(home).call("get", ids=[id])["records"]
            assert (record["project"], record["origin"]) == ("shop", "agent")
            scrubjay("off", cwd=shop)
            assert "switched memory off" in await said(client, "get", True, ids=[id])

    asyncio.run(work())


def test_a_client_that_starts_in_no_project_goes_by_its_roots_or_names_one(home, user_folder, tmp_path):
    shop = repository(tmp_path / "my shop")

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=shop.as_uri())])

    async def work():
        for mode in ("legacy", "auto"):
            async with on_stdio(
                user_folder, "--profile", "whoAmI,recall", mode=mode, list_roots_callback=roots
            ) as client:
                assert "project: my shop" in await said(client, "whoAmI")
                with pytest.raises(MCPError, match="not in this profile"):
                    await said(client, "save", text=NOTE)
        async with on_stdio(user_folder) as client:
            assert "directory" in (await client.list_tools()).tools[0].input_schema["properties"]
            assert "Say which project" in await said(client, "save", True, text=NOTE)
            assert "Saved" in await said(client, "save", text=NOTE, directory=str(shop))

    asyncio.run(work())
    assert "There is no tool 'serch'" in scrubjay("start-mcp", "--profile", "serch", code=2).stderr


def test_http_takes_a_key_that_outlasts_the_worker_and_opens_nothing_else(home):
    start(home)
    key = home.mcp_key.read_text()
    lifecycle.stop(home)

    async def work(worker):
        async with on_http(worker, key, "project=shop&profile=full", mode="legacy") as client:
            assert "save_batch" in [tool.name for tool in (await client.list_tools()).tools]
            await said(client, "save_batch", records=[{"text": NOTE}])
        async with on_http(worker, worker.token, "project=shop") as client:
            assert "agent fact" in await said(client, "search", query="courier")
            assert "may_erase: False" in await said(client, "more", name="whoami")

    with serving(home) as worker:
        asyncio.run(work(worker))
        assert send(worker, "/api/memory/status", {}, {"Authorization": f"Bearer {key}"})[0] == 401
        assert send(worker, "/mcp", {}, {"Authorization": None})[0] == 401
        assert send(worker, "/mcp", {}, {"Origin": "http://shop.test"})[0] == 403
        assert send(worker, "/mcp?profile=serch", {})[0] == 400
    assert home.log.read_text() == ""
