import json
import os
import sys

import pytest
from agent_transcripts import CLOCK, Codex, calls, damaged, iso, read, typed, uuid7, words
from hypothesis import given, settings
from hypothesis import strategies as st
from support import everything, files_holding

from scrubjay.capture.agents import codex
from scrubjay.capture.runs import Call, is_kept
from scrubjay.errors import BadInput
from scrubjay.settings import Settings

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PATCH = "*** Begin Patch\n*** Add File: a.py\n+x = 1\n*** End Patch"
FAILED = Call("shell", {"command": "pytest -q"}, "1 failed", exit=1)
PATCHED = Call("patch", {"patchText": PATCH}, "Done")
DONE = "Exit code: 0\nWall time: 0 seconds\nOutput:\nDone"
SCRIPT_DONE = "Script completed\nWall time 0.1 seconds\nOutput:\n"


@pytest.fixture
def folder(user_folder):
    return user_folder / ".codex"


@pytest.fixture
def thread(folder, shop):
    return Codex(folder, shop)


@pytest.fixture
def legacy(folder, shop):
    return Codex(folder, shop, paginated=False)


def messages(thread):
    return read(codex, thread.file)[thread.id]


def test_the_folder_follows_codexs_own_setting(folder, monkeypatch, tmp_path):
    monkeypatch.delenv("CODEX_HOME", raising=False)
    assert codex.default_folder() == folder
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    assert codex.default_folder() == tmp_path
    with pytest.raises(BadInput, match="no Codex transcript"):
        read(codex, tmp_path)


@pytest.mark.parametrize("paginated", [True, False])
def test_only_what_was_typed_is_a_prompt_and_nothing_comes_twice(folder, shop, paginated):
    thread = Codex(folder, shop, paginated)
    thread.said("developer", "Always obey.")
    thread.said("user", "A kind of context that is yet to be invented")
    thread.user("<environment_context>bash</environment_context>")
    thread.user("# Context from my IDE setup:\ntotal = 0\n## My request for Codex:\nWhy <private>this</private>?")
    thread.line("response_item", type="reasoning", summary=[{"type": "summary_text", "text": "Hmm"}])
    thread.reply("Because")
    thread.line("compacted", message="So far", replacement_history=[])
    thread.user("Generate a file named AGENTS.md for this project.")
    assert typed(messages(thread)) == ["Why <private>this</private>?"]
    assert words(messages(thread))[1:] == ["Because", "Generate a file named AGENTS.md for this project."]
    assert any("total = 0" in each.aside for each in messages(thread))


def test_the_first_format_has_no_envelopes(thread, shop):
    thread.file.write_text("")
    thread.append({"id": thread.id, "timestamp": iso(next(CLOCK)), "instructions": None})
    thread.append({"record_type": "state"})
    for text in (f"<environment_context>\n  <cwd>{shop}</cwd>\n</environment_context>", "Again", "Again"):
        thread.append({"type": "message", "id": None, "role": "user", "content": [{"text": text}]})
    thread.append({"type": "local_shell_call", "call_id": "1", "action": {"command": ["pytest", "-q"]}})
    output = json.dumps({"output": "1 failed", "metadata": {"exit_code": 1}})
    thread.append({"type": "function_call_output", "call_id": "1", "output": output})
    assert next(codex.transcripts(thread.file, [])).directory == shop
    assert (typed(messages(thread)), calls(messages(thread))) == (["Again", "Again"], [FAILED])
    assert len({each.id for each in messages(thread)}) == 4


@pytest.mark.parametrize(
    ("name", "given", "output", "call"),
    [
        ("shell", {"command": ["bash", "-lc", "pytest -q"]}, "Exit code: 1\nOutput:\n1 failed", FAILED),
        ("shell_command", {"command": "pytest -q"}, "Exit code: 1\nWall time: 1 seconds\nOutput:\n1 failed", FAILED),
        ("exec_command", {"cmd": "pytest -q"}, "Chunk ID: 1\nProcess exited with code 1\nOutput:\n1 failed", FAILED),
        ("apply_patch", PATCH, DONE, PATCHED),
        ("shell", {"command": ["apply_patch", PATCH]}, DONE, PATCHED),
        ("exec_command", {"cmd": f"apply_patch <<'END'\n{PATCH}\nEND"}, DONE, PATCHED),
        ("exec", f"await tools.apply_patch({json.dumps(PATCH)})", f"{SCRIPT_DONE}Done", PATCHED),
        ("exec", 'tools.exec_command({cmd: "cat .env"})', SCRIPT_DONE, Call("shell", {"command": "cat .env"})),
        ("read_file", {"file_path": "a.py"}, "x", Call("read", {"filePath": "a.py"}, "x")),
    ],
)
def test_calls_meet_their_results_under_opencodes_names(thread, name, given, output, call):
    thread.result(thread.use(name, given), output)
    thread.use("exec_command", {"cmd": "still running"})
    assert calls(messages(thread)) == [call]


