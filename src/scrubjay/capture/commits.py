"""Imports a repository's commits, and then keeps up with it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from scrubjay.capture.intake import take_in
from scrubjay.capture.loader import Loader, batches
from scrubjay.errors import Unreadable
from scrubjay.privacy import Door
from scrubjay.privacy.secrets import screen
from scrubjay.record import Draft, from_millis
from scrubjay.repository import Place, log
from scrubjay.repository.checkout import inspect
from scrubjay.repository.git import git
from scrubjay.store import Store

SOURCE = "git"


class Followed(BaseModel):
    tips: list[str] = []
    since: int = 0
    """In seconds. Of a repository that was never imported, only commits from then on are kept."""


def import_commits(loader: Loader, place: Place, top: Path, follow: bool, limit: int | None = None) -> None:
    if loader.is_off(place):
        return
    tips = log.tips(top)
    # Noted first, so that new commits are picked up even if this is cut short.
    loader.store.marks.put({f"{SOURCE}/{top}": Followed(tips=tips).model_dump_json()} if follow else {})
    load(loader, place, top, log.commits(top, tips, [], *([f"--max-count={limit}"] if limit else [])))


def follow(store: Store, top: Path, since: int) -> None:
    if store.marks.get(name := f"{SOURCE}/{top}") is None and (top / ".git").exists():
        store.marks.put({name: Followed(since=since // 1000 + 1).model_dump_json()})


def load_new(loader: Loader, place: Place, top: Path, known: Followed) -> None:
    """While a project is off its commits are not read, and those from that time never are."""
    if not loader.is_off(place) and (tips := log.tips(top)) != known.tips:
        load(loader, place, top, log.commits(top, tips, known.tips, f"--max-age={known.since}"))
        loader.mark(f"{SOURCE}/{top}", Followed(tips=tips, since=known.since).model_dump_json())


def load(loader: Loader, place: Place, top: Path, commits: Iterable[log.Commit]) -> None:
    pauses, user = loader.off.pauses(place), (git(top, "config", "user.email") or "").lower() or None
    for batch in batches(commits, lambda commit: len(commit.message) + sum(map(len, commit.files))):
        screened = screen([text for commit in batch for text in (commit.message, *commit.files)])
        for commit in batch:
            # All that a merge's first line says is which branch it was.
            is_bare = commit.is_merge and "\n" not in commit.message and commit.message.startswith("Merge ")
            is_left = is_bare or pauses.cover(None, commit.written) or pauses.cover(None, commit.committed)
            # Not by its hash, so that a rebase neither doubles a commit nor brings an erased one back.
            identity = SOURCE, str(commit.written), commit.message, *commit.files
            door = Door(loader.settings, screened=screened)
            loader.add(place.project, [] if is_left else take_in(door, draft_of(commit, user), *identity))


def draft_of(commit: log.Commit, user: str | None) -> Draft:
    return Draft(
        kind="commit",
        origin="commit",
        source=SOURCE,
        ref=commit.hash,
        text=commit.message,
        files=commit.files,
        data={"own": True} if commit.email == user else {},
        happened_at=from_millis(commit.written),
    )


class Watcher:
    """Tells which followed checkouts may have new commits, without running git."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen: dict[Path, tuple[Path, object]] = {}

    def follow(self, load: Callable[[Path, Followed], None]) -> None:
        for name, mark in self._store.marks.under(SOURCE).items():
            # A repository that git cannot read is tried again when it next moves. Its commits are late, not lost.
            with suppress(Unreadable, OSError):
                if self._has_moved(top := Path(name)):
                    load(top, Followed.model_validate_json(mark))

    def _has_moved(self, top: Path) -> bool:
        if not (top / ".git").exists():
            self._seen.pop(top, None)
            return False
        git_dir, last = self._seen.get(top) or (inspect(top).git_dir or top / ".git", None)
        self._seen[top] = git_dir, log.refs_stamp(git_dir)
        return self._seen[top][1] != last
