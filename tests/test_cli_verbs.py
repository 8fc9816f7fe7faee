"""The verbs that show and correct memory, in a pipe and on a terminal."""

import json
import os
import pty
import shlex
import subprocess
import sys
import termios
import urllib.request
from contextlib import suppress
from pathlib import Path

import pyte
import pytest
from support import configure, eventually, repository, scrubjay

from scrubjay.cli.commands import COMMANDS
from scrubjay.operations import OPERATIONS

pytestmark = pytest.mark.xdist_group("verbs")
# A command finds these out for itself.
ROOT = Path(__file__).parents[1]
IMPLIED = {"project", "directory"}
TOLD_APART = {"timeline": {"id", "session", "time", "query"}}


def as_json(*arguments, **options):
    return json.loads(scrubjay(*arguments, **options).stdout)


def saved(*arguments, **options):
    return scrubjay("save", *arguments, **options).stdout.strip()


def on_a_terminal(*arguments, columns=80, **environ):
    """All that was written, and the screen that it left."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (60, columns))
    env = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    command, written = [sys.executable, "-m", "scrubjay", *arguments], b""
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(command, env={**env, "TERM": "xterm-256color", **environ}, **streams):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                written += chunk
    os.close(ours)
    pyte.ByteStream(screen := pyte.Screen(columns, 60)).feed(written)
    return written, screen


@pytest.mark.parametrize("name", [name for name, command in COMMANDS.items() if command.operation])
def test_a_verb_takes_all_of_its_operations_arguments_and_no_others(name):
    command = COMMANDS[name]
    fields = set(OPERATIONS[command.operation].arguments.model_fields) - IMPLIED - TOLD_APART.get(name, set())
    taken = {more.get("dest", names[-1].lstrip("-").replace("-", "_")) for names, more in command.options}
    assert taken - IMPLIED - {"as_json", "everywhere", "yes"} == fields - {"everywhere"}


def test_a_terminal_gets_a_table_with_the_matches_marked_and_no_color_gets_no_escapes(served):
    text = "Invoices are exported \x1b[2J\x1b]0;owned\x07 in [bold]batches[/bold] \u202eof 200, :smile: locks."
    id = saved(text, "--project", "table")
    _, screen = on_a_terminal("search", "exporting", "invoice", "--project", "table", columns=100)
    assert screen.display[0].split() == ["Id", "When", "Kind", "Text"] and screen.display[1].startswith(id)
    marked = "".join(
        cell.data if cell.fg == "brown" else " " for row in screen.buffer.values() for cell in row.values()
    )
    assert marked.split() == ["Invoices", "exported"] and not screen.title
    shown = " ".join(screen.display)
    assert all(part in shown for part in (r"\x1b]0;", "[bold]batches[/bold]", r"\u202e", ":smile:", "locks."))
    narrow = on_a_terminal("search", id, "--project", "table", columns=44)[1].display
    assert narrow[0].startswith(id) and narrow[1].startswith("  Invoices are exported")
    for arguments in (["search", "invoice", "--project", "table"], ["show", id], ["timeline", id]):
        written, _ = on_a_terminal(*arguments, NO_COLOR="1")
        assert b"Invoices" in written and b"\x1b" not in written


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_save_reads_standard_input_as_it_is_really_sent(served, tmp_path, encoding):
    (path := tmp_path / "note.txt").write_bytes("Café opens\r\nat 8\r\n".encode(encoding))
    with path.open("rb") as file:
        assert as_json("save", "--json", "--project", "piped", input=None, stdin=file)["text"] == "Café opens\nat 8"


def test_too_much_input_is_refused(served):
    assert "over the limit" in scrubjay("save", "-", input="x" * 1_000_001, code=2).stderr


def test_a_note_is_edited_shown_with_its_history_pinned_and_blamed(served, tmp_path):
    (shop := repository(tmp_path / "till")).joinpath("tax.py").write_text("RATE = 19\n")
    first = saved("Tax is rounded half up.", "--file", "tax.py", cwd=shop)
    second = scrubjay("edit", first, input="Tax is rounded half to even.", cwd=shop).stdout.strip()
    third = as_json("edit", second, "--title", "Rounding", "--json", cwd=shop)["id"]
    scrubjay("pin", third)
    shown = scrubjay("show", third, cwd=shop).stdout
    assert "pinned" in shown and "Rounding\n\nTax is rounded half to even." in shown and "Files\ttax.py" in shown
    assert first in shown.partition("It corrected")[2]
    scrubjay("pin", "--remove", third)
    assert as_json("show", third, "--json")["record"]["pinned_at"] is None
    (shop / "tax.py").write_text("RATE = 7\n")
    third = scrubjay("edit", third, "--importance", "0.9", cwd=shop).stdout.strip()
    assert "old version" in scrubjay("pin", first, code=2).stderr
    [line] = scrubjay("blame", ".", cwd=shop).stdout.splitlines()
    assert line.startswith(third) and "[its code has changed since]" in line
    assert as_json("timeline", "--json", cwd=shop)[-1]["id"] == third
    assert as_json("stats", "--days", "2", "--json", cwd=shop)["days"][-1]["records"] >= 1


def test_edit_opens_an_editor(served):
    id = saved("The walnut bin is red.", "--project", "editing")
    change = "import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace('red', 'blue'))"
    assert b"Nothing was changed" in on_a_terminal("edit", id, VISUAL="true")[0]
    new = on_a_terminal("edit", id, VISUAL=shlex.join([sys.executable, "-c", change]))[0].decode().strip()
    assert as_json("show", new, "--json")["record"]["text"] == "The walnut bin is blue."


def test_call_reaches_the_rest_and_keeps_a_text_a_text(served):
    assert {line.split("\t")[0] for line in scrubjay("call").stdout.splitlines()} == set(OPERATIONS)
    assert "hard\tboolean" in scrubjay("call", "forget", "--describe").stdout
    scrubjay("call", "fact_add", "subject=Till", "predicate=listens on", "object=8080", "--project", "calls")
    [fact] = as_json("call", "fact_query", "-", input='{"entity": "till", "project": "calls"}')["facts"]
    assert fact["object"] == "8080"
    id = as_json("call", "save", "text=a=b", "tags=one", "tags=two", "importance=0.5", "--project", "calls")["id"]
    [record] = as_json("call", "get", f"ids={id}")["records"]
    assert (record["text"], record["tags"], record["importance"]) == ("a=b", ["one", "two"], 0.5)


def test_config_says_where_each_value_came_from_and_hides_a_password(home):
    configure(
        home, maxInjectedItems=3, chromaDbEnabled=False, toolCapture="off", embeddingUrl="http://a:hush@b.test/v1"
    )
    found = as_json("config", "--json", environ={"SCRUBJAY_TOOL_CAPTURE": "metadata"})
    assert found["maxInjectedItems"] == {"value": 3, "source": "settings.json"}
    assert found["semanticSearchEnabled"] == {"value": False, "source": "settings.json: chromaDbEnabled"}
    assert found["toolCapture"] == {"value": "metadata", "source": "SCRUBJAY_TOOL_CAPTURE"}
    assert found["retentionDays"] == {"value": 365, "source": "default"} and "hush" not in str(found)
    assert scrubjay("config", "maxinjecteditems").stdout == "maxInjectedItems\tsettings.json\t3\n"


def test_logs_shows_the_end_and_follows(home):
    assert "Nothing has been logged" in scrubjay("logs").stderr
    home.log.write_text("one\ntwo\nthree \x1b[2J\n")
    assert scrubjay("logs", "-n", "2").stdout == "two\nthree \\x1b[2J\n"
    with subprocess.Popen([sys.executable, "-m", "scrubjay", "logs", "-fn1"], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        home.log.write_text("anew\n")
        assert child.stdout.readline() == b"anew\n"
        child.terminate()


def test_a_fault_of_our_own_is_one_line_and_is_logged_without_its_message(home, tmp_path):
    (tmp_path / "shtab.py").write_text("raise KeyError('wal' + 'nut')")
    [line] = scrubjay("completion", "bash", code=1, environ={"PYTHONPATH": str(tmp_path)}).stderr.splitlines()
    logged = scrubjay("logs").stdout
    assert "scrubjay logs" in line and "KeyError" in logged and "walnut" not in logged


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sear", "search"),
        ("search --ki", "--kind"),
        ("save --scope u", "user"),
        ("call fact_q", "fact_query"),
        ("blame LICEN", "LICENSE"),
    ],
)
def test_bash_completes(typed, offered):
    words = f"COMP_WORDS=(scrubjay {typed}); COMP_CWORD={len(typed.split())}"
    script = f'{scrubjay("completion", "bash").stdout}\n{words}\n_shtab_scrubjay\necho "${{COMPREPLY[@]}}"'
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True, cwd=ROOT).stdout.split() == [offered]


def test_view_hands_the_browser_a_link_that_works_once(served, tmp_path):
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    link = scrubjay("view", environ={"BROWSER": str(browser)}).stdout
    assert eventually((tmp_path / "opened").read_text) == link
    link = scrubjay("view", "--no-launch").stdout.strip()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    with opener.open(link) as page:
        assert page.status == 200
    with pytest.raises(urllib.error.HTTPError) as refused:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link)
    refused.value.close()
