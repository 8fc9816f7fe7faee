"""aiProvider "opencode": the worker uses the user's own model."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest

from hosts.model import Step, say, use
from hosts.user import wait_for

pytestmark = pytest.mark.host

PROMPT = "Why does the invoice export time out?"
REPLY = "The export loaded all rows at once. It now pages in batches of 200."
FACT = "The invoice export pages in batches of 200."
DIGEST = json.dumps({"observations": [{"kind": "pattern", "title": "Invoice export", "facts": [FACT]}]})


@pytest.fixture
def borrowing(host):
    host.model.borrowed, host.model.lent = [], say(DIGEST)
    with host.user.configured(aiProvider="opencode"):
        yield host
    host.user.settle()
    host.user.worker.call("compress_cancel")


def model_status(user):
    return user.worker.call("status")["ai"]


def sessions_in(host):
    with closing(sqlite3.connect(next(host.user.root.rglob("opencode.db")))) as db:
        return db.execute(f"select count(*) from {'session' if host.version == 1 else 'session_v2'}").fetchone()


def test_a_turn_is_compressed_by_one_call_that_is_neither_captured_nor_left_behind(borrowing):
    host, folder = borrowing, borrowing.user.repository()
    session = host.session(folder)
    sessions = sessions_in(host)
    session.ask(PROMPT, say(REPLY))
    assert wait_for(lambda: host.user.texts(folder, "pattern")) == [FACT]
    [request] = host.model.borrowed
    assert REPLY in request.seen and not request.tools and "scrubjay-memory" not in request.seen
    assert (host.user.texts(folder, "prompt"), host.user.texts(folder, "reply")) == ([PROMPT], [REPLY])
    assert sessions_in(host) == sessions and model_status(host.user)["tokens_today"] > 0


def test_the_agent_can_reflect_in_the_middle_of_its_turn(borrowing):
    host, folder = borrowing, borrowing.user.repository()
    id = host.user.save(FACT, folder)
    host.model.lent = say(json.dumps({"statements": [{"text": "It pages 200 rows at a time.", "ids": [id]}]}))
    asking = use("memory_more", name="reflect", arguments={"query": "How does the invoice export page?"})
    _, told = host.session(folder).ask_only("Go on.", asking, say("Done."))
    assert f"It pages 200 rows at a time. [{id}]" in told.new


@pytest.mark.parametrize(
    ("status", "model", "reason"), [(429, "m", "overloaded, limited"), (401, "m", "signed in"), (200, "x", "aiModel")]
)
def test_a_failure_pauses_the_work_and_loses_none(borrowing, status, model, reason):
    host, folder = borrowing, borrowing.user.repository()
    host.model.lent = Step("No.", status=status)
    with host.user.configured(aiModel=f"mock/{model}", aiDailyTokenLimit=400_000 + status):
        host.session(folder).ask_only(PROMPT, say(REPLY))
        paused = wait_for(lambda: reason in ((ai := model_status(host.user))["paused"] or "") and ai)
    assert (paused["pending"], paused["given_up"]) == (1, 0)
    host.model.lent = say(DIGEST)
    assert wait_for(lambda: host.user.texts(folder, "pattern")) == [FACT]


def test_a_call_that_hangs_is_ended_and_its_turn_is_done_later(borrowing):
    host, folder, release = borrowing, borrowing.user.repository(), threading.Event()
    host.model.lent = Step(DIGEST, held_until=release)
    try:
        with host.user.configured(aiCompressionTimeoutMs=2500, aiCompressionMaxRetries=0):
            host.session(folder).ask_only(PROMPT, say(REPLY))
            wait_for(lambda: (ai := model_status(host.user))["given_up"] or ai["paused_until"])
        assert len(host.model.borrowed) <= 1
    finally:
        release.set()
    host.user.worker.call("compress", directory=str(folder), dry_run=False)
    assert wait_for(lambda: host.user.texts(folder, "pattern")) == [FACT]


def test_a_session_that_a_killed_window_left_is_deleted_by_a_later_one(borrowing):
    host, folder = borrowing, borrowing.user.repository()
    if host.version == 2:
        pytest.skip("It makes no session for a call.")
    left = host.call("POST", "/session", {"parentID": "ses_scrubjay"}, {"x-opencode-directory": str(folder)})["id"]
    with closing(sqlite3.connect(next(host.user.root.rglob("opencode.db")), isolation_level=None)) as db:
        assert db.execute("update session set time_updated = 1 where id = ?", (left,)).rowcount == 1
        host.session(folder).ask_only(PROMPT, say(REPLY))
        wait_for(lambda: not db.execute("select 1 from session where id = ?", (left,)).fetchall())


def test_a_model_that_answers_with_a_tool_call_is_asked_once(borrowing):
    host = borrowing
    host.model.lent = use("read", filePath="README.md")

    def asked():
        """A call for the test before may still come."""
        return [request for request in host.model.borrowed if "Walnuts too." in request.seen]

    with host.user.configured(aiCompressionMaxRetries=0):
        host.session(host.user.repository()).ask_only(f"{PROMPT} Walnuts too.", say(REPLY))
        wait_for(lambda: model_status(host.user)["given_up"] and asked())
    assert len(asked()) == 1


def test_the_work_waits_while_no_host_is_open_and_goes_to_the_model_that_had_the_turn(version, user, model):
    host, folder, model.lent = version(user, model), user.repository(), say(DIGEST)
    with user.configured(aiProvider="opencode"):
        host.run(folder, PROMPT, say(REPLY), flags=["-m", "mock/other"])
        wait_for(lambda: (ai := model_status(user))["pending"] and "No OpenCode window" in (ai["paused"] or ""))
        user.settle()
        assert not model.borrowed
        with host.serving():
            host.session(folder).ask("hello")
            assert wait_for(lambda: user.texts(folder, "pattern")) == [FACT]
        assert [request.body["model"] for request in model.borrowed] == ["other"]
