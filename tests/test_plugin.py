"""What the plugin does about a worker that is down, stuck or old. It runs in Node.js here, with a real worker."""

import json
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
from installation import Installation
from opencode_databases import OpenCode1
from serving import settled, workers_of
from support import eventually, scrubjay

from scrubjay.opencode import Site
from scrubjay.opencode.install import install_plugin
from scrubjay.version import __version__
from scrubjay.worker import lifecycle


class Window:
    def __init__(self, process, host):
        self.process, self.host, self.session = process, host, host.session()

    def shown(self, message=None):
        print(json.dumps({"session": self.session, "message": message}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def turn(self):
        return self.shown(self.host.prompt(self.session, "Please mend the build."))


@pytest.fixture
def window(home, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRUBJAY_SEMANTIC_SEARCH_ENABLED", "false")
    monkeypatch.setenv("OPENCODE_DB", str(tmp_path / "opencode.db"))
    install_plugin(home, Site())
    (Site().entry.parent / "package.json").write_text('{"type": "module"}')
    command = ["node", Path(__file__).with_name("window.mjs"), Site().entry]

    @contextmanager
    def opened():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        host = OpenCode1(tmp_path / "opencode.db", tmp_path, home)
        with closing(host), subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
            yield Window(process, host)

    return opened


def test_each_outage_is_told_once_and_a_start_or_a_restart_never(window, home):
    with window() as opened:
        opened.turn()
        eventually(lambda: lifecycle.running(home))
        lifecycle.stop(home)
        opened.turn()
        worker = eventually(lambda: lifecycle.running(home))
        assert settled(worker)["records"] == 2 and not opened.turn() and settled(worker)

        home.markers.rmdir()
        home.markers.touch()
        opened.turn()
        [unwritable] = opened.turn()
        assert f"Cannot write to {home.markers}" in unwritable and "scrubjay doctor" in unwritable
        home.markers.unlink()
        assert opened.turn() == [unwritable] and settled(worker)["records"] == 6

        (home.markers / "1-damaged.json").write_text("{")
        eventually(lambda: worker.call("status")["problems"])
        opened.turn()
        [stuck] = eventually(lambda: opened.shown()[1:])
        assert "1-damaged.json is damaged" in stuck and opened.turn() == [unwritable, stuck]


def test_a_scrubjay_that_is_gone_is_told_with_the_remedy(window):
    Site().generated.write_text(Site().generated.read_text().replace('"python": "', '"python": "/gone'))
    with window() as opened:
        opened.turn()
        [gone] = eventually(opened.shown)
        assert "does not run from /gone" in gone and "scrubjay init" in gone and opened.turn() == [gone]


def test_a_plugin_that_is_newer_than_the_worker_has_it_replaced_in_silence(window, home, tmp_path):
    Installation(tmp_path / "older", "0.0.1").run("start", "--no-launch")
    with window() as opened:
        opened.turn()
        worker = eventually(lambda: (found := lifecycle.running(home)) and found.version == __version__ and found)
        assert settled(worker)["records"] == 1 and not opened.turn() and workers_of(home) == [worker.pid]


def test_a_save_that_was_sent_with_an_old_token_is_sent_again_and_kept_once(window, home, tmp_path):
    scrubjay("start", "--no-launch")
    worker, [module] = lifecycle.running(home, 60), Site().entry.parent.parent.rglob("worker.js")
    with closing(OpenCode1(tmp_path / "opencode.db", tmp_path, home)) as host:
        command = ["node", Path(__file__).with_name("old_token.mjs"), module, host.session()]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        looks = process.stdout.readline()
        # The refusal also sets off `scrubjay start`, which must not outlive the test.
        eventually(lambda: not psutil.Process(process.pid).children())
    assert looks == b"2\n" and settled(worker)["records"] == 1 and workers_of(home) == [worker.pid]
