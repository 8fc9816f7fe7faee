"""The worker's API. One worker serves the whole module, and each test has a project of its own."""

import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest
from opencode_databases import OpenCode1, OpenCode2
from serving import events, send, serving, settled
from support import TOKEN, configure, eventually, files_holding, history, repository, scrubjay

from scrubjay import __version__
from scrubjay.home import Home
from scrubjay.record import new_id
from scrubjay.worker.app import MAX_BODY_BYTES, MAX_THREADS
from scrubjay.worker.client import OVERRIDES_HEADER
from scrubjay.worker.routes import ROUTES

SEARCH, SAVE, INJECT = "/api/memory/search", "/api/memory/save", "/api/context/inject"
GOOD = {"query": "courier", "project": "shop"}
COURIER = "The courier for the harbour office is Fennimore Freight."


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("served"))


@pytest.fixture(scope="module")
def worker(home):
    # As if a window with overrides of its own had happened to start it. No other window may feel them.
    with serving(
        home, SCRUBJAY_PROJECT="starter", SCRUBJAY_AUTOSAVE_ENABLED="0", SCRUBJAY_RETRIEVAL_ENABLED="0"
    ) as worker:
        yield worker
    assert home.log.read_text() == ""


@pytest.fixture(autouse=True)
def default_settings(home):
    yield
    home.settings.unlink(missing_ok=True)


@pytest.fixture
def project():
    return new_id()


@pytest.fixture(params=[OpenCode1, OpenCode2])
def host(request, worker, home, tmp_path, project):
    with closing(request.param(tmp_path / "opencode.db", repository(tmp_path / project), home)) as host:
        yield host


def refused(reply):
    status, body = reply
    assert body["error"]["code"]
    return status, body["error"]["message"]


def found(worker, query, project):
    return [hit["id"] for hit in worker.call("search", query=query, project=project)["hits"]]


def test_health_needs_no_token_and_gives_none(worker):
    reply = send(worker, "/health", headers={"Authorization": None}, method="GET")
    assert reply == (200, {"status": "ok", "pid": worker.pid, "version": __version__})


