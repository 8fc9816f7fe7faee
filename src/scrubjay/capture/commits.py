"""Imports a repository's commits, and then keeps up with it."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import BaseModel, Field

from scrubjay.capture.intake import take_in
from scrubjay.capture.loader import Loader, batches
from scrubjay.errors import Unreadable
from scrubjay.privacy import Door, key_of
from scrubjay.privacy.secrets import screen
from scrubjay.record import Draft, from_millis
from scrubjay.repository import Place, log
from scrubjay.repository.checkout import holds, inspect
from scrubjay.repository.git import git
from scrubjay.repository.worktrees import note_tips
from scrubjay.store import Store

SOURCE = "git"


class Followed(BaseModel):
    tips: list[str] = []
    since: int = 0
    """In seconds. Of a repository that was never imported, only commits from then on are kept."""
    noted: int = Field(default_factory=lambda: int(time.time()))


def import_commits(loader: Loader, place: Place, top: Path, follow: bool, limit: int | None = None) -> None:
    if loader.is_off(place):
        return
    tips = log.tips(top)
    # Noted first, so that new commits are picked up even if this is cut short.
    loader.store.marks.put({f"{SOURCE}/{top}": Followed(tips=tips).model_dump_json()} if follow else {})
    load(loader, place, top, log.commits(top, tips, [], *([f"--max-count={limit}"] if limit else [])))


def follow(store: Store, top: Path, since: int) -> None:
    if store.marks.get(name := f"{SOURCE}/{top}") is None and (top / ".git").exists():
        store.marks.put({name: Followed(since=since // 1000 + 1, noted=since // 1000).model_dump_json()})


def load_new(loader: Loader, place: Place, top: Path, known: Followed) -> None:
    """Commits from a time when the project or `autosaveEnabled` was off are never stored."""
    if loader.is_off(place) or (tips := log.tips(top)) == known.tips:
        return
    note_tips(loader.store, place.project, top)
    # Another repository may have been put here, and nobody asked for its past.
    since = known.since if not known.tips or any(holds(top, tip) for tip in known.tips) else known.noted
    if loader.settings.autosave_enabled:
        load(loader, place, top, log.commits(top, tips, known.tips, f"--max-age={since}"))
    loader.mark(f"{SOURCE}/{top}", Followed(tips=tips, since=since).model_dump_json())


def load(loader: Loader, place: Place, top: Path, commits: Iterable[log.Commit]) -> None:
    pauses, user = loader.off.pauses(place), (git(top, "config", "user.email") or "").lower() or None
    for batch in batches(commits, lambda commit: len(commit.message) + sum(map(len, commit.files or ()))):
        screened = screen([text for commit in batch for text in (commit.message, *(commit.files or ()))])
        stored = loader.store.records.commits_at(place.project, [commit.written for commit in batch])
        for commit in batch:
            # All that a merge's first line says is which branch it was.
            is_bare = commit.parents > 1 and "\n" not in commit.message and commit.message.startswith("Merge ")
            is_left = is_bare or pauses.cover(None, commit.written) or pauses.cover(None, commit.committed)
            is_left = is_left or is_from_another_clone(commit, stored.get(commit.written, []))
            door = Door(loader.settings, screened=screened)
            loader.add(place.project, [] if is_left else take_in(door, draft_of(commit, user), *identity(commit)))


def identity(commit: log.Commit) -> tuple[str, ...]:
    """Not its hash, so that a rebase neither doubles a commit nor brings an erased one back."""
    return SOURCE, str(commit.written), commit.message, *(commit.files or ())


def is_from_another_clone(commit: log.Commit, same_second: list[tuple[bytes, str | None]]) -> bool:
    """One clone may know its files and another not. An erased commit has only its key and its time left."""
    if commit.files is None:
        return any(ref in (None, commit.hash) for _, ref in same_second)
    return any(key == key_of(*identity(commit)[:3]) for key, _ in same_second)


def draft_of(commit: log.Commit, user: str | None) -> Draft:
    return Draft(
        kind="commit",
        origin="commit",
        source=SOURCE,
        ref=commit.hash,
        revision=commit.hash,
        text=commit.message,
        files=commit.files or (),
        data={"own": True} if commit.email == user else {},
        happened_at=from_millis(commit.written),
    )


class Watcher:
    """Tells which followed checkouts may have new commits, without running git."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen: dict[Path, tuple[Path, object]] = {}
        self.problems: dict[str, str] = {}

    def follow(self, load: Callable[[Path, Followed], None]) -> None:
        for name, mark in self._store.marks.under(SOURCE).items():
            # A repository that git cannot read is tried again when it next moves. Its commits are late, not lost.
            try:
                if self._has_moved(top := Path(name)):
                    load(top, Followed.model_validate_json(mark))
                    self.problems.pop(name, None)
            except (Unreadable, OSError) as error:
                self.problems[name] = f"New commits are waiting. {error}"

    def _has_moved(self, top: Path) -> bool:
        if not (top / ".git").exists():
            self._seen.pop(top, None)
            self.problems.pop(str(top), None)
            return False
        git_dir, last = self._seen.get(top) or (inspect(top).git_dir or top / ".git", None)
        self._seen[top] = git_dir, log.refs_stamp(git_dir)
        return self._seen[top][1] != last
