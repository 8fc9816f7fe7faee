"""Proposals, and a person's word on them."""

import os
import pty
import re
import subprocess
import sys
import termios

import pytest
from opencode_databases import OpenCode1
from support import configure, eventually, scrubjay

from scrubjay.errors import BadInput, NotFound
from scrubjay.search.sameness import says_the_same

pytestmark = pytest.mark.parametrize("host", [OpenCode1], indirect=True)
RULE = "Always use pnpm for installs in the storefront."


def propose(doors, text=RULE, kind="rule", **more):
    return re.search(r"/memory-review: (\w+)", doors.tool("save", text=text, kind=kind, **more))[1]


def waiting(doors, **decisions):
    return [each["id"] for each in doors.api("review", **decisions)["proposed"]]


def is_given(doors):
    doors.session = doors.host.session()
    texts = [doors.tool(name, query="pnpm installs in the storefront") for name in ("search", "context", "timeline")]
    return ["pnpm" in text for text in (*texts, doors.plugin("action", files=["package.json"])["text"])]


@pytest.mark.parametrize(("kind", "mode"), [("rule", "auto"), ("preference", "auto"), ("fact", "review-queue")])
def test_a_proposal_is_given_by_no_door_until_it_is_approved(doors, home, kind, mode):
    configure(home, saveMode=mode)
    id = propose(doors, kind=kind, files=["package.json"])
    assert not any(is_given(doors)) and "pnpm" not in doors.tool("get", ids=id) + doors.tool("timeline", id=id)
    with pytest.raises(BadInput, match="still to review"):
        propose(doors, kind=kind)
    assert waiting(doors) == [id] and doors.api("status")["proposed"] == 1
    assert not waiting(doors, approve=id) and all(is_given(doors))
    assert not waiting(doors, reject=id) and not any(is_given(doors))


def test_a_rejected_proposal_does_not_return_but_another_statement_may(doors):
    prompt = doors.host.prompt(doors.session, "Note it.")
    id = propose(doors)
    waiting(doors, reject=[id])
    doors.tool("forget", ids=id), doors.tool("forget_source", source="save", dry_run=False)
    doors.host.undo(doors.session, prompt)
    doors.service.catch_up()
    for again in (RULE, "The user prefers using pnpm to install in the storefront", RULE.upper()):
        with pytest.raises(BadInput, match="rejected this before"):
            propose(doors, again, "fact")
    others = "Never use pnpm for installs in the storefront.", "Always use yarn for installs in the storefront."
    assert [propose(doors, text) for text in others] == waiting(doors)
    doors.api("save", text=RULE, kind="rule"), doors.api("forget", ids=id)
    assert propose(doors) in waiting(doors)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Run tests before commit", "Run tests after commit"),
        ("Always use pnpm, never npm", "Never use pnpm, always npm"),
        ("Always delete files", "Always ask before deleting files"),
        ("Require python >= 3.11", "Require python < 3.11"),
        ("Prefer C++ for tools", "Prefer C# for tools"),
        ("Always use make", "Always use just"),
    ],
)
def test_a_near_statement_is_not_the_same(host, one, other):
    assert says_the_same(one, f"{one}.") and not says_the_same(one, other)


def test_a_model_cannot_get_round_the_queue_by_an_update(doors):
    fact = re.search(r"Saved as (\w+)", doors.tool("save", text="Walnuts are brown."))[1]
    for arguments in ({"id": fact, "kind": "rule"}, {"id": propose(doors), "kind": "fact"}):
        with pytest.raises(BadInput, match="needs the user's approval"):
            doors.tool("update", **arguments)
    assert doors.api("status")["records"] == 1


def test_a_wrong_id_changes_nothing(doors):
    id, note = propose(doors), doors.api("save", text="Walnuts are brown.")["id"]
    for wrong in ({"reject": "nothing"}, {"reject": note}, {"reject": id}):
        with pytest.raises((BadInput, NotFound), match="nothing was"):
            waiting(doors, approve=id, **wrong)
    with pytest.raises(BadInput, match="It takes"):
        doors.plugin("command", "review", text="approve", tools=7, url="")
    assert waiting(doors) == [id] and not doors.service.review(project="other")


def test_one_key_settles_each_on_a_terminal(doors, shop, tmp_path):
    ids = [propose(doors, f"Always {verb} walnuts.\x07") for verb in ("wash", "peel", "roast", "salt", "weigh")]
    listed = scrubjay("review", cwd=shop).stdout
    assert (
        all(id in listed for id in ids)
        and "\x07" not in listed
        and "add --all" in scrubjay("review", cwd=tmp_path).stdout
    )
    (editor := tmp_path / "editor.sh").write_text('#!/bin/sh\nsleep 0.05; echo "Always crack walnuts." > "$1"\n')
    editor.chmod(0o700)
    ours, theirs = pty.openpty()
    streams, environ = {"stdin": theirs, "stdout": theirs}, {**os.environ, "VISUAL": str(editor)}
    with subprocess.Popen([sys.executable, "-m", "scrubjay", "review"], cwd=shop, env=environ, **streams) as process:
        for key in "?aersq":
            shown = b""
            while b"[q]uit" not in shown:
                shown += os.read(ours, 1000)
            eventually(lambda: not termios.tcgetattr(theirs)[3] & termios.ICANON)
            os.write(ours, key.encode())
    os.close(ours), os.close(theirs)
    assert process.returncode == 0 and waiting(doors) == ids[3:]
    briefing = doors.api("context")["text"]
    assert (
        "wash" in briefing
        and "user rule] Always crack" in briefing
        and "peel" not in briefing
        and "roast" not in briefing
    )
    assert "Approved 2" in scrubjay("review", "approve", *ids[3:]).stdout and not waiting(doors)
