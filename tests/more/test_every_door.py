"""Each group over HTTP, as MCP tools and through `more`; then through an export, and an erasure."""

import asyncio
import json
import re

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from serving import serving
from support import configure, files_holding, sql

from scrubjay import Memory
from scrubjay.home import Home
from scrubjay.operations import OPERATIONS, diary, graph, sandbox, servers, skills, threads, working
from scrubjay.operations.profiles import Profile
from scrubjay.record import EXTRA_KINDS

WORD = "quillfeather"
GROUPS = diary, graph, sandbox, servers, skills, threads, working
pytestmark = [pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning"), pytest.mark.xdist_group("more")]


def id_in(text):
    return re.search(r"\b[0-9a-hjkmnp-tv-z]{12}\b", text)[0]


def use_graph(call):
    bug, fix = (id_in(call("save", text=text)) for text in ("PDFs are blank.", f"Install the {WORD} fonts."))
    call("link", src=fix, relation="solves", dst=bug)
    call("fact_add", subject="Checkout", predicate="uses", object=WORD, since="2024-01-02")
    call("fact_end", subject="checkout", predicate="uses", at="2025-01-02")
    assert WORD not in call("fact_query", entity="CHECKOUT")
    return [("walk", {"id": bug}), ("fact_query", {"entity": "checkout", "at": "2024-06-01"})]


def use_diary(call):
    call("diary_write", text="Began.", agent="plan")
    call("save_batch", records=[{"text": "Jobs retry."}], diary=f"Tested {WORD}.", agent="build")
    assert WORD not in call("diary_read", agent="plan")
    return [("diary_read", {"agent": "build"})]


def use_working(call):
    first, second = (re.search(r"work-\w+", call("session_start"))[0] for _ in range(2))
    kept = id_in(call("session_note", session=first, text=f"The mailer uses {WORD}."))
    call("session_note", session=first, text="It may be the clock.")
    call("session_commit", session=first, ids=[kept])
    call("session_end", session=first)
    call("session_note", session=second, text=f"Look at {WORD} next.")
    return [("search", {"query": "mailer"}), ("session_status", {"session": second})]


def use_threads(call):
    call("thread_delete", id=id_in(call("thread_create", title="A slip")))
    id = id_in(call("thread_create", title=f"About {WORD}"))
    call("thread_append", id=id, messages=[{"text": f"Let's go with {WORD} instead of Mongo, because it is faster."}])
    call("thread_decompose", id=id)
    assert "A slip" not in call("thread_list")
    return [("thread_list", {}), ("thread_get", {"id": id}), ("search", {"query": "Mongo", "kind": "decision"})]


def use_skills(call):
    for name in ("cut", "gone"):
        call("skill_save", name=name, description=f"For {WORD} releases.", text="Tag it.", files={"a/b.txt": WORD})
    call("skill_delete", name="gone")
    assert "gone" not in call("skill_list")
    reads = {"list": {}, "get": {"name": "cut"}, "file": {"name": "cut", "path": "a/b.txt"}, "search": {"query": "tag"}}
    return [(f"skill_{name}", arguments) for name, arguments in reads.items()]


def use_servers(call):
    call("server_save", name="gone", url="https://docs.shop.test/mcp")
    call("server_import", config={"mcpServers": {"tracker": {"command": WORD, "env": {"KEY": "pecan-value"}}}})
    call("server_delete", name="gone")
    assert not re.search("gone|pecan", call("server_list"))
    return [("server_list", {}), ("server_get", {"name": "tracker"})]


def use_sandbox(call):
    call("save", text="Walnuts are brown.")
    call("sandbox_load", session="s", query="walnuts")
    call("sandbox_set", session="s", name="half", value=WORD[:5])
    assert "Walnuts" in call("sandbox_exec", session="s", code=f"word = half + '{WORD[5:]}'; records[0]['text']")
    assert "word" in call("sandbox_checkpoint", session="s")
    return [("sandbox_inspect", {"session": "s", "name": "word"}), ("sandbox_status", {"session": "s"})]


USES = pytest.mark.parametrize(
    "use", [use_graph, use_diary, use_working, use_threads, use_skills, use_servers, use_sandbox]
)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    (home := Home(tmp_path_factory.mktemp("served"))).create()
    configure(home, sandboxEnabled=True, semanticSearchEnabled=False)
    with serving(home) as worker:
        yield worker, home.mcp_key.read_text()


def over_mcp(worker, key, query, tool, arguments):
    async def call():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as http,
            Client(streamable_http_client(f"{worker.url}/mcp?{query}", http_client=http)) as client,
        ):
            result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    return asyncio.run(call())


@USES
@pytest.mark.parametrize("door", ["http", "mcp", "more"])
def test_it_works_through_each_door(served, door, use):
    (worker, key), project = served, f"{door}-{use.__name__}"

    def call(tool, /, **arguments):
        if door == "http":
            return json.dumps(worker.post(f"/api/memory/{tool}", {**arguments, "project": project}))
        if door == "mcp":
            return over_mcp(worker, key, f"project={project}&profile=full", tool, arguments)
        return over_mcp(worker, key, f"project={project}", "more", {"name": tool, "arguments": arguments})

    for tool, arguments in use(call):
        assert WORD in call(tool, **arguments)


def calling(memory):
    def call(tool, /, **arguments):
        return json.dumps(OPERATIONS[tool].call(memory, json.dumps({**arguments, "project": "shop"})).data, default=str)

    return call


@USES
def test_it_survives_an_export(shop, tmp_path, use):
    reads = use(calling(shop))
    shop.export(tmp_path / "all.jsonl")
    (other := Home(tmp_path / "other")).create()
    configure(other, sandboxEnabled=True)
    with Memory.open(other.path) as memory:
        assert not memory.import_from("jsonl", tmp_path / "all.jsonl").problems
        assert not memory.import_from("jsonl", tmp_path / "all.jsonl").added
        for tool, arguments in reads:
            assert WORD in (there := calling(memory)(tool, **arguments)) and there == calling(shop)(tool, **arguments)


@USES
def test_erasing_leaves_nothing(shop, home, tmp_path, use):
    use(calling(shop))
    for each in shop.skill_list():
        shop.skill_activate(each.name)
    for each in shop.server_list():
        shop.server_activate(each.name)
    shop.catch_up(), shop.backup(), shop.export(tmp_path / "all.jsonl")
    assert len(files_holding(home, WORD)) > 1
    # Only those that stand alone, so that the others have to go with them.
    tops = sql(home.database, "select id from record where parent is null and status != 'erased'")
    assert not shop.forget([id for (id,) in tops], hard=True).uncleaned
    shop.import_from("jsonl", tmp_path / "all.jsonl")
    assert files_holding(home, WORD) == [] and not sql(home.database, "select * from link")


def test_none_of_it_is_in_every_request():
    offered = json.dumps([(tool.description, schema) for tool, schema in Profile.of(["core"]).schemas()])
    names = [each.name for group in GROUPS for each in group.TABLE]
    assert not [name for name in (*names, *set(EXTRA_KINDS) - {"file"}) if f'"{name}"' in offered]
