"""What people bring from the tools in docs/coming-from.md."""

import json
import re

import pytest
from support import history, scrubjay

from scrubjay import remote
from scrubjay.operations import TOOLS, call_tool, find, find_tool
from scrubjay.settings import Settings
from scrubjay.worker.server import reachable


@pytest.fixture
def call(keyword_memory):
    return lambda name, **given: find(name).call(keyword_memory, json.dumps({"project": "shop", **given})).data


def test_a_palaces_calls_work_as_they_are(call, keyword_memory, tmp_path):
    items = [
        {"wing": "wing_user", "room": "preferences", "content": "Short answers."},
        {"wing": "wing_project", "room": "decisions", "content": "Bun for builds."},
    ]
    liked, chosen = call("checkpoint", items=items)["ids"]
    assert keyword_memory.briefing(project="blog").ids == (liked,) and call("decisions")["hits"][0]["id"] == chosen
    call("kg_add", subject="shop", predicate="uses", object="bun")
    assert call("kg_query", entity="Bun")["facts"][0]["subject"] == "shop"
    keyword_memory.import_from("jsonl", path := history(tmp_path / "old.jsonl", {"text": "Bun is quick to start."}))
    [hit] = call("search", query="bun", source_file=str(path))["hits"]
    assert call("delete_by_source", source_file=str(path))["ids"] == call("delete", id=hit["id"])["ids"] == [hit["id"]]


def test_a_persons_global_note_is_in_every_briefing(keyword_memory):
    saving = {"content": "My machine runs NixOS.", "type": "fact"}
    id = call_tool(keyword_memory, find_tool("memextend_save_global"), saving, {"project": "shop"}).data["id"]
    assert id in keyword_memory.context(project="blog").ids


def test_notes_are_imported_once_as_notes(keyword_memory, tmp_path):
    lines = [
        {
            "project": "shop",
            "type": "Decision",
            "tags": ["role"],
            "time": None,
            "content": "We build with Bun. <private>Zanzibarro</private>",
        },
        {"project": "shop", "kind": "rule", "text": "Sign tags.", "scope": "user", "time": "2024-05-06T07:00:00"},
        {"project": "shop", "kind": "memo", "text": "What?"},
    ]
    (path := tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, lines)))
    first, again = (keyword_memory.import_from("jsonl", path) for _ in range(2))
    assert (first.added, again.added) == (2, 0) and ":3: kind" in first.problems[0]
    assert "2024-05-06 user rule] Sign tags." in keyword_memory.briefing(project="blog").text
    [hit] = keyword_memory.search("bun", kind="decision", project="shop")
    assert "zanzibarro" not in str(hit).lower()


def test_the_section_for_agents_names_only_tools_that_exist():
    named = set(re.findall(r"`([a-z_]+)`", scrubjay("agents-md").stdout))
    assert {"search", "save", "context"} <= named
    assert named <= {"scrubjay", *TOOLS, *(name for tool in TOOLS.values() for name in tool.arguments.model_fields)}


def test_read_only_injection_injects():
    assert Settings(injectionMode="auto-readonly").injects


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
        ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        ("https://openrouter.ai.test/v1", "OPENAI_API_KEY"),
    ],
)
def test_an_embedding_server_gets_its_own_key(url, variable):
    assert remote.key_variable(url) == variable


@pytest.mark.parametrize(("bind", "host"), [("0.0.0.0", "127.0.0.1"), ("::", "::1"), ("127.0.0.2", "127.0.0.2")])
def test_a_worker_on_every_address_is_called_on_loopback(bind, host):
    assert reachable(bind) == host