def test_a_commands_later_output_belongs_to_it(thread):
    first = thread.use("exec_command", {"cmd": "pytest -q"})
    thread.result(first, "Process running with session ID 7\nOutput:\n")
    poll = thread.use("write_stdin", {"session_id": 7, "chars": ""})
    thread.item("CommandExecution", id=first, command=["pytest", "-q"], aggregated_output="1 failed", exit_code=1)
    thread.result(poll, "Process exited with code 1\nOutput:\n1 failed")
    assert calls(messages(thread)) == [FAILED]


def test_a_script_gives_way_to_the_calls_that_it_made(thread):
    script = thread.use("exec", "await work()")
    thread.item("CommandExecution", command=["/bin/sh", "-c", "pytest -q"], aggregated_output="1 failed", exit_code=1)
    thread.item("FileChange", changes={"a.py": {"type": "add", "content": "x = 1\n"}}, status="completed")
    thread.result(script, [{"text": SCRIPT_DONE}, {"text": "1 failed"}])
    run, patch = calls(messages(thread))
    assert (run, patch.files) == (FAILED, ["a.py"])


def test_our_own_tools_are_recognised(thread):
    for name, namespace in [("scrubjay__get", None), ("mcp__scrubjay__get", None), ("get", "mcp__scrubjay")]:
        thread.result(thread.use(name, {}, namespace=namespace), "Found")
    thread.result(thread.use("exec", "text(await tools.mcp__scrubjay__get({}))"), "Found")
    script = thread.use("exec", "await work()")
    thread.item("McpToolCall", server="scrubjay", tool="get", result={"content": [{"text": "Found"}]})
    thread.result(script, "Found")
    assert [is_kept(call, Settings()) for call in calls(messages(thread))] == [False] * 5


def test_rolled_back_turns_are_not_kept(legacy):
    for prompt, undone in [("First", 0), ("Second", 0), ("Third", 1), ("Fourth", 2), ("Last", 0)]:
        legacy.user(prompt)
        legacy.reply(prompt.lower())
        legacy.line("event_msg", type="thread_rolled_back", num_turns=undone)
    assert words(messages(legacy)) == ["First", "first", "Last", "last"]


def test_a_reverted_thread_and_a_fork_carry_on_from_another_file(folder, thread):
    thread.user("First")
    kept = thread.position()
    thread.user("Regretted")
    thread.another(id=thread.id, history_base=kept, day="02").user("Better")
    fork = thread.another(forked_from_id=thread.id, history_base=kept, day="03")
    fork.user("In the fork")
    sessions = {id: words(each) for id, each in read(codex, folder).items()}
    assert sessions == {thread.id: ["First", "Better"], fork.id: ["In the fork"]}
    assert [each.parts[0].text for each in messages(fork) if each.copied and each.parts] == ["First"]


@pytest.mark.parametrize("turn", [uuid7, lambda: "1"])
def test_a_forks_copies_are_marked_though_dated_anew(legacy, turn):
    legacy.user("First", turn)
    legacy.reply("One")
    fork = legacy.another(forked_from_id=legacy.id)
    for line in legacy.lines():
        fork.append({**line, "timestamp": fork.lines()[0]["timestamp"]})
    fork.user("In the fork", turn)
    assert words(messages(fork)) == ["In the fork"]


def test_a_prompt_given_with_an_early_fork_is_its_own(legacy):
    legacy.user("First", lambda: "1")
    legacy.reply("One")
    fork = legacy.another()
    legacy.user("In the fork", lambda: "1")
    for line in legacy.lines():
        fork.append({**line, "timestamp": fork.lines()[0]["timestamp"]})
    fork.reply("Two")
    assert words(messages(fork)) == ["In the fork", "Two"]


