"""A throw-away user who has run `scrubjay init`."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support import configure

from hosts import offline
from scrubjay.home import Home
from scrubjay.opencode.install import DEADLINES
from scrubjay.worker import lifecycle

NODE_MODULES = Path(__file__).parents[2] / "node_modules"
SECONDS = 90
# With the real ones, what the model is told would depend on how busy the machine is.
LONG_DEADLINES = dict.fromkeys(DEADLINES, SECONDS * 1000)


def wait_for(check):
    deadline = time.monotonic() + SECONDS
    while not (found := check()):
        assert time.monotonic() < deadline, f"Still not so after {SECONDS} s."
        time.sleep(0.05)
    return found


def ripgrep():
    """OpenCode would download it, and has no switch against that."""
    folders = [*map(str, NODE_MODULES.glob("@vscode/ripgrep-*/bin")), os.environ["PATH"]]
    found = shutil.which("rg", path=os.pathsep.join(folders))
    return Path(found or pytest.fail("ripgrep is missing. Run `python3 scripts/check.py`."))


class User:
    def __init__(self, root, python=sys.executable):
        self.root, self.python, self.config = root, python, root / "config/opencode"
        self.home = Home(self.config / "memory")
        self.home.create()
        self.home.settings.write_text(json.dumps({"workerPort": 0}))
        (root / "bin").mkdir()
        (root / "bin/rg").symlink_to(ripgrep())
        self.env = offline.environment(root)

    def __enter__(self):
        self.scrubjay("init", "--yes")
        self.change_plugin(**LONG_DEADLINES)
        return self

    def __exit__(self, *_):
        lifecycle.stop(self.home)

    def scrubjay(self, *arguments, cwd=None):
        command = [self.python, "-m", "scrubjay", *arguments]
        subprocess.run(command, cwd=cwd or self.root, env=self.env, stdin=subprocess.DEVNULL, check=True, timeout=300)

    def change_plugin(self, config=None, **values):
        path = (config or self.config) / "plugins/scrubjay/generated.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), **values}))

    def repository(self, files=None):
        folder = Path(tempfile.mkdtemp(prefix="project-", dir=self.root))
        for name, text in {"README.md": folder.name, **(files or {})}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
        for arguments in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "Start"]):
            subprocess.run([*git, *arguments], cwd=folder, env=self.env, check=True)
        return folder

    @property
    def worker(self):
        """Waits for one, and starts none."""
        return wait_for(lambda: lifecycle.running(self.home))

    @contextmanager
    def configured(self, **settings):
        before = self.home.settings.read_text()
        configure(self.home, **json.loads(before), **settings)
        try:
            yield
        finally:
            configure(self.home, **json.loads(before))

    def save(self, text, folder, **fields):
        id = self.worker.call("save", text=text, directory=str(folder), **fields)["id"]
        self.settle()
        return id

    def settle(self):
        wait_for(self._is_settled)

    def records(self, folder=None):
        """All that is stored for this repository, oldest first, trash included."""
        self.settle()
        sql = "select id from record where ?1 is null or project = (select project from project_alias where path = ?1)"
        with closing(sqlite3.connect(self.home.database)) as db:
            ids = [id for (id,) in db.execute(f"{sql} order by n", [folder and str(folder)])]
        pages = (self.worker.call("get", ids=ids[at : at + 1000])["records"] for at in range(0, len(ids), 1000))
        return [record for page in pages for record in page]

    def texts(self, folder, kind):
        return [each["text"] for each in self.records(folder) if each["kind"] == kind and not each["trashed_at"]]

    def files_holding(self, text):
        self.settle()
        return [
            path.name for path in self.home.path.rglob("*") if path.is_file() and text.encode() in path.read_bytes()
        ]

    def _is_settled(self):
        markers, status = list(self.home.markers.iterdir()), self.worker.call("status")
        assert not status["problems"]
        return not markers and not status["pending"] and status["semantic"]
