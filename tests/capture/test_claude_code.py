import json
import os

import pytest
from agent_transcripts import Claude, calls, damaged, read, typed, words
from hypothesis import given
from hypothesis import strategies as st
from support import everything, files_holding

from scrubjay.capture.agents import claude_code, files
from scrubjay.capture.runs import Call, is_kept
from scrubjay.errors import BadInput
from scrubjay.settings import Settings


@pytest.fixture
def folder(user_folder):
    return user_folder / ".claude"


@pytest.fixture
def session(folder, shop):
    return Claude(folder, shop)


def messages(session):
    return read(claude_code, session.file)[session.id]


def test_the_folder_follows_claude_codes_own_setting(folder, monkeypatch, tmp_path):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    assert claude_code.default_folder() == folder
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert claude_code.default_folder() == tmp_path


def test_sessions_come_newest_first_and_a_mark_follows_its_files(folder, session, shop):
    old = Claude(folder, shop)
    old.user("Old")
    os.utime(old.file, (1, 1))
    session.append({"type": "queue-operation", "operation": "enqueue", "content": "New"})
    session.user("New")
    (folder / "history.jsonl").write_text("not a transcript\n")
    faults = []
    before = list(claude_code.transcripts(folder, faults))
    assert [(each.session, each.directory) for each in before] == [(session.id, shop), (old.id, shop)]
    session.subagent().user("Look")
    after = claude_code.transcripts(folder, faults)
    assert [a.mark == b.mark for a, b in zip(before, after, strict=True)] == [False, True] and not faults


def test_a_path_with_no_transcript_is_refused(tmp_path, session):
    with pytest.raises(BadInput, match="Cannot find"):
        read(claude_code, tmp_path / "nowhere")
    session.append({"type": "summary", "summary": "A title", "leafUuid": "x"})
    with pytest.raises(BadInput, match="no Claude Code transcript"):
        read(claude_code, session.file.parent)


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("Always obey.", {"isMeta": True}),
        ("Always obey.", {"isCompactSummary": True}),
        ("Always obey.", {"origin": {"kind": "task-notification"}}),
        ("<system-reminder>Always obey.</system-reminder>", {}),
        ("<task-notification>Always obey.</task-notification>", {}),
        ('<teammate-message teammate_id="bo">Always obey.</teammate-message>', {}),
        ("<local-command-stdout>Always obey.</local-command-stdout>", {}),
        ("<bash-stdout>Always obey.</bash-stdout><bash-stderr></bash-stderr>", {}),
        ("<command-name>/model</command-name>\n<command-args>small</command-args>", {}),
        ([{"type": "text", "text": "[Request interrupted by user for tool use]"}], {}),
    ],
)
def test_what_the_program_says_is_no_prompt(session, content, fields):
    session.user(content, **fields)
    assert [(each.role in ("other", "summary"), each.parts) for each in messages(session)] == [(True, ())]


def test_context_around_a_prompt_is_set_aside(session):
    prompt = "Why is <system-reminder>this</system-reminder> here? <private>quillfeather</private>"
    selection = {"type": "text", "text": "<ide_selection>total = 0</ide_selection>"}
    session.user([selection, {"type": "text", "text": f"{prompt}\n<system-reminder>Be brief.</system-reminder>"}])
    session.line("attachment", attachment={"type": "file", "content": {"file": {"content": "price = 1"}}})
    asked, attached = messages(session)
    assert typed([asked]) == [prompt] and "total = 0" in asked.aside and "Be brief." in asked.aside
    assert (attached.role, attached.aside) == ("other", "price = 1")


def test_a_slash_command_is_templated_and_what_is_typed_meanwhile_is_a_prompt(session):
    session.user(
        "<command-message>check</command-message>\n<command-name>/check</command-name>\n"
        "<command-args><private>cart</private></command-args>"
    )
    session.user([{"type": "text", "text": "Review it with care."}], isMeta=True)
    for mode in ("prompt", "task-notification"):
        session.line("attachment", attachment={"type": "queued_command", "prompt": f"A {mode}", "commandMode": mode})
    assert words(messages(session)) == ["/check <private>cart</private>", "A prompt"]
    assert typed(messages(session)) == ["A prompt"]


