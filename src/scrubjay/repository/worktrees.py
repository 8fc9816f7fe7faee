"""Compares records with a worktree, and never keeps its caller waiting for long."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from scrubjay.errors import Unreadable
from scrubjay.privacy import key_of
from scrubjay.record import Drift, Record
from scrubjay.repository.ancestry import Ancestry
from scrubjay.repository.drift import Comparison
from scrubjay.repository.git import git
from scrubjay.repository.head import branch_in, git_dir_of, head_of, trunks_in
from scrubjay.repository.locator import Place
from scrubjay.repository.renames import RenameLog
from scrubjay.store import Project, Store

MAX_WORKTREES, THREADS, MAX_PATHS = 8, 4, 1000


@dataclass
class Worktree:
    lock: threading.Lock = field(default_factory=threading.Lock)
    ancestry: Ancestry | None = None
    renaming: threading.Lock = field(default_factory=threading.Lock)
    renames: RenameLog = field(default_factory=RenameLog)
    names_now: tuple[object, dict[str, str]] = field(default_factory=lambda: (None, {}))
    """With what they were found for."""

    def follow(self, top: Path, missing: list[str], stamp: object) -> None:
        """While one request reads the renames, others do without, so that they do not take up every thread."""
        if self.renaming.acquire(blocking=False):
            try:
                with suppress(Unreadable):
                    self.names_now = stamp, self.renames.names_now(top, missing)
            finally:
                self.renaming.release()


class Worktrees:
    def __init__(self, store: Store) -> None:
        self.store, self.threads = store, ThreadPoolExecutor(THREADS)
        self._lock, self._known = threading.Lock(), dict[Path, Worktree]()

    def comparison(self, place: Place) -> Comparison | None:
        """None where git cannot be trusted to tell."""
        head = head_of(place.top)
        if head is None or head.is_shallow or head.is_rebasing:
            return None
        with (known := self.at(head.top)).lock:
            ancestry = known.ancestry = Ancestry.of(head.top, head.commit, known.ancestry)
        marks, records = self.store.marks, self.store.records
        return Comparison(head, ancestry, lambda branch: marks.get(tip_name(place.project, branch)), records.corrects)

    def at(self, top: Path) -> Worktree:
        with self._lock:
            known = self._known[top] = self._known.pop(top, Worktree())
            if len(self._known) > MAX_WORKTREES:
                del self._known[next(iter(self._known))]
        return known


class Inquiry:
    """One request's. What git has not told in time goes unflagged, and is known by the next request."""

    def __init__(self, worktrees: Worktrees, place: Place, seconds: float) -> None:
        self._worktrees, self._place, self._seconds = worktrees, place, seconds
        self._comparison: Comparison | None = None
        self._found: dict[str, Drift | None] = {}

    def prepare(self) -> None:
        self._worktrees.threads.submit(self._compare, [])

    def drift(self, records: Sequence[Record]) -> dict[str, Drift | None]:
        new = [each for each in records if each.id not in self._found and self._can_drift(each)]
        if new and self._place.top:
            self._wait_for(partial(self._compare, new))
        return {each.id: self._found.get(each.id) for each in records}

    def may_be_unmerged(self, record: Record) -> bool:
        """It is from another branch, and git has not answered in time."""
        if record.id in self._found or not (self._place.top and record.branch and self._can_drift(record)):
            return False
        git_dir = git_dir_of(self._place.top)
        return git_dir.exists() and record.branch not in (branch_in(git_dir), *trunks_in(git_dir))

    def names_now(self) -> dict[str, str]:
        """For each path that has a note and was renamed. Git writes its index whenever it moves a file."""
        if (top := self._place.top) is None or not (index := git_dir_of(top) / "index").exists():
            return {}
        paths = self._worktrees.store.records.noted_paths(self._place.project, MAX_PATHS)
        if not (missing := [path for path in paths if not os.path.lexists(f"{top}/{path}")]):
            return {}
        known, stamp = self._worktrees.at(top), (index.stat().st_mtime_ns, index.stat().st_ino, missing)
        if known.names_now[0] != stamp:
            self._wait_for(partial(known.follow, top, missing, stamp))
        return known.names_now[1]

    def _wait_for(self, task: Callable[[], None]) -> None:
        if self._seconds > 0:
            began, work = time.monotonic(), self._worktrees.threads.submit(task)
            if wait([work], self._seconds).done:
                work.result()
            work.cancel()
            self._seconds -= time.monotonic() - began

    def _can_drift(self, record: Record) -> bool:
        is_of_code = record.scope == "project" and record.kind != "preference"
        return is_of_code and record.project == self._place.project.name and bool(record.revision or record.anchors)

    def _compare(self, records: list[Record]) -> None:
        with suppress(Unreadable):
            if comparison := self._comparison or self._worktrees.comparison(self._place):
                self._comparison = comparison
                comparison.look_up(records)
                for record in records:
                    self._found[record.id] = comparison.drift(record)
            else:
                self._found |= dict.fromkeys(record.id for record in records)


def note_tips(store: Store, project: Project, top: Path) -> None:
    """A worktree and its branch may be deleted together, and then no reflog says where that work went."""
    listed = git(top, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads") or ""
    tips = {tip_name(project, line.partition(" ")[0]): line.partition(" ")[2] for line in listed.splitlines()}
    store.marks.put({name: tip for name, tip in tips.items() if store.marks.get(name) != tip})


def tip_name(project: Project, branch: str) -> str:
    return f"tip/{key_of(str(project.id), branch).hex()}"
