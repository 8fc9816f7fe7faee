"""When a turn is captured: late, perhaps, but never lost and never twice."""

import json
import shutil
import subprocess
import sys

import psutil
import pytest
from opencode_databases import shell
from support import configure, eventually, git

from scrubjay import Memory
from scrubjay.errors import BadSettings


def texts(records):
    return [record.text for record in records]


def test_a_marker_is_pending_until_its_turn_is_stored(host, keyword_memory, home):
    host.turn(host.session(), "First question")
    assert keyword_memory.status().pending == 1
    keyword_memory.catch_up()
    status = keyword_memory.status()
    assert (status.records, status.pending, status.problems) == (1, 0, [])
    assert not list(home.markers.iterdir())


def test_only_the_marked_turn_is_stored_whichever_of_its_messages_is_named(host, captured):
    session = host.session()
    host.prompt(session, "Before the plugin was there")
    host.prompt(session, "Marked question")
    host.mark(session, host.reply(session, "Marked answer"))
    host.prompt(session, "Not marked yet")
    assert texts(captured()) == ["Marked question", "Marked answer"]


def test_a_turn_marked_again_after_a_restart_is_stored_once(host, captured, home):
    session = host.session()
    id = host.turn(session, "Remember that we use make.", shell("make", "no", 2), shell("make -j1"))
    before = captured()
    assert {record.kind for record in before} == {"prompt", "rule", "run", "fix"}
    host.mark(session, id)
    with Memory.open(home.path) as restarted:
        restarted.catch_up()
    assert captured() == before


def test_only_finished_parts_are_stored_while_the_turn_goes_on(host, captured, keyword_memory):
    session = host.session()
    id = host.prompt(session, "Build both")
    marker = host.mark(session, id, ended=False)
    reply = host.reply(
        session, shell("make web", "web built"), shell("make api", status="running"), "Both ar", done=False
    )
    assert texts(captured()) == ["Build both", "$ make web\nweb built"]
    assert marker.exists() and keyword_memory.status().pending == 0
    host.reply(session, shell("make web", "web built"), shell("make api", "api built"), "Both are built.", id=reply)
    host.mark(session, id)
    assert texts(captured())[2:] == ["$ make api\napi built", "Both are built."]
    assert not marker.exists()


@pytest.mark.parametrize("collected", [True, False], ids=["gone", "zombie"])
def test_a_turn_is_over_when_its_host_is_killed(host, captured, collected):
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as process:
        session = host.session()
        marker = host.mark(session, host.prompt(session, "Build it"), ended=False, pid=process.pid)
        host.reply(session, "Starting on", shell("make", status="running"), done=False)
        assert texts(captured()) == ["Build it"]
        process.kill()
        if collected:
            process.wait()
        else:
            eventually(lambda: psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE)
        assert texts(captured()) == ["Build it", "Starting on", "$ make"]
        assert not marker.exists()


def test_a_turn_is_over_when_a_younger_process_has_its_hosts_pid(host, captured):
    session = host.session()
    marker = host.mark(session, host.prompt(session, "Build it"), ended=False, time=1000)
    assert captured() and not marker.exists()


def test_a_marker_may_come_before_its_prompt(host, captured, keyword_memory):
    session = host.session()
    marker = host.mark(session, "msg_9999999999999", ended=False)
    assert not captured() and marker.exists() and not keyword_memory.status().problems


