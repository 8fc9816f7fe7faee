"""Copies of the database, each checked before it counts."""

import math
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

import apsw
from filelock import FileLock, Timeout

from scrubjay.errors import Damaged, StoreFailed
from scrubjay.home import BACKUPS, DAMAGED
from scrubjay.record import now
from scrubjay.store.connection import connect, faults_in, translated

Reason = Literal["daily", "upgrade", "replaced"]

# Few, since each erasure is made in every one.
# A database that a restore replaced may be the only copy of its later records, so only age removes it.
KEPT: dict[Reason, float] = {"daily": 3, "upgrade": 1, "replaced": math.inf}
OTHERS_LAST = timedelta(days=14)
LOCK_SECONDS = 30
SPARE_BYTES = 20_000_000
# The keyword index is most of what an erasure costs. It is made again when a copy is opened as the database.
WITHOUT_KEYWORDS = """
delete from keyword_content;
insert into keyword (keyword) values ('rebuild');
update state set value = 0 where name = 'indexed'
"""
LOGS = ("-wal", "-shm")
STAMP = "%Y-%m-%dT%H%M%S.%fZ"
NAME = re.compile(rf"(\d{{4}}-\d\d-\d\dT\d{{6}}\.\d{{6}}Z)-({'|'.join(KEPT)})\.db")


@dataclass(frozen=True)
class Backup:
    made_at: datetime
    reason: str
    path: Path


class Backups:
    def __init__(self, database: Path) -> None:
        self._database = database
        self.folder, self.damaged = database.with_name(BACKUPS), database.with_name(DAMAGED)
        self.staged = database.with_name(f"{database.name}.restored")

    def listed(self) -> list[Backup]:
        """Newest first. One from the future was made under a wrong clock, and counts as the oldest."""
        named = ((path, NAME.fullmatch(path.name)) for path in self.folder.glob("*.db"))
        found = [Backup(datetime.strptime(m[1], STAMP).replace(tzinfo=UTC), m[2], path) for path, m in named if m]
        return sorted(found, key=lambda backup: (backup.made_at <= now(), backup.made_at), reverse=True)

    def kept_aside(self) -> list[Path]:
        return sorted(self.damaged.glob("**/*.db"))

    def put_aside(self, path: Path) -> Path | None:
        """Moves a damaged database or backup, with its log, to where nothing changes it."""
        self.damaged.mkdir(0o700, exist_ok=True)
        kept = self.damaged / (f"{now():{STAMP}}.db" if path == self._database else path.name)
        for suffix in (*LOGS, ""):
            with suppress(FileNotFoundError):
                shutil.move(f"{path}{suffix}", f"{kept}{suffix}")
        return kept if kept.exists() else None

    def need_room(self, to_copy: Path) -> None:
        if shutil.disk_usage(self.folder).free < to_copy.stat().st_size + SPARE_BYTES:
            raise StoreFailed(f"There is no room for a copy of the database in {self.folder}. Free some space.")

    @contextmanager
    def changing(self, backup: Backup) -> Iterator[apsw.Connection]:
        """One transaction, under `locked`. A backup that cannot be changed is put aside, where it is reported."""
        try:
            with translated(backup.path), closing(connect(backup.path)) as db, db:
                yield db
        except (Damaged, apsw.SQLError) as error:
            with translated(self.damaged):
                raise Damaged(self.put_aside(backup.path), str(error)) from error

    @contextmanager
    def locked(self) -> Iterator[None]:
        """So that no erasure misses a copy that is still being made."""
        with translated(self.folder):
            self.folder.mkdir(0o700, exist_ok=True)
            try:
                with FileLock(self.folder / "lock", timeout=LOCK_SECONDS, mode=0o600):
                    for unfinished in (*self.folder.glob("*.part*"), *self.staged.parent.glob(f"{self.staged.name}*")):
                        unfinished.unlink()
                    yield
            except Timeout as error:
                raise StoreFailed("A backup is being made. Try again in a minute.") from error

    def make(self, reason: Reason) -> Backup:
        """The older ones go only once this one has proved sound."""
        with self.locked():
            self.need_room(self._database)
            made_at = now()
            backup = Backup(made_at, reason, self.folder / f"{made_at:{STAMP}}-{reason}.db")
            copy(self._database, backup.path)
            # A restore may be about to use the oldest.
            if reason != "replaced":
                self._prune()
        return backup

    def _prune(self) -> None:
        listed = self.listed()
        for reason, count in KEPT.items():
            for rank, backup in enumerate(each for each in listed if each.reason == reason):
                if rank >= count or (reason != "daily" and now() - backup.made_at > OTHERS_LAST):
                    backup.path.unlink()


def copy(source: Path, target: Path) -> None:
    """Whole and sound, or not at all."""
    part = target.with_name(f"{target.name}.part")
    try:
        with translated(source):
            os.close(os.open(part, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
            with closing(connect(source)) as original, closing(connect(part)) as duplicate:
                with duplicate.backup("main", original, "main") as copying:
                    copying.step()
                duplicate.pragma("journal_mode", "delete")
            if faults := faults_in(part):
                raise Damaged(source, faults[0])
            with closing(connect(part)) as duplicate, duplicate:
                duplicate.execute(WITHOUT_KEYWORDS).fetchall()
            part.replace(target)
    finally:
        part.unlink(missing_ok=True)
