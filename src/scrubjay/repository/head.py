"""Which branch and commit a worktree has checked out, and had at any time that its reflog covers."""

import os
import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from scrubjay.errors import Unreadable
from scrubjay.record import TRUNKS
from scrubjay.repository.git import git

ASKED = ("--absolute-git-dir", "--git-common-dir", "--is-shallow-repository", "HEAD", "--symbolic-full-name", "HEAD")
MOVE = re.compile(r"^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t\n]*> (\d+) \S+\t?(.*)", re.MULTILINE)
LEAVING = re.compile(r"checkout: moving from (\S+) to ")
RENAMED = re.compile(r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)")
HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Position(NamedTuple):
    branch: str | None = None
    revision: str | None = None


class Move(NamedTuple):
    seconds: int
    before: Position
    to: str
    message: str


@dataclass(frozen=True)
class Head:
    top: Path
    git_dir: Path
    common_dir: Path
    is_shallow: bool
    branch: str | None
    commit: str

    @property
    def is_rebasing(self) -> bool:
        return any((self.git_dir / name).exists() for name in ("rebase-merge", "rebase-apply"))

    @cached_property
    def moves(self) -> list[Move]:
        """Oldest first."""
        return moves_in(self.git_dir / "logs/HEAD", self.branch)

    def at(self, seconds: float | None = None) -> Position:
        """By default, now. The commits of a rebase under way are nobody's yet."""
        later = [] if seconds is None else self.moves
        if (index := bisect_right(later, seconds or 0, key=lambda move: move.seconds)) < len(later):
            return later[index].before if index else Position()
        return Position() if self.is_rebasing else Position(self.branch, self.commit)

    def last_tip(self, branch: str) -> str | None:
        """Where a branch was when this worktree last left it. That outlives the branch."""
        return next((move.before.revision for move in reversed(self.moves) if move.before.branch == branch), None)

    def made_on(self, branch: str) -> dict[str, str | None]:
        """The commits that were made on it here, oldest first, each with the one that it followed."""
        moves = *self.moves, *moves_in(self.common_dir / "logs/refs/heads" / branch, branch)
        return {
            move.to: move.before.revision
            for move in moves
            if move.before.branch == branch and move.message.startswith("commit")
        }

    def name_now(self, branch: str, seconds: float) -> str:
        """Of the branch that had this name then."""
        for when, old, new in self._renamings:
            branch = new if old == branch and when >= int(seconds) else branch
        return branch

    @cached_property
    def made_detached(self) -> set[str]:
        """The commits that were made on no branch."""
        return {each.to for each in self._all_moves if not each.before.branch and each.message.startswith("commit")}

    @cached_property
    def _renamings(self) -> list[tuple[int, str, str]]:
        found = ((move.seconds, RENAMED.match(move.message)) for move in self._all_moves if move.message[:1] == "B")
        return sorted(((when, names[1], names[2]) for when, names in found if names), key=lambda each: each[0])

    @cached_property
    def _all_moves(self) -> list[Move]:
        """Those of every worktree."""
        git_dirs = self.common_dir, *self.common_dir.glob("worktrees/*")
        return [move for each in git_dirs for move in moves_in(each / "logs/HEAD", branch_in(each))]


def head_of(top: Path | None) -> Head | None:
    """None outside git, and before the first commit."""
    with suppress(Unreadable):
        if top and (top / ".git").exists() and len(lines := (git(top, "rev-parse", *ASKED) or "").split("\n")) == 5:
            git_dir, common_dir, shallow, commit, name = lines
            branch = name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
            return Head(top, Path(git_dir), top / common_dir, shallow == "true", branch, commit)
    return None


def git_dir_of(top: Path) -> Path:
    """Like those below, for when there is no time to start git."""
    return top / (named_in(top / ".git", "gitdir: ") or ".git")


def branch_in(git_dir: Path) -> str | None:
    """A reftable repository's file names only a placeholder."""
    return None if (name := named_in(git_dir / "HEAD", "ref: refs/heads/")) == ".invalid" else name


def algorithm_in(top: Path) -> str:
    config = named_in(common_dir_of(git_dir_of(top)) / "config", "") or ""
    return "sha256" if re.search(r"objectformat *= *sha256", config, re.IGNORECASE) else "sha1"


def common_dir_of(git_dir: Path) -> Path:
    return git_dir / (named_in(git_dir / "commondir", "") or "")


def trunks_in(git_dir: Path) -> set[str]:
    default = named_in(common_dir_of(git_dir) / "refs/remotes/origin/HEAD", "ref: refs/remotes/origin/")
    return {*TRUNKS, default or ""}


def named_in(file: Path, prefix: str) -> str | None:
    with suppress(OSError, ValueError):
        if (text := os.fsdecode(file.read_bytes())).startswith(prefix):
            return text.removeprefix(prefix).strip()
    return None


def moves_in(reflog: Path, branch: str | None) -> list[Move]:
    try:
        return read_moves(reflog, branch, reflog.stat().st_size, reflog.stat().st_mtime_ns)
    except (OSError, ValueError):
        return []


@lru_cache(maxsize=128)
def read_moves(reflog: Path, branch: str | None, *_stamp: int) -> list[Move]:
    """Read backwards from the branch that it ends on, since only a checkout names a branch for certain."""
    moves = []
    for old, new, seconds, message in reversed(MOVE.findall(reflog.read_text("utf-8", "replace"))):
        if left := LEAVING.match(message):
            branch = None if HASH.fullmatch(left[1]) else left[1]
        moves.append(Move(int(seconds), Position(branch, old if old.strip("0") else None), new, message))
    return moves[::-1]
