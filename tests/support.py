"""Real git, the real command line, and ways to see what was stored."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing

import apsw

# In pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "Zr8Kq2Lm9Xw4Tb7Nc1Vd6Hf3Jg5Ps0Ya8UeQ"
PASSWORD = "hunter2" + "-walnut"


def git(folder, *arguments, when=None):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@shop.test", "-c", "init.defaultBranch=main"]
    env = {**os.environ, "GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when} if when else None
    return subprocess.run(["git", *identity, "-C", folder, *arguments], env=env, check=True, capture_output=True).stdout


def commit(folder):
    git(folder, "commit", "--allow-empty", "-m", f"Work in {folder}", when="2025-01-02T03:04:05Z")


def repository(folder, remote=None, commits=1):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    for _ in range(commits):
        commit(folder)
    return folder


def scrubjay(*arguments, code=0, environ=(), **options):
    """Runs the command, and checks its exit code and that it printed no traceback."""
    command = [sys.executable, "-m", "scrubjay", *map(str, arguments)]
    options = {"input": "", "env": {**os.environ, **dict(environ)}, **options}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
    assert done.returncode == code and "Traceback" not in done.stderr, (arguments, done.stdout, done.stderr)
    return done


def eventually(check):
    """The first true result. The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


def configure(home, **settings):
    draft = home.settings.with_suffix(".new")
    draft.write_text(json.dumps(settings))
    draft.replace(home.settings)


def sql(path, statement, *values):
    with closing(apsw.Connection(str(path))) as db:
        db.set_busy_timeout(10_000)
        return db.execute(statement, values).fetchall()


def everything(memory, home):
    """Every record in the order it was stored, with those in the trash."""
    return memory.get([id for (id,) in sql(home.database, "select id from record order by n")])


def files_holding(home, text):
    """Reads in another process: closing a file here would drop this process's SQLite locks on it."""
    script = (
        "import pathlib, sys\n"
        "for path in pathlib.Path(sys.argv[1]).rglob('*'):\n"
        "    if path.is_file() and sys.argv[2].lower().encode() in path.read_bytes().lower(): print(path.name)"
    )
    return subprocess.check_output([sys.executable, "-S", "-c", script, home.path, text], text=True).split()


def history(path, *lines):
    """An import file. Each line gives only the fields that matter to the test."""
    usual = {"project": "shop", "session": "s1", "time": "2025-03-04T10:00:00Z", "role": "assistant"}
    whole = [{"id": f"line-{n}", "text": f"Note number {n}.", **usual, **line} for n, line in enumerate(lines)]
    path.write_text("".join(json.dumps(line) + "\n" for line in whole), encoding="utf-8")
    return path