@pytest.mark.parametrize(
    ("change", "back"),
    [
        ("alter table {messages} rename to moved", "alter table moved rename to {messages}"),
        ("alter table {sessions} rename revert to undo", "alter table {sessions} rename undo to revert"),
        ("update {messages} set data = '[' || data || ']'", "update {messages} set data = data -> 0"),
        ("update {messages} set data = 'x' || data", "update {messages} set data = substr(data, 2)"),
        (
            "pragma foreign_keys = 0; create table moved as select * from {messages}; delete from {messages}",
            "insert into {messages} select * from moved",
        ),
    ],
    ids=["table renamed", "column renamed", "other JSON", "not JSON", "table left empty"],
)
def test_an_unknown_schema_keeps_the_marker_and_says_so(host, captured, keyword_memory, change, back):
    host.turn(host.session(), "First question", "First answer")
    host.db.execute(change.format(messages=host.messages, sessions=host.sessions))
    assert not captured()
    status = keyword_memory.status()
    assert status.pending == 0 and "upgrade scrubjay" in status.problems[0].lower()
    host.db.execute(back.format(messages=host.messages, sessions=host.sessions))
    assert texts(captured()) == ["First question", "First answer"]
    assert not keyword_memory.status().problems


@pytest.mark.parametrize("content", [None, b"not a database" * 100], ids=["missing", "damaged"])
def test_an_unreadable_database_keeps_the_marker_and_is_left_alone(host, captured, keyword_memory, content):
    host.turn(host.session(), "First question")
    host.close()
    good = host.path.rename(host.path.with_name("good"))
    if content:
        host.path.write_bytes(content)
    assert not captured() and str(host.path) in keyword_memory.status().problems[0]
    assert (host.path.read_bytes() if host.path.exists() else None) == content
    good.replace(host.path)
    assert texts(captured()) == ["First question"]


def test_another_release_channels_database_is_found(host, captured):
    host.turn(host.session(), "First question")
    host.close()
    host.path.rename(host.path.with_name("opencode-nightly.db"))
    assert texts(captured()) == ["First question"]


def test_a_deleted_session_stays_remembered_and_its_last_marker_is_dropped(host, captured, keyword_memory, home):
    session = host.session()
    host.turn(session, "First question")
    assert captured()
    host.turn(session, "Deleted at once")
    host.delete(session)
    host.turn(host.session(), "Another day")
    assert texts(captured()) == ["First question", "Another day"]
    assert not list(home.markers.iterdir()) and not keyword_memory.status().problems


def test_the_marker_of_a_prompt_that_the_host_never_stored_is_dropped(host, captured, home):
    session = host.session()
    host.commit_undo(session, host.turn(session, "Never stored"))
    host.turn(host.session(), "Another day")
    assert texts(captured()) == ["Another day"] and not list(home.markers.iterdir())


@pytest.mark.parametrize(
    "damage",
    [
        lambda marker: "{",
        lambda marker: json.dumps({**marker, "host": 3}),
        lambda marker: json.dumps({**marker, "ended": False, "pid": -1}),
        lambda marker: json.dumps({**marker, "database": "/" + "long" * 100}),
    ],
    ids=["cut short", "newer host", "negative pid", "impossible path"],
)
def test_one_bad_marker_is_reported_and_holds_up_no_other(host, captured, keyword_memory, damage):
    session = host.session()
    path = host.mark(session, host.prompt(session, "First question"))
    path.write_text(damage(json.loads(path.read_text())))
    host.turn(session, "Second question")
    assert texts(captured()) == ["Second question"]
    status = keyword_memory.status()
    assert path.exists() and status.pending == 0 and len(status.problems) == 1


def test_capture_waits_while_the_settings_are_broken(host, captured, home):
    home.settings.write_text('{"autosaveEnabled": fals')
    host.turn(host.session(), "First question")
    with pytest.raises(BadSettings):
        captured()
    assert len(list(home.markers.iterdir())) == 1
    configure(home)
    assert texts(captured()) == ["First question"]


def test_a_turn_in_a_worktree_that_has_been_removed_goes_to_its_project(host, captured, shop, tmp_path):
    host.directory = tmp_path / "feature"
    git(shop, "worktree", "add", host.directory)
    session = host.session()
    host.turn(session, "First question")
    assert captured()
    host.turn(session, "Remove this worktree")
    shutil.rmtree(host.directory)
    assert [record.project for record in captured()] == ["shop", "shop"]