def test_by_default_it_is_on_loopback_and_its_files_are_the_owners(worker, home):
    assert worker.host == "127.0.0.1"
    assert [path.name for path in home.path.rglob("*") if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("path", [*(path.format(name="search") for path in ROUTES), "/nowhere", "/health/../api"])
def test_every_other_route_needs_the_token(worker, path):
    for given in (None, "Bearer ", "Bearer wrong", "Bearer é", f"Bearer {worker.token[:-1]}", f"Basic {worker.token}"):
        status, message = refused(send(worker, path, GOOD, {"Authorization": given}))
        assert status == 401 and "worker.json" in message


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:{}"}, 200),
        ({"Host": "[::1]:{}"}, 200),
        ({"Origin": "http://127.0.0.1:{}"}, 200),
        ({"Host": "site.example"}, 403),
        ({"Host": "127.0.0.1.site.example:{}"}, 403),
        ({"Host": "site.example:{}", "Origin": "http://site.example:{}"}, 403),
        ({"Host": "192.0.2.1:{}"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(worker, headers, status):
    headers = {name: value.format(worker.port) for name, value in headers.items()}
    assert send(worker, SEARCH, GOOD, headers)[0] == send(worker, "/health", None, headers, "GET")[0] == status


@pytest.mark.parametrize(
    ("path", "body", "status", "remedy"),
    [
        *((SEARCH, body, 400, "Send a JSON object with") for body in (b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000)),
        (SEARCH, {**GOOD, "query": {"a": 7}}, 400, "query: Input should be a valid string"),
        (SEARCH, {**GOOD, "query": "\ud83d"}, 400, "Invalid JSON"),
        (SEARCH, {**GOOD, "limit": 10**30}, 400, "limit:"),
        (SEARCH, {"query": "courier"}, 400, "give `project`"),
        (SEARCH, {"query": "courier", "directory": "shop"}, 400, "absolute path"),
        (SEARCH, {"query": "courier", "directory": "/no/such/\x00"}, 400, "not a folder"),
        (SAVE, {"project": "shop"}, 400, "text: Field required"),
        (SAVE, {"project": "shop", "text": "Note", "origin": "user"}, 400, "origin:"),
        (SAVE, {"project": "shop", "text": "Note", "kind": "note"}, 400, "'rule'"),
        ("/api/memory/get", {"ids": 7}, 400, "ids:"),
        ("/api/memory/forget", {"ids": ["nothing"]}, 404, "Search gives the ids"),
        ("/api/memory/nothing", GOOD, 404, "Use one of: search"),
        ("/api/nothing", GOOD, 404, "/api/memory/NAME"),
        ("/api/context/inject", {"project": "shop"}, 400, "session: Field required"),
        ("/plugin/v1/recall", {"host": 3}, 400, "host:"),
        ("/plugin/v1/tool/trash_empty", {}, 404, "Only the user"),
        ("/health", {}, 405, "Use GET"),
        (SEARCH, {**GOOD, "query": "x" * MAX_BODY_BYTES}, 413, "Send less"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_malformed_request_gets_a_4xx_with_the_remedy(worker, path, body, status, remedy):
    got, message = refused(send(worker, path, body))
    assert got == status and remedy in message


def test_a_body_of_unstated_length_is_limited_too(worker):
    assert refused(send(worker, SEARCH, iter([b" " * MAX_BODY_BYTES, b"{}"])))[0] == 413


def test_a_refusal_does_not_quote_what_was_sent(worker):
    status, message = refused(send(worker, SAVE, {"project": "shop", "text": [TOKEN], "kind": TOKEN}))
    assert status == 400 and TOKEN not in message


def test_a_client_that_stalls_and_hangs_up_holds_up_no_other(worker):
    head = f"POST {SAVE} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {worker.token}\r\nContent-Length: 99"
    with socket.create_connection((worker.host, worker.port)) as stalled:
        stalled.sendall(head.encode() + b"\r\n\r\n{")
        assert send(worker, SEARCH, GOOD)[0] == 200
    assert send(worker, SEARCH, GOOD)[0] == 200


def test_of_what_is_queued_when_its_client_leaves_a_save_is_done_and_a_recall_is_not(worker, host, home, project):
    def sent(path, **body):
        connection = http.client.HTTPConnection(worker.host, worker.port, timeout=60)
        connection.request("POST", path, json.dumps(body), {"Authorization": f"Bearer {worker.token}"})
        # By its answer, the worker has taken in all that was sent before.
        send(worker, "/health", method="GET")
        return connection

    worker.call("save", text=COURIER, project=project, files=["courier.py"])
    address, prompt = host.address(session := host.session()), "Who is the harbour office's courier?"
    assert COURIER in worker.post("/plugin/v1/recall", {**address, "prompt": prompt})["text"]
    before = settled(worker)["records"]
    with closing(apsw.Connection(str(home.database))) as db:
        db.set_busy_timeout(20_000)
        db.execute("begin immediate")
        for number in range(MAX_THREADS + 5):
            sent(SAVE, project=project, text=f"Rack {number} is full.").close()
        sent(INJECT, project=project, session="left", prompt=prompt).close()
        sent("/plugin/v1/recall", **address, prompt=prompt).close()
        sent("/plugin/v1/action", **address, files=["courier.py"]).close()
        patient = sent(INJECT, project=project, session="stayed", prompt=prompt)
    with closing(patient):
        assert COURIER in json.load(patient.getresponse())["text"]
    eventually(lambda: worker.call("status")["records"] == before + MAX_THREADS + 5)
    traces = worker.call("why", project=project, limit=9)["injections"]
    assert [each["session"] for each in traces if each["purpose"] != "briefing"] == ["stayed", session]
    with events(worker, session) as heard:
        assert heard.labels(1) == ["MEM quiet"]


@pytest.mark.parametrize(
    ("overrides", "status", "said"),
    [("[1]", 400, OVERRIDES_HEADER), ('{"SCRUBJAY_TOOL_CAPTURE": "some"}', 409, "SCRUBJAY_TOOL_CAPTURE")],
)
def test_bad_overrides_are_refused_by_name(worker, overrides, status, said):
    got, message = refused(send(worker, SEARCH, GOOD, {OVERRIDES_HEADER: overrides}))
    assert got == status and said in message


def test_a_note_is_saved_found_read_forgotten_and_restored(worker, project):
    id = worker.call("save", text=COURIER, kind="decision", project=project)["id"]
    [hit] = worker.call("search", query="courier", project=project)["hits"]
    assert {"id": id, "ref": None, "kind": "decision", "flags": []}.items() <= hit.items()
    [record] = worker.call("get", ids=[id, *map(str, range(50))])["records"]
    assert {
        "id": id,
        "text": COURIER,
        "kind": "decision",
        "origin": "user",
        "status": "active",
    }.items() <= record.items()
    worker.call("forget", ids=[id])
    assert not found(worker, "courier", project)
    worker.call("restore", ids=[id])
    assert found(worker, "courier", project) == [id]


def test_inject_gives_the_briefing_or_silence_and_captures_nothing(worker, project):
    id = worker.call("save", text=COURIER, kind="rule", project=project)["id"]
    before = settled(worker)["records"]
    briefing = worker.post(INJECT, {"session": "s", "project": project})
    assert briefing["ids"] == [id] and COURIER in briefing["text"]
    recall = worker.post(INJECT, {"session": "s", "project": project, "prompt": "thanks"})
    assert recall == {"text": "", "ids": []} and settled(worker)["records"] == before


def test_many_writers_at_once_lose_nothing(worker, project):
    texts = [f"Rack {number} is full." for number in range(80)]
    with ThreadPoolExecutor(8) as pool:
        ids = list(pool.map(lambda text: worker.call("save", text=text, project=project)["id"], texts))
    assert [record["text"] for record in worker.call("get", ids=ids)["records"]] == texts


def test_what_another_process_imports_is_embedded_and_found(worker, home, project, tmp_path):
    path = history(tmp_path / "history.jsonl", {"project": project, "text": "Our automobile needs new tyres."})
    assert not found(worker, "car wheels", project)
    scrubjay("import", path, environ={"SCRUBJAY_HOME": str(home.path)})
    eventually(lambda: found(worker, "car wheels", project))


def test_a_windows_overrides_hold_for_its_own_request_only(worker, project, tmp_path):
    note = {"text": COURIER, "directory": str(repository(tmp_path / project))}
    window = {OVERRIDES_HEADER: json.dumps({"SCRUBJAY_PROJECT": "client"})}
    ids = [send(worker, SAVE, note, headers)[1]["id"] for headers in (window, {})]
    assert [record["project"] for record in worker.call("get", ids=ids)["records"]] == ["client", project]


def test_changes_to_the_settings_are_followed(worker, home, project):
    configure(home, secretPatterns=[{"name": "badge", "pattern": r"B-\d+"}], semanticSearchEnabled=False, workerPrt=1)
    assert worker.call("save", text="Use badge B-123", project=project)["text"] == "Use badge [REDACTED]"
    assert "'workerPort'" in worker.call("status")["problems"][0]
    eventually(lambda: not worker.call("status")["semantic"])
    home.settings.write_text("{")
    status, message = refused(send(worker, SAVE, {"text": "Use badge B-123", "project": project}))
    assert status == 409 and str(home.settings) in message
    configure(home)
    assert worker.call("save", text="Use badge B-123", project=project)["text"] == "Use badge B-123"
    eventually(lambda: (status := worker.call("status"))["semantic"] and not status["problems"])


def test_a_marked_turn_is_captured_unasked(worker, host, project):
    host.turn(host.session(), COURIER)
    settled(worker)
    assert found(worker, "courier", project)


def test_what_a_model_saves_is_its_own_word_in_its_own_project_without_echoes(worker, host, home, project):
    session = host.session()
    host.prompt(session, "Book the venue <private>Zanzibarro</private>")
    arguments = {"text": "Zanzibarro is booked.", "kind": "fact", "title": None, "project": "another"}
    worker.post("/plugin/v1/tool/save", {**host.address(session), "arguments": arguments})
    [record] = worker.call("get", ids=found(worker, "booked", project))["records"]
    assert (record["text"], record["origin"], record["session"]) == ("[REDACTED] is booked.", "agent", session)
    assert not files_holding(home, "zanzibarro")


def test_a_prompt_of_many_megabytes_is_answered(worker):
    worker.call("save", text="Invoices are numbered by year.", project="pasted")
    prompt = "How are invoices numbered?\n" + "0123456789\n" * 500_000
    status, reply = send(worker, "/api/context/inject", {"session": "s", "project": "pasted", "prompt": prompt})
    assert status == 200 and "text" in reply


def test_events_are_for_one_session_and_hold_no_text(worker, host, project):
    id, session = worker.call("save", text=COURIER, project=project)["id"], host.session()
    with events(worker, session) as heard:
        assert heard.next() == (
            "badge",
            {"sessionId": session, "label": "MEM quiet", "found": 0, "cited": 0, "fail": 0, "skip": 0, "review": 0},
        )
        for asking in ("another", session):
            worker.post(
                "/api/context/inject",
                {"session": asking, "project": project, "prompt": "Who is the harbour's courier?"},
            )
        assert heard.next() == ("lookup", {"sessionId": session, "purpose": "recall", "ids": [id]})
        assert heard.labels(1) == ["MEM found 1"]
        host.turn(session, "Please mend the build.", database="/no/such.db")
        assert heard.labels(1) == ["MEM found 1 · fail 1"]
        assert worker.call("status")["last_capture"]["outcome"] == "failed"
        host.mark(session, host.db.execute(f"select id from {host.messages}").get)
        assert heard.next() == ("capture", {"sessionId": session, "outcome": "stored", "reason": None})
    assert send(worker, "/api/events", method="GET")[0] == 400
    assert send(worker, "/api/events?sessionId=a", headers={"Authorization": None}, method="GET")[0] == 401
