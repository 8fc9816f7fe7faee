"""Compares records with a worktree, and never keeps its caller waiting for long."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from scrubjay.errors import Unreadable
from scrubjay.privacy import key_of
from scrubjay.record import Drift, Record
from scrubjay.repository.ancestry import Ancestry
from scrubjay.repository.drift import Comparison
from scrubjay.repository.git import git
from scrubjay.repository.head import head_of
from scrubjay.repository.locator import Place
from scrubjay.store import Project, Store

MAX_WORKTREES, THREADS = 8, 4


@dataclass
class Worktree:
    lock: threading.Lock = field(default_factory=threading.Lock)
    ancestry: Ancestry | None = None


class Worktrees:
    def __init__(self, store: Store) -> None:
        self.store, self.threads = store, ThreadPoolExecutor(THREADS)
        self._lock, self._known = threading.Lock(), dict[Path, Worktree]()

    def comparison(self, place: Place) -> Comparison | None:
        """None where git cannot be trusted to tell."""
        head = head_of(place.top)
        if head is None or head.is_shallow or head.is_rebasing:
            return None
        with self._lock:
            known = self._known[head.top] = self._known.pop(head.top, Worktree())
            if len(self._known) > MAX_WORKTREES:
                del self._known[next(iter(self._known))]
        with known.lock:
            ancestry = known.ancestry = Ancestry.of(head.top, head.commit, known.ancestry)
        return Comparison(head, ancestry, lambda branch: self.store.marks.get(tip_name(place.project, branch)))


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
        if new and self._place.top and self._seconds > 0:
            began, work = time.monotonic(), self._worktrees.threads.submit(self._compare, new)
            if wait([work], self._seconds).done:
                work.result()
            work.cancel()
            self._seconds -= time.monotonic() - began
        return {each.id: self._found.get(each.id) for each in records}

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


def note_tips(store: Store, project: Project, top: Path) -> None:
    """A worktree and its branch may be deleted together, and then no reflog says where that work went."""
    listed = git(top, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads") or ""
    tips = {tip_name(project, line.partition(" ")[0]): line.partition(" ")[2] for line in listed.splitlines()}
    store.marks.put({name: tip for name, tip in tips.items() if store.marks.get(name) != tip})


def tip_name(project: Project, branch: str) -> str:
    return f"tip/{key_of(str(project.id), branch).hex()}"
