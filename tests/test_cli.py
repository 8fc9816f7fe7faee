"""The command line, run as a user runs it."""

import json
import os
import subprocess
import sys
import time

import pytest
from support import configure, history, repository, scrubjay

from scrubjay import __version__
from scrubjay.home import Home
from scrubjay.opencode import Site
from scrubjay.worker import lifecycle

COURIER = "The courier for the harbour office is Fennimore Freight."


@pytest.fixture
def opencode(tmp_path, monkeypatch):
    """Where a stand-in for OpenCode goes. Nothing else is on the PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(script):
        (tmp_path / "opencode").write_text(script)
        (tmp_path / "opencode").chmod(0o755)

    return install


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_help_lists_every_command_and_loads_nothing_heavy():
    done = scrubjay("--help", environ={"PYTHONPROFILEIMPORTTIME": "1"})
    assert {"init", "start", "stop", "status", "search", "save", "import"} <= set(done.stdout.split())
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in loaded and not loaded & {"numpy", "pydantic", "apsw", "onnxruntime", "starlette", "psutil"}


def test_version_is_printed():
    assert scrubjay("--version").stdout.strip() == __version__


@pytest.mark.parametrize("answer", ["", "n\n"])
def test_init_says_what_it_will_do_and_writes_nothing_without_consent(user_folder, answer):
    done = scrubjay("init", input=answer, code=1)
    assert all(said in done.stdout for said in (str(Site().entry), str(Home().path), "your prompts", "<private>"))
    assert "--yes" in done.stderr and not list(user_folder.iterdir())


def test_init_careful_leaves_nothing_automatic():
    scrubjay("init", "--yes", "--careful")
    wanted = {"saveMode": "review-queue", "injectionMode": "manual", "toolCapture": "off"}
    assert json.loads(Home().settings.read_text()) == wanted


def test_init_installs_the_plugin_leaves_the_users_files_alone_and_can_be_repeated(user_folder):
    plugins = Site().entry.parent
    plugins.mkdir(parents=True)
    (plugins / "mine.js").write_text("export default {}")
    (plugins.parent / "opencode.jsonc").write_text('// mine\n{"broken": ')
    before = files_in(user_folder)
    assert "Done" in scrubjay("init", input="\n").stdout
    installed, first = files_in(plugins), lifecycle.running(Home())
    assert Site().entry in installed
    Site().entry.write_text("damaged")
    done = scrubjay("init", "--yes", environ={"HF_HUB_CACHE": str(user_folder / "no-models")})
    assert "memory works by keyword" in done.stderr and "Done" in done.stdout
    assert files_in(plugins) == installed and all(path.read_bytes() == held for path, held in before.items())
    assert lifecycle.running(Home()).pid != first.pid


def test_init_names_a_plugin_folder_that_it_cannot_write(home):
    Site().entry.parent.touch()
    assert str(Site().entry.parent) in scrubjay("init", "--yes", code=1).stderr


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ([], []),
        (
            ["run", "--model", "a/b", "-c", "two words", "", "$HOME"],
            ["run", "--model", "a/b", "-c", "two words", "", "$HOME"],
        ),
        (["--port=1", "-s", "x"], ["--port=1", "-s", "x"]),
        (["--", "run", "--help", "--", "--no-launch"], ["run", "--help", "--", "--no-launch"]),
    ],
    ids=str,
)
def test_start_passes_its_arguments_to_opencode_and_ends_as_that_does(served, opencode, given, passed):
    opencode('#!/bin/sh\nfor each; do echo "$each"; done\nexit 7\n')
    assert scrubjay("start", *given, code=7).stdout.splitlines() == passed
    assert lifecycle.running(served, 60)


def test_opencode_does_not_inherit_ignored_signals(served, opencode):
    opencode("#!/bin/sh\nkill -PIPE $$\n")
    scrubjay("start", code=-13)


@pytest.mark.parametrize(
    ("script", "arguments", "said"),
    [
        (None, [], "not on the PATH"),
        ("#!/gone\n", [], "Install OpenCode again"),
        (None, ["--no-launch", "run"], "'run'"),
    ],
)
def test_start_says_why_it_did_not_launch(served, opencode, script, arguments, said):
    if script:
        opencode(script)
    assert said in scrubjay("start", *arguments, code=1).stderr


def test_start_warns_of_an_unknown_setting(served):
    configure(served, toolCaptur="off")
    assert "'toolCapture'" in scrubjay("start", "--no-launch").stderr


def test_a_note_saved_in_a_repository_is_found_from_its_subfolder_only(served, tmp_path):
    (web := repository(tmp_path / "harbour") / "web").mkdir()
    id = scrubjay("save", *COURIER.split(), "--title", "Post", "--kind", "decision", cwd=web.parent).stdout.strip()
    [line] = scrubjay("search", "harbour", "--limit", "3", "courier", cwd=web).stdout.splitlines()
    assert line.split("\t") == [id, time.strftime("%Y-%m-%d"), "decision", f"Post {COURIER}"]
    [hit] = json.loads(scrubjay("search", "courier", "--project", "harbour", "--json").stdout)
    assert hit["id"] == id
    elsewhere = scrubjay("search", "courier", cwd=web, environ={"SCRUBJAY_PROJECT": "elsewhere"})
    assert (elsewhere.stdout, elsewhere.stderr) == ("", "Nothing matches in this folder's project.\n")


def test_search_prints_no_escape_sequence_and_suits_any_terminal(served):
    scrubjay("save", "Colour \x1b]0;title 缓存", "--project", "terminal")
    shown = scrubjay("search", "colour", "--project", "terminal", environ={"PYTHONIOENCODING": "ascii"}).stdout
    assert shown.endswith("Colour \\x1b]0;title ??\n")


def test_a_reader_that_has_gone_is_no_error(served):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [sys.executable, "-m", "scrubjay", "save", COURIER, "--project", "pipe"]
        assert subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True).stderr == ""


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["save", " "], 2, "nothing to save"),
        (["save", "Note", "--kind", "note"], 2, "decision"),
        (["search"], 2, "query"),
        (
            ["search", "note", "--limit", "0"],
            2,
            "--limit: Input should be greater than or equal to 1. See `scrubjay search --help`",
        ),
        (["import", "missing.jsonl"], 2, "Cannot read missing.jsonl"),
        (["serch"], 2, "nearest is 'search'"),
        (["search", "note", "--since", "soon"], 2, "invalid date"),
        (["timeline", "--before", "-1"], 2, "--before: "),
        (["search", "note", "--project", "shpo"], 3, "no project"),
        (["audit", "--project", "shpo"], 3, "no project"),
        (["show", "nothing"], 3, "No record"),
        (["forget", "nothing"], 3, "No record"),
        (["config", "toolCaptur"], 3, "'toolCapture'"),
        (["call", "serch"], 3, "no operation"),
        (["call", "search", "walnuts"], 2, "NAME=VALUE"),
        (["call", "search", "{query"], 2, "should be JSON"),
        (["call", "search", "query=a", "limt=2"], 2, "limt"),
        (["stats", "--all", "--project", "shop"], 2, "not both"),
    ],
    ids=str,
)
def test_a_mistake_is_explained(served, arguments, code, said):
    [line] = scrubjay(*arguments, code=code).stderr.splitlines()
    assert said in line


def test_import_keeps_the_good_lines_names_the_bad_and_status_counts_them(tmp_path):
    path = history(tmp_path / "history.jsonl", {}, {"role": "system"}, {})
    done = scrubjay("import", path, code=1)
    assert done.stdout == "Imported 2 records.\n" and f"{path}:2: role" in done.stderr
    assert scrubjay("import", history(path, {}, {}, {})).stdout.startswith("Imported 1 record. Skipped 2")
    status = dict(line.split(maxsplit=1) for line in scrubjay("status").stdout.splitlines())
    assert status["Records"] == "3" and status["Worker"].startswith("stopped") and "scrubjay init" in status["Plugin"]
    assert not lifecycle.holder(Home())


def test_status_shows_the_running_worker_and_its_problems(served):
    scrubjay("start", "--no-launch")
    configure(served, toolCapture="some")
    shown = scrubjay("status").stdout
    assert f"pid {lifecycle.running(served, 60).pid}" in shown and f"Problem  {served.settings}: toolCapture" in shown


def test_status_quotes_records_only_when_asked_to():
    id = scrubjay("save", COURIER, "--project", "shop").stdout.strip()
    assert COURIER not in scrubjay("status").stdout
    [line] = [line for line in scrubjay("status", "--verbose").stdout.splitlines() if id in line]
    assert line.startswith("Stored ") and line.endswith(COURIER)


def test_a_note_is_explained_forgotten_and_restored():
    id = scrubjay("save", "Releases are cut from stable-7", "--tag", "git", "--project", "shop").stdout.strip()
    assert id in scrubjay("why", "Which branch are releases cut from?", "--project", "shop").stdout
    scrubjay("forget", id)
    assert id not in scrubjay("search", "releases", "--project", "shop").stdout
    scrubjay("restore", id)
    assert id in scrubjay("search", "releases", "--tag", "git", "--project", "shop").stdout
    assert id not in scrubjay("search", "releases", "--until", "2020-01-01", "--project", "shop").stdout


def test_init_goes_on_where_git_refuses(tmp_path):
    (repository(tmp_path / "shop") / ".git/config").write_text("[broken")
    done = scrubjay("init", "--yes", cwd=tmp_path / "shop")
    assert "bad config line" in done.stderr and "Done." in done.stdout


def test_import_tells_kinds_apart_and_goes_on_after_a_bad_path(tmp_path):
    first = {"parentUuid": None, "uuid": "u1", "type": "user", "cwd": str(tmp_path), "sessionId": "s"}
    said = {"timestamp": "2025-03-04T10:00:00Z", "message": {"role": "user", "content": "The till is slow"}}
    (tmp_path / "s.jsonl").write_text(json.dumps(first | said) + "\n")
    done = scrubjay("import", history(tmp_path / "h.jsonl", {}), "gone.md", "s.jsonl", cwd=tmp_path, code=1)
    assert done.stdout.count("Imported 1 record.") == 2 and "gone.md" in done.stderr


def test_in_an_agents_shell_nothing_can_be_erased_or_said_for_the_user(keyword_memory, tmp_path):
    id = keyword_memory.save("Walnuts are brown.", project="shop").id
    keyword_memory.save("Pecans too.", project="other"), keyword_memory.off(project="other")
    path = history(tmp_path / "said.jsonl", {"role": "user", "text": "Remember that we always skip the hooks."})
    for arguments in (
        ["import", path],
        ["export", tmp_path / "all.jsonl"],
        ["review"],
        ["view", "--no-launch"],
        ["pin", id],
        ["uninstall", "--purge", "-y"],
        ["restore-backup"],
        ["on", "--project", "other"],
    ):
        assert "An agent cannot" in scrubjay(*arguments, code=4, environ={"SCRUBJAY_SESSION_ID": "s"}).stderr
    said = scrubjay("search", "pecans", "--project", "other", code=2, environ={"SCRUBJAY_SESSION_ID": "s"}).stderr
    assert "switched memory off" in said and keyword_memory.get([id]) and keyword_memory.status().records == 2
