"""The worker's life: real processes, started, killed and replaced."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import psutil
import pytest
from opencode_databases import OpenCode1
from serving import is_alive, settled, start, workers_of
from support import configure, eventually, repository, scrubjay, sql

from scrubjay.errors import WorkerDown
from scrubjay.worker import lifecycle
from scrubjay.worker.client import Worker


@pytest.fixture(autouse=True)
def without_the_model(monkeypatch, user_folder):
    monkeypatch.setenv("HF_HUB_CACHE", str(user_folder / "no-models"))


def relist(home, worker, **changes):
    home.worker.write_text(json.dumps(vars(replace(worker, **changes))))


def test_many_starts_at_once_give_one_worker_and_stop_leaves_none(home):
    with ThreadPoolExecutor(4) as pool:
        [worker] = set(pool.map(start, [home] * 4))
    assert workers_of(home) == [worker.pid]
    assert "Stopped" in scrubjay("stop").stdout
    assert not workers_of(home) and not home.worker.exists()
    assert "No worker" in scrubjay("stop").stdout


def test_kills_lose_no_acknowledged_save(home):
    saved, numbers = {}, count()

    def write(worker):
        with suppress(WorkerDown):
            for number in numbers:
                saved[worker.call("save", text=f"Rack r{number}x is full.", project="shop")["id"]] = number

    for enough in (10, 50, 120):
        worker = start(home)
        with ThreadPoolExecutor(3) as pool:
            writers = [pool.submit(write, worker) for _ in range(3)]
            try:
                eventually(lambda enough=enough: len(saved) >= enough)
            finally:
                os.kill(worker.pid, signal.SIGKILL)
        assert not any(writer.exception() for writer in writers)
    worker = start(home)
    texts = [record["text"] for record in worker.call("get", ids=list(saved))["records"]]
    assert texts == [f"Rack r{number}x is full." for number in saved.values()]
    id, number = saved.popitem()
    assert worker.call("search", query=f"r{number}x", project="shop")["hits"][0]["id"] == id
    assert workers_of(home) == [worker.pid] and sql(home.database, "pragma integrity_check") == [("ok",)]


def test_twenty_starts_searches_and_kills_leave_no_process(home, tmp_path):
    """A worker's children would inherit its folder, which is home."""
    command, folder = [sys.executable, Path(__file__).with_name("forking.py")], repository(tmp_path / "shop")
    with subprocess.Popen(command, cwd=home.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as starter:
        for _ in range(19):
            print(file=starter.stdin, flush=True)
            pid = int(starter.stdout.readline())
            try:
                eventually(lambda pid=pid: (worker := lifecycle.running(home)) and worker.pid == pid)
                Worker.listed(home).call("search", query="walnuts", directory=str(folder))
            finally:
                os.kill(pid, signal.SIGKILL)
    scrubjay("search", "walnuts", cwd=folder)
    os.kill(start(home).pid, signal.SIGKILL)
    eventually(lambda: not [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(home.path)])


def test_a_hung_worker_is_replaced_even_if_its_pid_file_is_gone(home):
    hung = start(home)
    home.pid.unlink()
    os.kill(hung.pid, signal.SIGSTOP)
    worker = start(home)
    assert workers_of(home) == [worker.pid] and not is_alive(hung.pid) and worker.token != hung.token


def test_a_stranger_that_has_a_dead_workers_pid_is_left_alone(home):
    with subprocess.Popen([sys.executable, "-S", "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as other:
        home.pid.write_text(str(other.pid))
        with socket.create_server(("127.0.0.1", 0)) as silent:
            relist(home, Worker(other.pid, "127.0.0.1", silent.getsockname()[1], "stale", "0.0.1"))
            assert not lifecycle.stop(home)
            assert start(home).pid != other.pid
        assert lifecycle.stop(home) and other.poll() is None


@pytest.mark.parametrize("content", ["", "{", "[]", "-1", "0", "9" * 30, '{"pid": "x"}', '{"pid": 1e999}'])
def test_damaged_files_mean_that_no_worker_is_running(home, content):
    home.pid.write_text(content)
    home.worker.write_text(content)
    assert lifecycle.running(home) is None and not lifecycle.stop(home)


def test_a_worker_that_cannot_be_found_leaves_and_spares_its_successors_listing(home):
    worker = start(home)
    relist(home, worker, token="the next worker's")
    eventually(lambda: not is_alive(worker.pid))
    assert Worker.listed(home).token == "the next worker's"


def test_a_worker_leaves_when_its_home_is_deleted(home):
    worker = start(home)
    shutil.rmtree(home.path)
    eventually(lambda: not is_alive(worker.pid))
    assert not home.path.exists()


def test_a_window_that_starts_the_worker_with_overrides_leaves_other_windows_unaffected(home, tmp_path):
    overrides = {"SCRUBJAY_PROJECT": "a", "SCRUBJAY_AUTOSAVE_ENABLED": "false", "SCRUBJAY_RETRIEVAL_ENABLED": "false"}
    worker, folder = start(home, **overrides), repository(tmp_path / "b")
    with closing(OpenCode1(tmp_path / "opencode.db", folder, home)) as host:
        host.turn(host.session(), "Remember that window A ships walnuts.", overrides=overrides)
        host.turn(host.session(), "Remember that window B ships pecans.")
    settled(worker)
    briefing = worker.post("/api/context/inject", {"session": "next", "directory": str(folder)})["text"]
    assert "pecans" in briefing and "walnuts" not in briefing
    assert not worker.call("search", query="ships", project="a")["hits"]


def test_an_idle_worker_exits_and_takes_its_listing_along(home):
    script = "from scrubjay.home import Home; from scrubjay.worker.server import serve; serve(Home(), idle_seconds=0.3)"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
    assert home.database.exists() and not home.worker.exists()


def test_the_chosen_port_is_used_unless_it_is_taken(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert start(home, SCRUBJAY_WORKER_PORT=str(port)).port != port
    lifecycle.stop(home)
    configure(home, workerPort=port)
    assert start(home, SCRUBJAY_WORKER_PORT="").port == port


def test_with_no_model_keywords_work_and_the_status_says_why(home):
    worker = start(home)
    id = worker.call("save", text="The staging cert has rotated.", project="shop")["id"]
    assert worker.call("search", query="staging cert", project="shop")["hits"][0]["id"] == id
    [problem] = eventually(lambda: worker.call("status")["problems"])
    assert "scrubjay init" in problem and not settled(worker)["semantic"]


def test_no_call_to_the_worker_goes_through_a_proxy(home):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        start(home, HTTP_PROXY=url, http_proxy=url, ALL_PROXY=url, NO_PROXY="", no_proxy="")
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda home: configure(home, workerPort="high"), "settings.json: workerPort"),
        (lambda home: sql(home.database, "pragma user_version = 999"), "Upgrade scrubjay"),
        (lambda home: home.log.mkdir(), "Check that you can write"),
        (lambda home: home.pid.mkdir(), "Check that you can write"),
    ],
    ids=["settings", "newer database", "log", "pid file"],
)
def test_a_worker_that_cannot_start_says_why(home, spoil, said):
    spoil(home)
    assert said in scrubjay("start", "--no-launch", code=1).stderr
    assert not workers_of(home)


def test_a_failure_that_left_no_word_in_the_log_is_not_blamed_on_an_older_one(home):
    home.log.write_text("An old fault.\n")
    assert "disk has room" in lifecycle.last_line(home, lifecycle.log_size(home))


def test_the_worker_leaves_when_its_database_is_moved(home):
    worker = start(home)
    home.database.rename(home.path / "aside.db")
    assert eventually(lambda: not is_alive(worker.pid))