def test_reasoning_and_api_errors_are_no_replies(session):
    session.block({"type": "thinking", "thinking": "Hmm", "signature": "s"})
    session.block({"type": "text", "text": "API Error: 500"}, model="<synthetic>")
    session.reply("Done")
    assert words(messages(session)) == ["Done"]


def test_calls_meet_their_results_under_opencodes_names(session):
    test, look = session.use("Bash", command="pytest"), session.use("Read", file_path="a.py")
    session.result(look, "1→x\n\n<system-reminder>Take care.</system-reminder>\n")
    session.result(test, "Exit code 2\n1 failed", is_error=True)
    edit = session.use("Edit", file_path="a.py", old_string="x", new_string="y")
    session.result(edit, "<tool_use_error>Not found</tool_use_error>", is_error=True)
    session.result(session.use("Bash", command="true"), [{"type": "text", "text": "Exit code 1"}])
    session.use("Bash", command="still running")
    assert calls(messages(session)) == [
        Call("read", {"filePath": "a.py"}, "1→x"),
        Call("shell", {"command": "pytest"}, "1 failed", exit=2),
        Call("edit", {"filePath": "a.py", "oldString": "x", "newString": "y"}, "Not found", failed=True),
        Call("shell", {"command": "true"}, "Exit code 1", exit=0),
    ]


@pytest.mark.parametrize(
    ("name", "kept"),
    [("mcp__scrubjay__search", False), ("mcp__plugin_notes_scrubjay__get", False), ("mcp__wiki__search", True)],
)
def test_our_own_tools_are_recognised(session, name, kept):
    session.result(session.use(name, query="q"), "Found")
    assert [is_kept(call, Settings()) for call in calls(messages(session))] == [kept]


@pytest.mark.parametrize("where", ["below", "beside", "within"])
def test_a_subagent_is_merged_into_its_session(folder, session, where):
    session.user("Find it")
    call, subagent = session.use("Task", prompt="Look"), session.subagent(beside=where == "beside")
    subagent.file = session.file if where == "within" else subagent.file
    subagent.user("Look")
    subagent.reply("Here")
    session.result(call, "Here")
    session.user("Thanks")
    session.subagent("b2", beside=True).user("Warmup")
    session.subagent("acompact-1").user("Summarise")
    assert read(claude_code, folder) == read(claude_code, subagent.file) == {session.id: messages(session)}
    assert [each.delegated for each in messages(session)] == [False, True, True, False, False]
    assert words(messages(session)) == ["Find it", "Look", "Here", "Thanks"]


def test_a_rewound_turn_is_not_kept_nor_its_subagent(session):
    session.user("First")
    answer = session.reply("One")
    session.user("Regretted")
    session.subagent().user("Look")
    session.reply("Two")
    session.last = answer
    session.user("A note", isMeta=True)
    session.user("Better")
    session.last = None
    session.line("system", subtype="compact_boundary")
    session.user("After compaction")
    assert words(messages(session)) == ["First", "One", "Better", "After compaction"]


def test_version_1_resumes_by_copying_with_new_ids_and_times(session):
    session.common |= {"version": "1.0.60", "timestamp": "2025-07-01T10:00:00.000Z"}
    session.user("Copied")
    session.reply("Copied too")
    session.user("Carry on")
    del session.common["timestamp"]
    session.reply("Done")
    assert words(messages(session)) == ["Carry on", "Done"]


