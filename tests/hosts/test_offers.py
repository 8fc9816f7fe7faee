"""What the person and the model are offered: commands, tools, the skill, the subagent and the badge."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import events

from hosts.model import say, use
from hosts.terminal import terminal
from hosts.user import wait_for
from scrubjay.operations import CORE

pytestmark = pytest.mark.host

NOTE = "Thumbnails are resized by the imgproxy sidecar, never in the web process."
QUESTION = "Where do thumbnails get resized?"


def names(request):
    return {tool["function"]["name"] for tool in request.tools}


def test_slash_commands_act_on_what_was_typed_and_are_not_recorded(host):
    folder = host.user.repository()
    session, typed = host.session(folder), 'releases are cut from "stable-7" for $1, never by !`touch ran`'
    assert "Remembered as a rule" in session.command("memory-remember", typed)
    assert "stable-7" in session.command("memory-recall", "release branch")
    assert "needs some words" in session.command("memory-recall")
    status = session.command("memory-status")
    for words in (host.user.worker.url, f"Project: {folder.name}, with 1 ", "Tools: 7"):
        assert words in status
    assert "off for this session" in session.command("memory-off")
    session.ask("Book the venue at Zanzibarro.")
    assert "Memory is off here" in session.command("memory-remember", "the venue is Zanzibarro")
    assert "Memory is on" in session.command("memory-on")
    session.ask("Please mend the build.")

    stored = [(each["kind"], each["origin"], each["text"]) for each in host.user.records(folder)]
    assert stored == [("rule", "user", typed), ("prompt", "user", "Please mend the build."), ("reply", "agent", "done")]
    assert not (folder / "ran").exists()
    assert "saved, found and erased a probe" in session.command("memory-setup")


def test_a_models_rule_holds_only_once_the_user_has_typed_their_approval(host):
    folder, rule = host.user.repository(), "Releases are cut from stable-7."
    session = host.session(folder)
    assert "/memory-review" in session.ask("hello", use("memory_save", text=rule, kind="rule"))[1].new
    other = host.session(folder)
    id = other.command("memory-review").splitlines()[1].split()[0]
    assert rule in other.answers()[-1] and "stable-7" not in other.ask("Where are releases cut from?")[0].seen
    assert "Approved" in other.command("memory-review", f"approve {id}")
    assert f"approved rule] {rule}" in host.session(folder).ask("hello")[0].new


def test_a_command_in_mid_turn_neither_stops_the_work_nor_loses_it(host):
    folder = host.user.repository()
    session, waiting = host.session(folder), "touch began; until [ -e go ]; do sleep 0.05; done"
    with ThreadPoolExecutor() as threads:
        turn = threads.submit(
            session.ask, "Mend the build.", host.shell(waiting), host.shell("echo walnut"), say("Mended.")
        )
        wait_for((folder / "began").exists)
        threads.submit(session.slash, "memory-remember", "pecans are brown")
        wait_for(session.answers)
        (folder / "go").touch()
        assert "Call no tool" not in turn.result()[-1].seen
    assert "walnut" in host.user.texts(folder, "run")[1] and "Mended." in host.user.texts(folder, "reply")


def test_more_reaches_the_other_tools_and_none_that_is_a_persons(host):
    folder = host.user.repository()
    id = host.user.save(NOTE, folder)
    steps = {
        "- save_batch:": use("memory_more"),
        "Saved as": use("memory_more", name="save_batch", arguments={"records": [{"text": "Walnuts are brown."}]}),
        "Only the user": use("memory_more", name="trash_empty", arguments={}),
        "cannot erase": use("memory_more", name="forget", arguments={"ids": [id], "hard": True}),
        NOTE: use("memory_context", query=QUESTION),
        "In the trash": use("memory_forget", ids=[id]),
    }
    first, *results = host.session(folder).ask("hello", *steps.values())
    assert {name for name in names(first) if "memory" in name} == {f"memory_{name}" for name in CORE}
    # With the note, the skill and the subagent, this is to stay within 1,200 tokens.
    assert len(json.dumps([tool for tool in first.tools if "memory_" in tool["function"]["name"]])) < 3000
    for words, request in zip(steps, results, strict=True):
        assert words in request.new
    assert host.user.texts(folder, "fact") == ["Walnuts are brown."]


def test_a_profile_and_manual_mode_are_followed(host):
    folder = host.user.repository()
    host.user.save(NOTE, folder, kind="decision")
    with host.user.configured(toolProfile=["context", "decisions", "memory"], injectionMode="manual"):
        steps = (
            use("memory_context"),
            use("memory_decisions"),
            use("memory_memory", text="x", write_gate_confirmed=False),
        )
        first, briefed, listed, refused = host.session(folder).ask(QUESTION, *steps)
    assert {name for name in names(first) if "memory" in name} == {
        "memory_context",
        "memory_decisions",
        "memory_memory",
    }
    assert NOTE not in first.seen and "call memory_context" in first.seen
    assert NOTE in briefed.new and NOTE in listed.new and "durable" in refused.new


def test_the_skill_loads_and_the_subagent_only_reads(host):
    folder = host.user.repository()
    host.user.save(NOTE, folder)
    digging = use("memory_search", query="thumbnails"), use("memory_save", text="Walnuts."), say("It is imgproxy.")
    steps = host.skill("agent-memory"), host.delegate("Dig.", "memory-reader"), *digging
    _, skilled, reader, found, _, parent = host.session(folder).ask("hello", *steps)
    assert "The write gate" in skilled.new and "You change nothing" in reader.seen
    assert names(reader) == {"memory_search", "memory_timeline", "memory_get", "memory_context", "grep", "glob"}
    assert NOTE in found.new and "It is imgproxy." in parent.new
    assert [each["text"] for each in host.user.records(folder) if "imgproxy" in each["text"]] == [NOTE]
    assert host.user.texts(folder, "fact") == [NOTE]


def test_the_verdict_reaches_the_badge_and_is_never_stored(host):
    folder = host.user.repository()
    host.user.save(NOTE, folder)
    with host.user.configured(verdictTag=True):
        session = host.session(folder)
        with events(host.user.worker, session.id) as heard:
            assert "[memory: helps]" in session.ask(QUESTION, say("In imgproxy.\n\n[memory: helps]"))[0].seen
            assert heard.labels(3) == ["MEM quiet", "MEM found 1", "MEM helps 1"]
        later = session.ask("thanks")[0]
    assert host.user.texts(folder, "reply")[0] == "In imgproxy."
    assert host.version == 2 or ("assistant", "In imgproxy.") in later.messages


def test_the_terminal_shows_the_badge_and_a_commands_answer(host):
    folder = host.user.repository()
    host.user.save(NOTE, folder)
    with terminal(host, folder) as window:
        wait_for(lambda: window.shows("MEM quiet"))
        window.ask(QUESTION, say("The imgproxy sidecar does that."))
        wait_for(lambda: window.shows("MEM cited 1"))
        window.enter("/memory-remember walnuts are brown")
        wait_for(lambda: window.shows("Remembered as a rule"))
