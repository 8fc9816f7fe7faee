"""Eight sessions at once in real OpenCode, in three projects, with kills, a change of settings and an upgrade.

    python benchmarks/soak.py 1|2 [MINUTES [PAUSE]]

PAUSE is the mean number of seconds between a session's turns.
It fails unless each turn is stored once, nothing crosses projects, and the worker's memory and open files stay flat.
"""

import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import editor
import numpy as np
import psutil
from harness import Prose
from hosts.model import Model, say
from hosts.opencode import OpenCode1, OpenCode2
from hosts.user import User
from installation import Installation
from support import configure

from scrubjay.worker import lifecycle

SESSIONS, PROJECTS, TURNS_A_SESSION = 8, ("alder", "birch", "cedar"), 25
# In the first third of the run. The last worker then lives long enough for a leak to show.
EVENTS = {0.05: "kill", 0.1: "settings", 0.15: "kill", 0.2: "kill", 0.27: "upgrade", 0.33: "kill"}
MAX_GROWTH_MB, MAX_MORE_FILES = 25, 8
TAG = re.compile(rf"\b({'|'.join(PROJECTS)})x(\d+)x(\d+)\b")


class Answering(Model):
    """It runs a command for each prompt, and then replies. It notes any request that names two projects."""

    def __init__(self):
        super().__init__()
        self.crossed, self.recalls, self.host = [], 0, None

    def answer(self, request):
        if request.kind != "agent":
            return super().answer(request)
        if len(names := {found[1] for found in TAG.finditer(request.seen)}) > 1:
            self.crossed.append(names)
        tag = TAG.search(next(text for role, text in reversed(request.messages) if role == "user"))[0]
        if request.messages[-1][0] != "tool":
            self.recalls += 'kind="recall"' in request.new
            return self.host.shell(f"echo {tag}")
        return say(f"{tag} is done. {random.choice(editor.NOTES)['note']}")


def work(host, folder, project, number, until, pause):
    rng, prose, tags = random.Random(number), Prose(number), []
    while time.monotonic() < until:
        if len(tags) % TURNS_A_SESSION == 0:
            session = host.session(folder)
        tags.append(f"{project}x{number}x{len(tags)}")
        session.prompt(f"{tags[-1]} {rng.choice(editor.NOTES)['question']} {prose.text(rng.randrange(80))}")
        time.sleep(rng.uniform(0, 2 * pause))
    return tags


def disturb(user, event):
    if event == "kill":
        psutil.Process(user.worker.pid).kill()
    elif event == "settings":
        configure(
            user.home, workerPort=0, maxInjectedItems=4, secretPatterns=[{"name": "badge", "pattern": r"ACME-\d{8}"}]
        )
    else:
        newer = Installation(user.root / "newer", "999.0.0")
        subprocess.run([newer.python, "-P", "-m", "scrubjay", "start", "--no-launch"], env=user.env, check=True)


def watch(user, samples, done):
    while not done.wait(5):
        with suppress(psutil.Error):
            if process := lifecycle.holder(user.home):
                samples.append((process.pid, process.memory_info().rss / 1e6, process.num_fds()))


def soak(version, minutes=20, pause=8):
    with ExitStack() as stack:
        user = stack.enter_context(User(Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()))
        user.change_plugin(**editor.DEADLINES)
        model, folders = stack.enter_context(Answering()), {name: user.repository() for name in PROJECTS}
        host = model.host = stack.enter_context(version(user, model).serving())
        threads, done, samples = stack.enter_context(ThreadPoolExecutor(SESSIONS + 1)), threading.Event(), []
        stack.callback(done.set)
        began, projects = time.monotonic(), [PROJECTS[number % len(PROJECTS)] for number in range(SESSIONS)]
        threads.submit(watch, user, samples, done)
        sessions = [
            threads.submit(work, host, folders[name], name, n, began + 60 * minutes, pause)
            for n, name in enumerate(projects)
        ]
        for share, event in EVENTS.items():
            time.sleep(max(began + 60 * minutes * share - time.monotonic(), 0))
            disturb(user, event)
        tags = [tag for each in sessions for tag in each.result()]
        done.set()
        stored = Counter(
            (name, record["kind"], found[0])
            for name, folder in folders.items()
            for record in user.records(folder)
            if record["kind"] in ("prompt", "run", "reply") and (found := TAG.search(record["text"]))
        )
        wanted = Counter((TAG.match(tag)[1], kind, tag) for tag in tags for kind in ("prompt", "run", "reply"))
        last = [each for each in samples if each[0] == samples[-1][0]]
        peaks = [part.max() for part in np.array_split([each[1] for each in last], 4)]
        files = [
            min(each[2] for each in part) for part in (last[len(last) // 8 : len(last) // 4], last[-len(last) // 8 :])
        ]
        print(f"OpenCode {version.version}: {len(tags):,} turns, {model.recalls:,} with a recall;", end=" ")
        print(f"{len({each[0] for each in samples})} workers, the last of version {user.worker.version}")
        print(
            f"records missing: {(wanted - stored).total()}; doubled or misplaced: {(stored - wanted).total()};", end=" "
        )
        print(f"requests that named two projects: {len(model.crossed)}")
        print(f"last worker's peak in each quarter of its life: {', '.join(f'{each:.0f}' for each in peaks)} MB")
        print(f"its open files, early and late: {files[0]} and {files[1]}")
        print(user.home.log.read_text() or "Its log is empty.")
        is_flat = peaks[-1] - peaks[0] < MAX_GROWTH_MB and files[1] - files[0] < MAX_MORE_FILES
        return stored == wanted and is_flat and model.recalls and not model.crossed and user.worker.version == "999.0.0"


if __name__ == "__main__":
    sys.exit(not soak({"1": OpenCode1, "2": OpenCode2}[sys.argv[1]], *map(float, sys.argv[2:])))
