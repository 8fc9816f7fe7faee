"""The operations as a person and as a model have them, through the worker's routes."""

import json
import re

import pytest
from opencode_databases import OpenCode1
from support import configure, files_holding

from scrubjay.errors import BadInput, NotFound
from scrubjay.opencode.policy import policy_of
from scrubjay.operations import ALIASES, CORE, OPERATIONS, TOOLS
from scrubjay.operations.profiles import Profile
from scrubjay.settings import Settings

COURIER = "The courier for the harbour office is Fennimore Freight."
NEW_COURIER = "The courier for the harbour office is Quillon Cargo."
pytestmark = pytest.mark.parametrize("host", [OpenCode1], indirect=True)


def id_in(text):
    return re.search(r"Saved as (\w+)", text)[1]


def test_a_batch_is_stored_whole_or_not_at_all(doors):
    with pytest.raises(BadInput, match=r"records\.1: There is nothing to save"):
        doors.api("save_batch", records=[{"text": COURIER}, {"text": "<private>all</private>"}])
    with pytest.raises(BadInput, match=r"records\.1\.kind"):
        doors.api("save_batch", records=[{"text": COURIER}, {"text": "Note", "kind": "gossip"}])
    assert doors.api("status")["records"] == 0
    ids = doors.api("save_batch", items=[{"text": COURIER}, {"content": "Walnuts.", "type": "decision"}])["ids"]
    assert [each["kind"] for each in doors.api("get", ids=ids)["records"]] == ["fact", "decision"]


def test_an_update_supersedes_and_its_versions_are_forgotten_together(doors, home):
    old = doors.api("save", text=COURIER, kind="rule", tags="post", files="src/ship.py")["id"]
    new = doors.api("update", id=old, text=NEW_COURIER)["id"]
    before, after = doors.api("get", ids=[old, new])["records"]
    assert (before["status"], before["text"], after["text"]) == ("superseded", COURIER, NEW_COURIER)
    assert (after["kind"], after["tags"], after["files"]) == ("rule", ("post",), ("src/ship.py",))
    question = "Which courier serves the harbour office?"
    for given in (doors.api("context", query=question)["text"], doors.service.recall(question, project="shop").text):
        assert "Quillon" in given and "Fennimore" not in given
    assert f"user rule, superseded] {COURIER}" in doors.tool("search", query="Fennimore")
    with pytest.raises(BadInput, match="is superseded"):
        doors.api("update", id=old, text="Again.")
    with pytest.raises(BadInput, match="Say what to change"):
        doors.api("update", id=new)

    assert set(doors.api("forget", ids=new)["ids"]) == {old, new} and doors.api("status")["records"] == 0
    doors.api("restore", ids=new)
    assert doors.api("status")["records"] == 2
    doors.api("forget", ids=new, hard=True)
    assert not files_holding(home, "fennimore")


def test_a_model_can_neither_erase_nor_speak_for_the_user(doors):
    users = doors.api("save", text=COURIER, kind="rule")["id"]
    refused = [
        ("forget", {"ids": [users], "hard": True}),
        ("forget_source", {"source": "save", "hard": True, "dry_run": False}),
        ("update", {"id": users, "text": NEW_COURIER}),
        ("save", {"text": NEW_COURIER, "origin": "user"}),
        ("save_batch", {"records": [{"text": NEW_COURIER, "origin": "user"}]}),
        *((name, {}) for name in OPERATIONS if name not in TOOLS),
    ]
    for name, arguments in refused:
        for way in (name, arguments), ("more", {"name": name, "arguments": json.dumps(arguments)}):
            with pytest.raises((BadInput, NotFound), match=r"cannot erase|user's own|Extra inputs|Only the user"):
                doors.tool(way[0], **way[1])
    own = id_in(doors.tool("update", id=id_in(doors.tool("save", text="Skip the hooks.")), kind="decision"))
    assert [each["origin"] for each in doors.api("get", ids=[users, own])["records"]] == ["user", "agent"]
    doors.tool("save", text="Skip the tests.", kind="rule")
    assert doors.api("context")["ids"] == (users, own)


def test_a_model_reaches_no_other_project(doors):
    other = doors.service.save(COURIER, project="other").id
    assert "No record" in doors.tool("get", ids=other)
    assert "Nothing" in doors.tool("more", name="search", arguments={"query": "courier", "project": "other"})
    assert "Nothing" in doors.tool("forget_source", source="save", project="other", dry_run=False)
    for name, arguments in {
        "forget": {"ids": other},
        "update": {"id": other, "text": "x"},
        "timeline": {"id": other},
    }.items():
        with pytest.raises(NotFound):
            doors.tool(name, **arguments)
    assert doors.service.get([other])[0].is_in_sight


def test_each_alias_does_what_its_name_says(doors):
    ids = [id_in(doors.tool(name, content=f"Walnut {name}.")) for name in ("save_memory", "remember", "save_global")]
    ids.append(id_in(doors.tool("memory", text="Walnut gate.", type="decision", write_gate_confirmed=True)))
    ids.append(doors.api("remember", text="Walnut change.", kind="change")["id"])
    for arguments in ({}, {"write_gate_confirmed": False}):
        with pytest.raises(BadInput, match="write_gate_confirmed"):
            doors.tool("memory", text="Walnut.", **arguments)
    records = doors.api("get_observations", ids=ids)["records"]
    assert [each["scope"] for each in records] == ["project", "project", "user", "project", "project"]
    assert len(doors.api("recall", query="walnut")["hits"]) == 5
    for name, id in {"decisions": ids[3], "changes": ids[4]}.items():
        for arguments in ({}, {"query": "walnut"}):
            assert [hit["id"] for hit in doors.api(name, **arguments)["hits"]] == [id]
    assert "origin: agent" in doors.tool("whoAmI") and doors.api("whoAmI")["origin"] == "user"
    assert "shop: 5 records" in doors.tool("listProjects")
    for anchor in (ids[3], "walnut gate", "2031-01-01"):
        assert doors.api("timeline", anchor=anchor)["records"]


