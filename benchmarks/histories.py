"""A made-up repository, and a made-up database of OpenCode 1's."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

from harness import Prose, timed

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from opencode_databases import OpenCode1, Tool, shell
from support import git


def write_commits(folder, count):
    """Each has a subject, half have a body, and each changes three of 2,000 files."""
    prose, lines = Prose(5), []
    for n in range(count):
        message = prose.sentence(8) + (f"\n\n{prose.text(400)}" if n % 2 else "")
        lines += ["commit refs/heads/main", f"committer Ada <ada@shop.test> {1_600_000_000 + n * 600} +0000"]
        lines += [f"data {len(message)}", message]
        for file in prose.rng.sample(range(2000), 3):
            lines += [f"M 644 inline src/part{file // 50}/{prose.words[file]}.py", f"data {len(str(n))}", str(n)]
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input="\n".join([*lines, ""]).encode(), check=True)


def notes_across_branches(user, notes):
    """Each about a file. Two thirds are saved on branches from far back, half of which are then squashed into main."""
    git(user.work, "reset", "--hard")
    files, times = git(user.work, "ls-tree", "-r", "--name-only", "main~9000").decode().split(), []
    for at in range(0, len(notes), 10):
        fate = ("main", "squashed", "left")[at // 10 % 3]
        git(user.work, "checkout", *(["main"] if fate == "main" else ["-b", f"work-{at}", f"main~{40 * at}"]))
        (user.work / f"work-{at}.py").write_text(f"work = {at}\n")
        git(user.work, "add", "-A"), git(user.work, "commit", "-m", f"Work {at}")
        saves = [{"text": note["note"], "files": [files[at + n]]} for n, note in enumerate(notes[at : at + 10])]
        times += timed(lambda note: user.call("save", directory=str(user.work), **note), saves)
        git(user.work, "checkout", "main")
        if fate == "squashed":
            git(user.work, "merge", "--squash", f"work-{at}"), git(user.work, "commit", "-m", "Squash")
    return times


def write_sessions(path, megabytes):
    """As in real ones, most of the bytes are files that the model read. Those are this project's own source."""
    prose = Prose(6)
    files = [each.read_text("utf-8") for each in sorted(Path(__file__).parents[1].glob("src/**/*.py"))]
    with closing(OpenCode1(path, path.parent, None)) as host:
        while path.stat().st_size < megabytes * 1e6:
            session = host.session()
            for _ in range(20):
                reads = [Tool("read", {"path": "a.py"}, "".join(prose.rng.sample(files, 4))) for _ in range(4)]
                run = shell(f"pytest -k {prose.rng.choice(prose.words)}", prose.text(2000))
                host.unmarked(session, prose.text(200), *reads, run, prose.text(800))
