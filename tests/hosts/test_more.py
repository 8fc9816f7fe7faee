"""Skills, servers, working memory and the sandbox, inside OpenCode."""

import sys
from dataclasses import replace

import pytest

from hosts.model import assert_each_extends_the_last, say, use
from hosts.user import wait_for

pytestmark = pytest.mark.host

NOTE = "The checkout test shares a port with the Quillfeather mailer."
SERVER = """
import json, os, pathlib, sys
pathlib.Path(sys.argv[1]).write_text(os.environ["GREETING"] + sys.argv[2])
for line in sys.stdin:
    if "id" in (asked := json.loads(line)):
        result = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
"""


def more(tool, /, **arguments):
    return use("memory_more", name=tool, arguments=arguments)


def test_what_a_person_activates_is_there_in_that_project_alone(host, tmp_path):
    folder, other, script = host.user.repository(), host.user.repository(), tmp_path / "server.py"
    script.write_text(SERVER)

    def call(operation, **arguments):
        host.user.scrubjay("start", "--no-launch")
        return host.user.worker.call(operation, directory=str(folder), **arguments)

    for name in ("cut-release", "dormant"):
        call("skill_save", name=name, description=f"For {name} work.", text="Tag it.", files={"scripts/tag.sh": "ls"})
        command = [sys.executable, str(script), str(tmp_path / name), "/{env:LANG}"]
        call("server_save", name=name, command=command, env={"GREETING": "{env:SHELL}"})
    call("skill_activate", name="cut-release"), call("server_activate", name="cut-release")
    assert "cut-release" not in host.session(other).ask("hello")[0].seen and not (tmp_path / "cut-release").exists()
    first, loaded = host.session(folder).ask("hello", host.skill("cut-release"))
    assert "For cut-release work." in first.seen and "dormant" not in first.seen
    assert "Tag it." in loaded.new and "tag.sh" in loaded.new
    wait_for(lambda: (tmp_path / "cut-release").exists() and (tmp_path / "cut-release").read_text())
    assert (tmp_path / "cut-release").read_text() == "/bin/bash/C.UTF-8" and not (tmp_path / "dormant").exists()


def test_a_compaction_commits_working_memory_and_the_sandbox_is_named_after_it(host):
    folder = host.user.repository()
    with host.user.configured(sandboxEnabled=True):
        session = host.session(folder)
        session.ask("hello", more("session_note", text=NOTE), more("sandbox_exec", code="tally = list(range(9000))"))
        steps = use("memory_search", query="mailer"), more("session_status", session=session.id)
        assert not any("Quillfeather" in each.seen for each in host.session(folder).ask("hello", *steps))
        steps = replace(host.shell("ls"), fills_context=True), more("sandbox_exec", code="sum(tally)"), say("Done.")
        _, after, summed = session.ask("go on", *steps)
    assert (
        "MOCK-SUMMARY" in after.seen and f"Sandbox {session.id} has tally." in after.seen and "40495500" in summed.new
    )
    assert_each_extends_the_last([after, summed])
    assert [each["status"] for each in host.user.records(folder) if each["text"] == NOTE] == ["active"]


def test_working_memory_is_committed_at_exit(version, user, model):
    folder = user.repository()
    assert "Noted as" in version(user, model).run(folder, "hello", more("session_note", text=NOTE))[1].new
    wait_for(lambda: [each["status"] for each in user.records(folder) if each["text"] == NOTE] == ["active"])