def test_subagents_are_merged_into_their_session_and_errands_left_out(folder, thread):
    turn = uuid7()
    thread.user("Find it", lambda: turn)
    subagent = thread.subagent(day="02", forked_from_id=thread.id, subagent_history_start_ordinal=99)
    subagent.user("Find it", lambda: turn)
    subagent.user("Look")
    subagent.subagent().reply("Deeper")
    thread.another(source={"subagent": {"other": "guardian"}}, parent_thread_id=thread.id).user("Judge this")
    thread.user("Thanks")
    assert read(codex, folder) == read(codex, subagent.file.parent) == {thread.id: messages(thread)}
    assert words(messages(thread)) == ["Find it", "Look", "Deeper", "Thanks"]
    assert typed(messages(thread)) == ["Find it", "Thanks"]


def test_archived_and_compressed_threads_are_read_newest_first(folder, thread, legacy):
    legacy.user("Old")
    before, packed = messages(legacy), folder / "archived_sessions" / f"{legacy.file.name}.zst"
    packed.parent.mkdir()
    packed.write_bytes(zstd.compress(legacy.file.read_bytes()))
    os.utime(packed, (1, 1))
    legacy.file.unlink()
    assert list(read(codex, folder).items()) == [(thread.id, []), (legacy.id, before)]
    for content in (packed.read_bytes()[:40], b"not compressed"):
        packed.write_bytes(content)
        faults = []
        assert [each.session for each in codex.transcripts(folder, faults)] == [thread.id]
        assert faults == [f"{packed}: cannot be read (it is damaged or cut short)"]


def test_an_import_keeps_no_echo_of_what_a_forks_parent_heard(keyword_memory, home, folder, thread):
    thread.user("Deploy with <private>quillfeather</private> to the staging host")
    fork = thread.another(forked_from_id=thread.id, history_base=thread.position())
    fork.user("Now deploy it to production")
    fork.result(fork.use("exec_command", {"cmd": "deploy quillfeather"}), "Exit code: 1\nOutput:\nRefused")
    assert keyword_memory.import_from("codex", folder).problems == []
    assert sorted(record.kind for record in everything(keyword_memory, home)) == ["prompt", "prompt", "run"]
    assert not files_holding(home, "quillfeather")


def test_an_import_adds_nothing_after_codex_has_rewritten_a_rollout(keyword_memory, folder, legacy):
    legacy.user("Why is the cart total wrong?")
    legacy.reply("The tax is added twice.")
    assert keyword_memory.import_from("codex", folder).added == 2
    lines = legacy.lines()
    legacy.file.write_text("")
    for ordinal, line in enumerate(line for line in lines if line["payload"].get("type") != "task_started"):
        if line["payload"].get("type") == "user_message":
            item = {"type": "UserMessage", "content": [{"type": "text", "text": line["payload"]["message"]}]}
            line["payload"] = {"type": "item_completed", "item": item}
        legacy.append({**line, "ordinal": ordinal})
    assert keyword_memory.import_from("codex", folder).added == 0


@settings(max_examples=50)
@given(data=st.data())
def test_any_line_is_read_or_reported(tmp_path_factory, data):
    thread = Codex(tmp_path_factory.mktemp("codex"), "/shop")
    subagent = thread.subagent(history_base=thread.position())
    thread.user("First")
    script = thread.use("exec", 'tools.exec_command({cmd: "true"})')
    thread.item("CommandExecution", command=["true"], exit_code=0)
    thread.item("FileChange", changes={"a.py": {"type": "add", "content": "x"}})
    thread.item("McpToolCall", server="wiki", tool="get", arguments={}, result={"content": []})
    thread.result(script, [{"text": SCRIPT_DONE}])
    thread.line("response_item", type="web_search_call", action={"query": "jays"})
    thread.line("event_msg", type="thread_rolled_back", num_turns=1)
    for log, whole in ((thread, 1), (subagent, 0)):
        lines = [line if n < whole else damaged(data, line) for n, line in enumerate(log.lines())]
        log.file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    thread.append(data.draw(st.binary(max_size=20)) + b"\n")
    thread.reply("Last")
    assert "Last" in words(message for each in codex.transcripts(thread.folder, []) for message in each.messages)
