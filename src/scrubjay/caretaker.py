"""The memory as `init`, `doctor` and `restore-backup` use it."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Literal

from scrubjay.capture import commits
from scrubjay.capture.loader import Imported
from scrubjay.capture.opencode.backfill import Backfill, is_left_to_capture, messages_of
from scrubjay.capture.opencode.database import Listing, databases, listings
from scrubjay.capture.opencode.markers import marked_messages
from scrubjay.capture.opencode.turns import turn_name
from scrubjay.capture.scribe import is_private_turn
from scrubjay.errors import NotFound
from scrubjay.memory import Memory
from scrubjay.memory.history import Progress
from scrubjay.record import from_millis, now, to_millis
from scrubjay.repository import Place
from scrubjay.repository.checkout import Checkout, inspect
from scrubjay.upkeep.recovery import Restored
from scrubjay.upkeep.salvage import bench_of, salvage

INSTALLED = "installed/at"
SESSIONS_CHECKED = 20


@dataclass(frozen=True, order=True)
class HostTurn:
    time: datetime
    directory: Path
    fate: Literal["stored", "waiting", "left out", "missed"]


class Caretaker(Memory):
    # Embedding these takes a quarter of an hour on a slow machine.
    first_commits = 50_000

    def note_install(self, is_new: bool = True) -> None:
        """A repair keeps the first date, so that `doctor` still sees the turns that were missed."""
        if is_new or self._store.marks.get(INSTALLED) is None:
            self._store.marks.put({INSTALLED: str(to_millis(now()))})

    def import_own_sessions(self, top: Path, progress: Progress) -> Imported:
        chosen = self._chosen(None, None, in_window=True)
        place, checkout = self._home_of(top, chosen), inspect(top)
        is_here = cache(lambda folder: is_same(inspect(folder), checkout))

        def place_of(listing: Listing) -> Place | None:
            if folder := next(filter(Path.exists, listing.directories), None):
                return self._home_of(folder, chosen) if is_here(folder) else None
            # The repository has been moved since, or a folder of it removed.
            return place if listing.project == checkout.root or listing.directory.is_relative_to(top) else None

        with self._loading(progress) as loader:
            Backfill(loader, self._home.markers, place_of).run(databases())
        return loader.result

    def import_latest_commits(self, top: Path, progress: Progress) -> Imported:
        chosen = self._chosen(None, None, in_window=True)
        with self._loading(progress) as loader:
            place, follow = self._home_of(top, chosen), self._is_own(chosen, top)
            commits.import_commits(loader, place, top, follow, self.first_commits)
        return loader.result

    def recover(self, restored: Restored, progress: Progress) -> Imported:
        """What came after the backup: from the damaged file if it can be read, and from OpenCode's own database."""
        backup, damaged = restored.backup, restored.kept if restored.was_damaged else None
        with self._loading(progress) as loader:
            if damaged:
                salvage(loader, damaged, backup.path if backup else None)
            # With no backup, nothing says which projects the user had wanted imported.
            if restored.was_damaged and backup:
                self._back_fill(loader, databases(), since=to_millis(backup.made_at))
        if damaged:
            shutil.rmtree(bench_of(damaged))
        return loader.result

    def session_named(self, name: str, folder: Path) -> str:
        """A mistyped id would leave the session on, so it is looked up. `last` is the project's latest."""
        found = sorted((each for path in databases() for each in listings(path)), key=lambda each: -each.active_at)
        if name == "last":
            checkout = inspect(folder.resolve())
            own = (each.id for each in found if is_same(inspect(each.directory), checkout))
        else:
            own = (each.id for each in found if name in each.family)
        if session := next(own, None):
            return session
        if self._store.projects.of_session(name) or any(span.session == name for span in self._off.read().off):
            return name
        raise NotFound("OpenCode has no such session here. Give an id from `opencode session list`.")

    def check_known(self, project: str) -> None:
        self._existing(project)

    def is_off_in(self, folder: Path) -> bool:
        return bool(self._off.read().off) and self._is_off(self._locate(None, folder), None)

    def host_turns(self) -> list[HostTurn]:
        """OpenCode's latest turns since `init`, oldest first. One that is not to be kept is not missed."""
        since = int(self._store.marks.get(INSTALLED) or to_millis(now()))
        found = [each for path in databases() for each in listings(path) if each.active_at >= since]
        latest = sorted(found, key=lambda listing: listing.active_at)[-SESSIONS_CHECKED:]
        return sorted(turn for listing in latest for turn in self._turns_of(listing, since))

    def _turns_of(self, listing: Listing, since: int) -> Iterator[HostTurn]:
        stored, marked = set(self._store.records.turns(listing.id)), marked_messages(self._home.markers)
        pauses = self._off.pauses(self._locator.locate(listing.directory))
        for prompt in messages_of(listing):
            if prompt.role == "user" and prompt.time >= since and not (prompt.delegated or prompt.copied):
                turn = partial(HostTurn, from_millis(prompt.time), listing.directory)
                if not stored.isdisjoint(turn_name(host, prompt.id) for host in (1, 2)):
                    yield turn("stored")
                elif pauses.cover(listing.id, prompt.time) or is_private_turn(prompt):
                    yield turn("left out")
                elif prompt.id in marked:
                    yield turn("waiting")
                elif is_left_to_capture(self._store, self._off, self._home.markers, listing.id, prompt):
                    yield turn("left out")
                else:
                    yield turn("missed")


def is_same(one: Checkout, other: Checkout) -> bool:
    return one.path == other.path or (one.remote is not None and one.remote == other.remote)
