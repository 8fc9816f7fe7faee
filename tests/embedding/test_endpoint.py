import json
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from histories import Project, opened, other_work, session
from support import TOKEN, configure, eventually

from scrubjay.embedding import keeper, model_files
from scrubjay.embedding.local import LocalModel
from scrubjay.home import Home
from scrubjay.search import searcher
from scrubjay.settings import Settings

NOTE, BY_WORD, BY_MEANING = "Invoices are rounded to whole cents.", "invoices", "billing precision"


class Server(ThreadingHTTPServer):
    """OpenAI's embeddings API, on the real local model."""

    def __init__(self, embed):
        super().__init__(("127.0.0.1", 0), Handler)
        self.embed, self.url = embed, f"http://127.0.0.1:{self.server_port}/v1"
        self.most, self.refusal = 2048, (400, "too long")
        self.requests, self.released, self.headers = [], threading.Event(), {}
        self.fault, self.refused, self.change = None, None, lambda vector: vector

    def answer(self, texts):
        if self.fault == "hang":
            self.released.wait(60)
        elif self.fault:
            return self.fault
        if self.refused in texts:
            return self.refusal
        if len(texts) > self.most:
            return 422, "batch size over the maximum allowed"
        data = [{"index": n, "embedding": self.change(self.embed(text)).tolist()} for n, text in enumerate(texts)]
        return 200, json.dumps({"data": data[::-1]})

    def handle_error(self, *_):
        """A client that gave up has closed its socket."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**body, "path": self.path, "key": self.headers["Authorization"]})
        status, reply = self.server.answer(body["input"])
        self.send_response(status)
        for header in self.server.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def embed():
    model, known = LocalModel(model_files.find()), {}
    return lambda text: known[text] if text in known else known.setdefault(text, model.embed([text], 0)[0])


@pytest.fixture
def server(embed, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(keeper, "FIRST_PAUSE", 0)
    # A busy machine must not look like a slow endpoint.
    monkeypatch.setattr(searcher, "RECALL_SECONDS", 30)
    with Server(embed) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def using(server, folder, suffix=""):
    return opened(folder, embeddingUrl=server.url + suffix, embeddingModel="mini")


@pytest.fixture
def project(server, tmp_path):
    with using(server, tmp_path) as memory:
        project = Project(memory, *other_work())
        project.note(NOTE)
        yield project


@pytest.mark.parametrize("suffix", ["", "/", "/embeddings"])
def test_records_are_found_by_meaning_through_the_endpoint(server, tmp_path, suffix):
    with using(server, tmp_path, suffix) as memory:
        assert Project(memory, *other_work(), session(f"A: {NOTE}")).texts(BY_MEANING)[0] == NOTE
    assert {(each["path"], each["model"], each["key"]) for each in server.requests} == {
        ("/v1/embeddings", "mini", None)
    }


@pytest.mark.parametrize(("saved", "sent"), [(None, "Bearer from-variable"), ("\ufefffrom-file\n", "Bearer from-file")])
def test_the_key_comes_from_its_file_or_else_the_environment(server, tmp_path, monkeypatch, saved, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "from-variable")
    home = Home(tmp_path / "home")
    home.create()
    if saved:
        home.embedding_key.write_text(saved, "utf-8")
    with using(server, tmp_path):
        assert {each["key"] for each in server.requests} == {sent}


def test_no_secret_or_private_text_reaches_the_endpoint(server, project):
    text = f"Deploy with {TOKEN} for <private>Zanzibar</private> tonight"
    server.requests.clear()
    for send in (project.note, project.search, project.recall, project.why):
        send(text)
    sent = json.dumps(server.requests)
    assert sent.count("Deploy with") == 4 and TOKEN not in sent and "Zanzibar" not in sent


FAULTS = {
    "401": ((401, "bad key sk-echoed"), "refused the key"),
    "429": ((429, "sk-echoed"), "HTTP 429"),
    "500": ((500, "sk-echoed"), "HTTP 500"),
    "a web page": ((200, "<html>sk-echoed"), "a vector for each text"),
    "no vectors": ((200, '{"data": []}'), "a vector for each text"),
    "a short vector": ((200, '{"data": [{"embedding": [1, 2]}]}'), "a vector for each text"),
    "not numbers": ((200, '{"data": [{"embedding": [NaN]}]}'), "a vector for each text"),
    "a hang": ("hang", "took over"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_failing_endpoint_means_keywords_and_a_note_until_it_recovers(server, project, monkeypatch, name):
    memory, (server.fault, note) = project.memory, FAULTS[name]
    with monkeypatch.context() as patch:
        for deadline in ("SEARCH_SECONDS", "RECALL_SECONDS"):
            patch.setattr(searcher, deadline, 0.1 if name == "a hang" else 30)
        assert project.texts(BY_WORD) == [NOTE]
        assert NOTE in project.recall("How are invoices rounded?").text
    (problem,) = memory.status().problems
    assert note in problem and "sk-echoed" not in problem
    late = project.save("Parcels go by courier.")
    server.fault = None
    memory.catch_up()
    assert project.texts("shipping packages")[0] == late.text
    assert (memory.status().semantic, memory.status().problems) == (True, [])


@pytest.mark.parametrize("status", [429, 503])
def test_an_endpoint_is_left_alone_for_as_long_as_it_asks(server, project, monkeypatch, status):
    server.fault, server.headers = (status, ""), {"Retry-After": "600"}
    assert project.texts(BY_WORD) == [NOTE]
    server.fault, asked = None, len(server.requests)
    project.memory.catch_up()
    assert project.texts(BY_WORD) == [NOTE] and len(server.requests) == asked
    assert "asked for a pause until" in project.memory.status().problems[0]
    monkeypatch.setattr(keeper, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 600))
    project.memory.catch_up()
    assert project.texts(BY_MEANING)[0] == NOTE and not project.memory.status().problems


@pytest.mark.parametrize("late", [None, (500, ""), (400, "too long")])
def test_a_late_reply_neither_ends_a_pause_nor_hides_it(server, tmp_path, late):
    settings = Settings(embeddingUrl=server.url, embeddingModel="mini")
    with closing(keeper.Keeper(tmp_path / "key")) as held:
        held.follow(settings)
        embedder, server.headers = held.embedder, {"Retry-After": "600"}
        for server.fault in [(429, ""), late]:
            held.embed_query(embedder, [NOTE], 30)
        server.fault = None
        held.follow(settings)
        assert held.embedder is None and "asked for a pause" in held.problem


def test_an_endpoint_that_is_down_from_the_start_is_taken_up_by_the_background_work(server, tmp_path):
    server.fault = 503, ""
    with using(server, tmp_path) as memory:
        project = Project(memory, *other_work(), session(f"A: {NOTE}"))
        status = memory.status()
        assert (status.semantic, status.pending) == (False, 0) and "HTTP 503" in status.problems[0]
        assert project.texts(BY_WORD) == [NOTE]
        server.fault = None
        memory.start()
        eventually(lambda: (status := memory.status()).semantic and not status.pending)
        assert project.texts(BY_MEANING)[0] == NOTE


def test_an_outage_while_embedding_loses_no_record(server, project):
    late, server.fault = project.save("Parcels go by courier."), (500, "")
    project.memory.catch_up()
    assert not project.memory.status().semantic
    server.fault = None
    project.memory.catch_up()
    assert project.texts("shipping packages")[0] == late.text


def test_one_refused_record_does_not_hold_up_the_others(server, project):
    server.refused = "An indigestible note."
    project.save(server.refused)
    late = project.note("Parcels go by courier.")
    assert project.texts("shipping packages")[0] == late.text and project.texts("indigestible")[0] == server.refused
    assert "could not be embedded" in project.memory.status().problems[0]


def test_a_change_of_model_embeds_everything_again(server, project, tmp_path):
    memory = project.memory
    assert project.texts(BY_MEANING)[0] == NOTE
    server.change = lambda vector: vector[::-1]
    configure(Home(tmp_path / "home"), embeddingUrl=server.url, embeddingModel="mirrored")
    assert not memory.status().semantic
    memory.catch_up()
    assert project.texts(BY_MEANING)[0] == NOTE
    assert any(each["model"] == "mirrored" and NOTE in each["input"] for each in server.requests)


def test_another_model_behind_the_same_name_is_noticed_by_its_size(server, project):
    assert project.texts(BY_MEANING)[0] == NOTE
    server.change = lambda vector: np.tile(vector, 2)
    assert project.texts(BY_WORD) == [NOTE]
    project.memory.catch_up()
    assert project.texts(BY_MEANING)[0] == NOTE


@pytest.mark.parametrize("shared", [0, 2, 4], ids=lambda shared: f"cosines from {shared**2 / (shared**2 + 1):.2f}")
def test_the_gate_calibrates_itself_to_a_model_whose_cosines_are_all_high(server, tmp_path, shared):
    server.change = lambda vector: np.append(vector, np.full(384, shared / 384**0.5))
    with using(server, tmp_path) as memory:
        project = Project(memory, *other_work())
        note = project.note("Guest carts expire after 14 days without activity.")
        assert project.recall("How long until a guest cart gets dropped?").ids == (note.id,)
        for prompt in ("Tune the garbage collector", "Write a parser for TOML", "Add a dark theme to the editor"):
            assert project.recall(prompt).text == ""


def test_a_model_that_tells_nothing_apart_is_not_used(server, tmp_path):
    server.change = np.ones_like
    with using(server, tmp_path) as memory:
        assert not memory.status().semantic and "Choose another embeddingModel" in memory.status().problems[0]


def test_a_server_that_takes_few_texts_or_refuses_a_long_one_with_a_500_is_still_used(server, tmp_path):
    server.most, server.refused, server.refusal = 10, "Walnuts.", (500, "input is too large to process")
    with using(server, tmp_path) as memory:
        memory.save(server.refused, project="other")
        project = Project(memory, *other_work(), session(f"A: {NOTE}"))
        assert project.texts(BY_MEANING)[0] == NOTE and "1 records could not" in memory.status().problems[0]
