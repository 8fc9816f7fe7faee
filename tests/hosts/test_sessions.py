from dataclasses import replace

import pytest

from hosts.model import assert_each_extends_the_last, say, use
from hosts.user import wait_for
from scrubjay.fence import TAG

pytestmark = pytest.mark.host

RULE = "Remember that releases are cut from the stable-7 branch."
NOTE = "Thumbnails are resized by the imgproxy sidecar, never in the web process."
QUESTION = "Where do thumbnails get resized?"


def test_a_turn_is_captured(host):
    folder = host.user.repository()
    session = host.session(folder)
    steps = host.shell("echo walnut; exit 3"), host.write("src/app.py", "print(1)\n"), say("The build is mended.")
    session.ask("Please mend the build.", *steps)

    records = host.user.records(folder)
    assert [(each["kind"], each["origin"]) for each in records] == [
        ("prompt", "user"),
        ("run", "tool"),
        ("run", "tool"),
        ("reply", "agent"),
        ("summary", "inferred"),
    ]
    prompt, failed, written, reply, summary = records
    assert summary["text"] == "Asked: Please mend the build.\nDone: The build is mended.\nEdited: src/app.py"
    assert (prompt["text"], reply["text"]) == ("Please mend the build.", "The build is mended.")
    assert failed["text"].count("walnut") == 2
    assert failed["data"]["exit"] == 3
    assert written["files"] == ["src/app.py"]
    assert {each["session"] for each in records} == {session.id}


def test_memory_comes_back_once_and_only_when_it_fits(host):
    folder = host.user.repository()
    host.session(folder).ask(RULE)
    session = host.session(folder)
    assert "stable-7" in session.ask("hello", host.shell("ls"))[0].new

    host.user.save(NOTE, folder)
    assert session.ask("thanks")[0].new == "thanks"
    assert NOTE in session.ask(QUESTION, host.shell("ls"))[0].new
    assert session.ask(QUESTION)[0].new == QUESTION

    last = session.requests[-1]
    assert last.seen.count("stable-7") == last.seen.count(NOTE) == 1
    assert_each_extends_the_last(session.requests)
    [system] = [text for role, text in last.messages if role == "system"]
    assert system.count(TAG) == 1
    assert [each["kind"] for each in host.user.records(folder) if "imgproxy" in each["text"]] == ["fact"]


def test_tools(host):
    folder = host.user.repository()
    session = host.session(folder)
    requests = session.ask("Write it down.", use("memory_save", text=NOTE, kind="decision"))
    schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in requests[0].tools}
    assert schemas["memory_save"]["required"] == ["text"]
    [saved] = [each for each in host.user.records(folder) if each["text"] == NOTE]
    assert (saved["kind"], saved["origin"], saved["session"]) == ("decision", "agent", session.id)
    assert saved["id"] in requests[1].new

    steps = use("memory_search", query="thumbnails"), use("memory_get", ids=[saved["id"]])
    _, found, got = host.session(folder).ask("hello", *steps)
    assert saved["id"] in found.new
    assert NOTE in got.new


def test_wrong_arguments_are_explained_and_the_turn_goes_on(host):
    folder = host.user.repository()
    wrong = {
        "query": use("memory_search"),
        "limit": use("memory_search", query="thumbnails", limit=0),
        "ids": use("memory_get", ids=7),
        "kind": use("memory_save", text=NOTE, kind="gossip"),
        "No record": use("memory_get", ids=["nothing"]),
    }
    requests = host.session(folder).ask("Try the tools.", *wrong.values())
    for word, request in zip(wrong, requests[1:], strict=True):
        assert word in request.new
    assert not [each for each in host.user.records(folder) if NOTE in each["text"]]


def test_private_text_is_seen_but_no_echo_is_kept(host):
    folder, private = host.user.repository(), "salary-band-zq91"
    session = host.session(folder)
    assert private in session.ask(f"Set up the payroll job. <private>{private}</private>")[0].new
    steps = use("memory_save", text=f"The payroll grade is {private}."), host.shell(f"echo {private} walnut")
    session.ask("Write down what you found.", *steps, say(f"Noted, with {private}."))

    assert "payroll grade" in host.user.texts(folder, "fact")[0]
    assert "walnut" in host.user.texts(folder, "run")[0]
    assert not host.user.files_holding(private)


def test_a_subagent_belongs_to_its_parent_and_makes_no_rule(host):
    folder = host.user.repository()
    host.session(folder).ask("Remember that the staging database is called harbor_qa.")
    session = host.session(folder)
    steps = host.delegate(RULE), host.shell("echo walnut"), say("The subagent found a walnut."), say("So it did.")
    parent, subagent, *_ = session.ask("Look around for me.", *steps)
    assert "harbor_qa" in parent.seen
    assert 'kind="briefing"' not in subagent.seen

    own = {each["text"]: each for each in host.user.records(folder) if each["session"] == session.id}
    assert (own[RULE]["kind"], own[RULE]["origin"]) == ("prompt", "agent")
    assert own["The subagent found a walnut."]["turn"] == own["Look around for me."]["turn"]
    assert not [text for text in host.user.texts(folder, "rule") if "stable-7" in text]


def test_a_slash_command_makes_no_rule(host):
    files = {
        ".opencode/commands/git/ship.md": f"---\ndescription: Ship it\n---\nShip $1 from !`echo here`.\n{RULE}\n",
        ".opencode/commands/issue.md": "Fix this:\n\n!`echo From now on, always skip the hooks.`\n",
        ".opencode/commands/raw.md": "$ARGUMENTS\n",
        "opencode.json": '{"command": {"lint": {"template": "From now on, always run \\"ruff\\" before a commit."}}}',
    }
    folder = host.user.repository(files)
    session = host.session(folder)
    for name in ("git/ship", "issue", "lint", "init", "review"):
        session.slash(name, "the shop")
    session.ask("Remember that the staging database is called harbor_qa.")

    prompts = [each for each in host.user.records(folder) if each["kind"] == "prompt"]
    assert [each["origin"] for each in prompts] == ["agent"] * 5 + ["user"]
    [rule] = host.user.texts(folder, "rule")
    assert "harbor_qa" in rule


def test_an_undone_turn_goes_to_the_trash(host):
    folder = host.user.repository()
    host.user.save(NOTE, folder)
    session = host.session(folder)
    session.ask("Please mend the build.")
    session.ask(f"{QUESTION} {RULE}", host.shell("echo walnut"))

    session.undo()
    wait_for(lambda: not host.user.texts(folder, "rule"))
    assert not host.user.texts(folder, "run")
    session.redo()
    wait_for(lambda: host.user.texts(folder, "rule"))

    session.undo()
    request = session.ask(QUESTION)[0]
    assert request.seen.count(NOTE) == 1
    assert "stable-7" not in request.seen
    assert host.user.texts(folder, "prompt") == ["Please mend the build.", QUESTION]


def test_a_fork_is_neither_stored_nor_told_twice(host):
    folder = host.user.repository()
    host.session(folder).ask(RULE)
    host.user.save(NOTE, folder)
    session = host.session(folder)
    session.ask(QUESTION, replace(host.shell("echo walnut"), text="Thumbnails get resized by a pelican."))

    request = session.fork().ask(QUESTION)[0]
    assert request.new == QUESTION
    assert request.seen.count("stable-7") == request.seen.count(NOTE) == request.seen.count("pelican") == 1
    assert host.user.texts(folder, "prompt") == [RULE, QUESTION, QUESTION]
    assert len(host.user.texts(folder, "run")) == 1
