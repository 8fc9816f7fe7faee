"""A repository's commits, newest first, as git gives them."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import IO

from scrubjay import system
from scrubjay.errors import Unreadable
from scrubjay.repository.git import environment, git, refusal

# A commit that touches more is a sweep, and is about none of them.
MAX_FILES = 50
# Without renames, git needs no file's contents, which a partial clone would have to fetch.
LOG = (
    *("-c", "log.follow=false", "log", "--ignore-missing", "--stdin", "-z", "--root", "--no-renames"),
    *("--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8"),
    "--format=%x00%H%x00%P%x00%ae%x00%at%x00%ct%x00%B",
)


@dataclass(frozen=True)
class Commit:
    hash: str
    parents: int
    email: str
    written: int
    committed: int
    """Both in milliseconds. A rebase changes only the second."""
    message: str
    files: tuple[str, ...] | None
    """None if this clone cannot tell."""


def tips(top: Path) -> list[str]:
    """Of HEAD and the local branches."""
    listed = git(top, "rev-list", "--no-walk", "--ignore-missing", "--branches", "HEAD", "--")
    if listed is None:
        raise Unreadable(f"git cannot read {top}: {refusal(top)}")
    return sorted(listed.split())


def commits(top: Path, wanted: Sequence[str], known: Sequence[str], *options: str) -> Iterator[Commit]:
    if not wanted:
        return
    is_treeless = git(top, "config", "--get-regexp", r"^remote\..*\.partialclonefilter$", "tree:") is not None
    is_shallow = git(top, "rev-parse", "--is-shallow-repository") == "true"
    with tempfile.TemporaryFile() as asked:
        asked.write("\n".join([*wanted, *(f"^{hash}" for hash in known), ""]).encode())
        asked.seek(0)
        with subprocess.Popen(
            ["git", "-C", top, *LOG, *([] if is_treeless else ["--name-only"]), *options, "--"],
            env=environment(),
            stdin=asked,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **system.HIDDEN,
        ) as process:
            assert process.stdout
            for commit in parse(fields(process.stdout)):
                # Where a shallow clone stops, every file seems to be new.
                yield replace(commit, files=None) if is_treeless or (is_shallow and not commit.parents) else commit
    if process.returncode:
        raise Unreadable(f"git could not read all of {top}. Check that `git log --name-only` works there.")


def fields(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := stream.read(1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from (field.decode(errors="replace") for field in whole)


def parse(fields: Iterator[str]) -> Iterator[Commit]:
    """Each commit begins with an empty field, which no file's name is."""
    next(fields, None)
    while len(head := list(islice(fields, 6))) == 6:
        hash, parents, email, written, committed, message = head
        names = takewhile(bool, fields)
        files = tuple(name.removeprefix("\n") for name in islice(names, MAX_FILES))
        for _ in names:
            pass
        times = millis(written), millis(committed)
        yield Commit(hash, len(parents.split()), email.lower(), *times, message.strip(), files)


def millis(seconds: str) -> int:
    """Some tools have written commits with no date, or with one beyond the calendar."""
    return int(seconds) * 1000 if seconds.isdigit() and len(seconds) <= 10 else 0


def refs_stamp(git_dir: Path) -> list[int]:
    """Changes when a branch or a HEAD may have moved. Git writes a ref by renaming a file, which touches its folder."""
    paths = [git_dir, git_dir / "reftable", *git_dir.glob("worktrees/*")]
    paths += [Path(folder) for folder, _, _ in os.walk(git_dir / "refs/heads")]
    times = []
    for path in paths:
        with suppress(OSError):
            times.append(path.stat().st_mtime_ns)
    return times
