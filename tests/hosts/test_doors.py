"""The other ways in: a repository's own copy of the plugin, and MCP."""

import json

import pytest

from hosts.model import use
from hosts.terminal import terminal
from hosts.user import LONG_DEADLINES, wait_for
from scrubjay.fence import TAG

pytestmark = pytest.mark.host

NOTE = "Thumbnails are resized by the imgproxy sidecar, never in the web process."
QUESTION = "Where do thumbnails get resized?"


def test_a_repositorys_plugin_acts_once_beside_the_users_and_alone_without_it(version, user, model):
    own, other = user.repository(), user.repository()
    user.scrubjay("init", "--yes", "--project", cwd=own)
    user.change_plugin(own / ".opencode", **LONG_DEADLINES)
    user.save(NOTE, own)
    host = version(user, model)
    first, written = host.run(own, QUESTION, host.write("cart.py", "x = 1\n"))
    assert first.seen.count(NOTE) == first.messages[0][1].count(TAG) == written.new.count("has no test") == 1
    assert [tool["function"]["name"] for tool in first.tools].count("memory_search") == 1

    (user.config / "plugins/scrubjay.js").unlink()
    (user.config / "plugins/scrubjay").rename(user.root / "gone")
    (user.config / "tui.json").unlink()
    # As a colleague has it, whose clone holds the entry and nothing else.
    (other / ".opencode/plugins").mkdir(parents=True)
    (other / ".opencode/plugins/scrubjay.js").write_bytes((own / ".opencode/plugins/scrubjay.js").read_bytes())
    with host.serving():
        assert TAG not in host.session(other).ask(QUESTION)[0].seen
        with terminal(host, own) as window:
            assert NOTE in window.ask(QUESTION).seen
            wait_for(lambda: window.shows("MEM found"))
    assert user.texts(own, "prompt") == [QUESTION] * 2 and not user.records(other)


def test_mcp_works_on_stdio_and_http_and_keeps_no_echo(host):
    user = host.user
    folder, key = user.repository(), user.home.mcp_key.read_text()
    local = {"type": "local", "command": [user.python, "-m", "scrubjay", "start-mcp"]}
    remote = {"type": "remote", "url": f"{user.worker.url}/mcp?directory={folder}", "oauth": False}
    servers = {"scrubjay": local, "over": {**remote, "headers": {"Authorization": f"Bearer {key}"}}}
    (folder / "opencode.json").write_text(
        json.dumps({"mcp": {name: {**server, "codemode": False} for name, server in servers.items()}})
    )
    session = host.session(folder)
    # OpenCode 2 does not wait for its servers.
    wait_for(lambda: {"scrubjay_save", "over_get"} <= {each["function"]["name"] for each in session.ask("hi")[0].tools})
    steps = use("scrubjay_save", text=f"{NOTE} Ask Zanzibarro."), use("over_search", query="thumbnails")
    first, saved, found = session.ask("Write it down. <private>Zanzibarro</private>", *steps)
    [record] = [each for each in user.records(folder) if "imgproxy" in each["text"]]
    assert (record["origin"], record["text"]) == ("agent", f"{NOTE} Ask [REDACTED].")
    assert record["id"] in saved.new and NOTE in found.new and "Look in it before" in first.seen