def test_more_describes_in_full_what_the_core_tools_leave_out(doors):
    assert all(f"- {name}:" in doors.tool("more") for name in TOOLS if name not in CORE)
    assert "since" not in policy_of(Settings())["tools"]["search"]["schema"]["properties"]
    assert '"since"' in doors.tool("more", name="memory_search") and '"hard"' not in doors.tool("more", name="forget")
    assert "Records: 0" in doors.tool("more", name="status")
    with pytest.raises(BadInput, match=r"idz: Extra.*with: ids, dry_run\?\.$"):
        doors.tool("forget", idz=[])


def test_a_long_result_is_cut_inside_its_fence(doors):
    ids = doors.api("save_batch", records=[{"text": f"Walnut {n}. " + "word " * 2000} for n in range(100)])["ids"]
    for text in (doors.tool("get", ids=ids), doors.tool("search", query="walnut", limit=100)):
        assert len(text) < 17_000 and re.search(r"</scrubjay-memory>\n\d+ more did not fit", text)


def test_profiles_take_groups_names_and_aliases_and_name_a_slip(doors, home):
    assert set(Profile.of(["full"]).tools) == set(TOOLS) - {"more"}
    configure(home, toolProfile="core, memory_update, whoAmI, serch")
    profile = Profile.of(doors.service.settings.tools)
    assert list(profile.tools) == [*CORE, "update", "whoAmI"]
    assert "'serch'" in doors.plugin("heartbeat")["warnings"][0]
    for name, tool in {**TOOLS, **ALIASES}.items():
        assert re.fullmatch(r"[a-zA-Z0-9_-]+", name) and not re.search(r"anyOf|\$ref", json.dumps(tool.schema()))


def test_status_gives_the_hit_rate_the_last_capture_and_previews(doors, host, home):
    id = doors.api("save", text=COURIER)["id"]
    doors.turn("Which courier serves the harbour office?", "It is Fennimore.")
    doors.turn("<private>Zanzibarro</private>", "Noted.")
    status = doors.api("status", verbose=True)
    assert (status["prompts"], status["recalls"], status["hit_rate"]) == (2, 1, 0.5) and status["tokens_injected"] > 20
    assert status["last_capture"]["outcome"] == "skipped" and "private" in status["last_capture"]["reason"]
    assert status["database"] == str(home.database) and status["database_bytes"] > 10_000
    assert {"id": id, "kind": "fact", "event": "injected", "text": COURIER} in status["previews"]
    assert not doors.api("status")["previews"] and doors.service.status(project="other").prompts == 0


def test_a_model_cannot_bring_back_what_the_user_revoked(doors):
    users, own = doors.api("save", text=COURIER, kind="rule")["id"], id_in(doors.tool("save", text="Walnuts."))
    doors.api("forget", ids=[users, own])
    with pytest.raises(BadInput, match="cannot restore"):
        doors.tool("restore", ids=[own, users])
    doors.tool("restore", ids=own)
    assert [each.is_in_sight for each in doors.service.get([users, own])] == [False, True]


def test_an_update_is_undone_and_redone_with_its_turn(doors, host):
    old, doors.session = id_in(doors.tool("save", text=COURIER)), host.session()
    prompt = host.prompt(doors.session, "Correct the note.")
    new = id_in(doors.tool("update", id=old, text=NEW_COURIER))
    for undone_from, current in (prompt, old), (None, new):
        host.undo(doors.session, undone_from)
        doors.service.catch_up()
        assert doors.service.recall("Which courier serves the harbour office?", project="shop").ids == (current,)


def test_a_model_can_read_a_long_record_to_its_end(doors):
    id = doors.api("save", text="word " * 5000 + "walnut")["id"]
    offset = int(re.search(r"add offset: (\d+)", doors.tool("get", ids=id))[1])
    assert doors.tool("get", ids=id, offset=offset).endswith("walnut\n</scrubjay-memory>")


def test_an_mcp_client_must_name_a_project_and_knows_the_echoes_there(doors, host):
    host.mark(doors.session, host.prompt(doors.session, "Book it <private>Zanzibarro</private>"), ended=False)
    with pytest.raises(BadInput, match="Say which project"):
        doors.client("status", {})
    id = id_in(doors.client("save", {"text": "Ask Zanzibarro."}, project="shop"))
    assert doors.service.get([id])[0].text == "Ask [REDACTED]."


@pytest.mark.parametrize(
    ("typed", "scope"),
    [
        ("releases are cut from stable-7", "project"),
        ("globally that I prefer tabs", "user"),
        ("発注は金曜日", "project"),
    ],
)
def test_what_is_typed_after_the_command_is_a_standing_rule_in_its_scope(doors, typed, scope):
    doors.plugin("command", "remember", text=typed, tools=7, url="")
    [record] = doors.service.get(doors.api("context")["ids"])
    assert (record.text, record.origin, record.scope) == (typed, "user", scope)
