"""A throw-away user with a real worker, and a made-up history of any size."""

import http.client
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

import apsw
import numpy as np
import psutil

from scrubjay.settings import DEFAULT_MODEL

DATA = Path(__file__).parent / "data"


def read(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


class User:
    def __init__(self, folder):
        self.home, self.work = Path(folder, "home"), Path(folder, "work")
        self.home.mkdir(), self.work.mkdir()

    def configure(self, **settings):
        (self.home / "settings.json").write_text(json.dumps({"workerPort": 0, **settings}))

    def run(self, *arguments):
        """How many seconds the command took."""
        return self.run_watched(*arguments)[0]

    def run_watched(self, *arguments):
        """Its seconds, and on Linux its peak in megabytes."""
        began, environ = time.perf_counter(), {**os.environ, "SCRUBJAY_HOME": str(self.home)}
        command = [sys.executable, "-m", "scrubjay", *arguments]
        with subprocess.Popen(command, env=environ, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"scrubjay {arguments[0]} failed.")
        return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6

    def on_a_terminal(self, *arguments):
        ours, theirs = os.openpty()
        environ = {**os.environ, "SCRUBJAY_HOME": str(self.home), "TERM": "xterm-256color"}
        with subprocess.Popen([sys.executable, "-m", "scrubjay", *arguments], env=environ, stdout=theirs) as process:
            os.close(theirs)
            with suppress(OSError):
                while os.read(ours, 65536):
                    pass
        os.close(ours)
        if process.returncode:
            sys.exit(f"scrubjay {arguments[0]} failed.")

    def start(self):
        self.run("start", "--no-launch")
        self.worker = json.loads((self.home / "worker.json").read_text())

    def post(self, path, **body):
        """On a new connection each time, as the plugin does."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.worker["port"])) as connection:
            connection.request("POST", path, json.dumps(body), {"Authorization": f"Bearer {self.worker['token']}"})
            response = connection.getresponse()
            reply = json.loads(response.read())
        if response.status != 200:
            sys.exit(reply["error"]["message"])
        return reply

    def call(self, operation, **arguments):
        return self.post(f"/api/memory/{operation}", **arguments)

    def recall(self, prompt, project):
        return self.post("/api/context/inject", session="benchmark", project=project, prompt=prompt)["text"]

    def settle(self):
        while (status := self.call("status"))["pending"] or not status["semantic"]:
            if status["problems"]:
                sys.exit(status["problems"][0])
            time.sleep(0.2)

    def keep_only_jobs(self, kind):
        with closing(apsw.Connection(str(self.home / "scrubjay.db"))) as db:
            db.execute("delete from job where kind != ?", (kind,))

    def megabytes(self):
        """The worker's peak, where the system tells it."""
        status = Path(f"/proc/{self.worker['pid']}/status")
        if status.exists():
            return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / 1e6
        return psutil.Process(self.worker["pid"]).memory_info().rss / 1e6

    def load(self, lines):
        """How many seconds `scrubjay import` took."""
        with (path := self.work / "history.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(line) + "\n" for line in lines)
        return self.run("import", str(path))

    def embed_at_random(self):
        """A search costs the same whatever the vectors hold. Stop the worker first."""
        rng = np.random.default_rng(1)
        with closing(apsw.Connection(str(self.home / "scrubjay.db"))) as db, db:
            waiting = db.execute("select n, shelf from record where n not in (select record from vector)").fetchall()
            rows = ((*row, DEFAULT_MODEL, rng.integers(-127, 128, 384, np.int8).tobytes()) for row in waiting)
            db.executemany("insert into vector (record, shelf, chunk, model, value) values (?, ?, 0, ?, ?)", rows)
            db.execute("delete from job; update state set value = ? where name = 'model'", (DEFAULT_MODEL,))


@contextmanager
def new_user(**settings):
    with tempfile.TemporaryDirectory() as home:
        user = User(home)
        user.configure(**settings)
        try:
            yield user
        finally:
            user.run("stop")


class Prose:
    """Words as frequent as in real text: those of our notes in order of use, then a long tail of made-up names."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        text = " ".join(" ".join(note.values()) for note in read(DATA / "notes.jsonl")).lower()
        words, counts = np.unique(re.findall(r"[a-z]+", text), return_counts=True)
        self.words = words[np.argsort(-counts, kind="stable")].tolist()
        names = random.Random(0)
        self.words += ["_".join(names.sample(self.words[200:1500], 2)) for _ in range(20_000)]
        self.weights = list(accumulate(1 / (rank + 2) ** 1.15 for rank in range(len(self.words))))

    def sentence(self, words=12):
        return " ".join(self.rng.choices(self.words, cum_weights=self.weights, k=words)).capitalize() + "."

    def text(self, chars):
        return " ".join(self.sentence() for _ in range(chars // 40 + 1))[:chars]

    def history(self, count, project="shop"):
        """Sessions of ten records, of 200 characters on average."""
        start = datetime(2024, 1, 1, tzinfo=UTC)
        for n in range(count):
            yield {
                "id": f"{project}-{n}",
                "project": project,
                "session": f"{project}-{n // 10}",
                "time": (start + timedelta(minutes=n)).isoformat(),
                "role": ("user", "assistant", "tool", "tool", "assistant")[n % 5],
                "text": self.text(self.rng.randrange(50, 350)),
            }


def timed(work, items):
    """Milliseconds for each item."""
    times = []
    for item in items:
        began = time.perf_counter()
        work(item)
        times.append((time.perf_counter() - began) * 1000)
    return times


def spread(times):
    return f"p50 {np.percentile(times, 50):.1f} ms, p95 {np.percentile(times, 95):.1f} ms"