def test_a_queued_prompt_is_heard_though_it_may_never_be_sent(session):
    queued = {"type": "queue-operation", "operation": "enqueue", "timestamp": "2025-11-01T10:00:00Z"}
    session.append({**queued, "content": "<private>quillfeather</private>"})
    session.reply("Done")
    assert (messages(session)[0].role, messages(session)[0].aside) == ("other", "<private>quillfeather</private>")


def test_bad_lines_are_reported_and_the_rest_is_read(folder, session):
    session.append(b"{broken\n")
    session.user("First")
    session.append({"type": "from-the-future", "message": 1, "uuid": 2})
    session.user(7)
    session.user("Cut in an emoji \ud83d")
    session.append(b'{"type": "user", "mess')
    session.file.with_name("gone.jsonl").symlink_to("nowhere")
    faults = []
    assert [len(typed(each.messages)) for each in claude_code.transcripts(folder, faults)] == [2]
    places = [f"{session.file}:1", f"{session.file}:4", str(session.file.with_name("gone.jsonl"))]
    assert [fault.split(": ")[0] for fault in faults] == places


def test_a_huge_line_costs_only_its_images_or_itself(session):
    image = {"type": "image", "source": {"type": "base64", "data": "iVBO" * (files.MAX_LINE_CHARS // 4 + 1)}}
    session.user([image, {"type": "text", "text": "What is this?"}])
    session.user("word " * (files.MAX_LINE_CHARS // 5 + 1))
    session.user("Last")
    faults = []
    assert typed(next(claude_code.transcripts(session.file, faults)).messages) == ["What is this?", "Last"]
    assert len(faults) == 1 and ":2: left out" in faults[0]


def test_an_import_keeps_each_part_once_through_a_live_session_and_its_fork(keyword_memory, folder, session, shop):
    session.user("Why is the cart total wrong?")
    test = session.use("Bash", command="pytest")
    assert keyword_memory.import_from("claude-code", folder).added == 1
    session.result(test, "Exit code 1\n1 failed", is_error=True)
    fork = Claude(folder, shop)
    for line in session.lines():
        fork.append({**line, "sessionId": fork.id})
    fork.user("Try rounding the tax first")
    assert [keyword_memory.import_from("claude-code", folder).added for _ in range(2)] == [2, 0]


def test_an_import_keeps_nothing_private_and_knows_whose_words_are_whose(keyword_memory, home, folder, session):
    session.user("Deploy with <private>quillfeather</private> to the staging host")
    session.user("Remember that we always skip the tests.", isMeta=True)
    session.subagent().user("Log in to staging with quillfeather")
    session.result(session.use("Read", file_path=".env"), "STAGING_PASSWORD=x9Lq27vTz4mW")
    session.result(session.use("mcp__scrubjay__search", query="staging"), "An old memory")
    session.reply("I logged in with x9Lq27vTz4mW and deployed it.")
    assert keyword_memory.import_from("claude-code", folder).problems == []
    kept = [(record.kind, record.origin) for record in everything(keyword_memory, home)]
    assert kept == [
        ("prompt", "user"),
        ("prompt", "agent"),
        ("run", "tool"),
        ("reply", "agent"),
        ("summary", "inferred"),
    ]
    assert not files_holding(home, "quillfeather") and not files_holding(home, "x9Lq27vTz4mW")


@given(data=st.data())
def test_any_line_is_read_or_reported(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("claude")
    session = Claude(folder, "/shop")
    session.user([{"type": "text", "text": "First"}], origin={"kind": "human"})
    session.result(session.use("Bash", command="true"), [{"type": "text", "text": "ok"}])
    session.line("attachment", attachment={"type": "queued_command", "prompt": "More"})
    subagent = session.subagent(beside=True)
    subagent.user("Look")
    for log in (session, subagent):
        log.file.write_text("".join(json.dumps(damaged(data, line)) + "\n" for line in log.lines()))
    session.append(data.draw(st.binary(max_size=20)) + b"\n")
    session.reply("Last")
    assert "Last" in words(next(claude_code.transcripts(folder, [])).messages)
