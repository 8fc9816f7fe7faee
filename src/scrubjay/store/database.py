import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import apsw

from scrubjay.errors import Damaged, StoreFailed
from scrubjay.store.backups import Backups
from scrubjay.store.connection import BUSY_SECONDS, abandon, connect, translated
from scrubjay.store.migrations import MIGRATIONS

LOG_SECONDS, LOG_TRY_MILLIS = 5, 100


class Database:
    """One connection writes and another reads, so that no search waits for a write to reach the disk."""

    def __init__(self, path: Path, backups: Backups) -> None:
        self.path, self.log = path, path.with_name(f"{path.name}-wal")
        self._write_lock, self._read_lock = threading.RLock(), threading.RLock()
        with self._translated():
            # SQLite would begin anew, and the backups of nothing would push out the good ones.
            if not (path.exists() and path.stat().st_size) and backups.listed():
                raise Damaged(path, f"it is empty or gone; to begin anew, delete {backups.folder}")
            # SQLite would make the file readable by all. Its journals copy this file's mode.
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._writer, self._inode = connect(path), path.stat().st_ino
            try:
                self._migrate(backups)
            except BaseException:
                abandon(self._writer)
                raise
            self._reader = connect(path)

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._reader.close()
            self._writer.close()

    def rows(self, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
        with self._read_lock, self._translated():
            return self._reader.execute(sql, values).fetchall()

    def pages(self, sql: str, values: Sequence[Any], size: int) -> Iterator[list[Any]]:
        """For more rows than should be in memory at once."""
        with self._read_lock, self._translated():
            cursor = self._reader.execute(sql, values)
            while page := list(islice(cursor, size)):
                yield page

    def value(self, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> Any:
        rows = self.rows(sql, values)
        return rows[0][0] if rows else None

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All reads inside see the same state."""
        with self._read_lock, self._translated(), self._reader:
            yield

    @contextmanager
    def transaction(self) -> Iterator[apsw.Connection]:
        """On the disk once it ends."""
        with self._write_lock, self._translated():
            self._writer.execute("begin immediate")
            try:
                # A newer build may have migrated it since it was opened.
                self._version()
                if self.is_replaced():
                    raise StoreFailed(f"{self.path} has been moved or replaced since it was opened. Try again.")
                yield self._writer
                self._writer.execute("commit")
            finally:
                if self._writer.in_transaction:
                    self._writer.execute("rollback")

    def is_replaced(self) -> bool:
        """By a restore, say. What we went on writing would be lost with the old file."""
        try:
            return self.path.stat().st_ino != self._inode
        except OSError:
            return True

    def state(self, name: str) -> Any:
        return self.value("select value from state where name = ?", (name,))

    def set_state(self, name: str, value: str | int | None) -> None:
        with self.transaction() as db:
            db.execute("update state set value = ? where name = ?", (value, name))

    def empty_log(self) -> bool:
        """The log holds earlier versions of pages. False if a reader held it up for too long."""
        deadline = time.monotonic() + LOG_SECONDS
        while time.monotonic() < deadline:
            # Briefly each time, since no one can write meanwhile.
            with self._write_lock, self._translated():
                self._writer.set_busy_timeout(LOG_TRY_MILLIS)
                try:
                    self._writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
                    return True
                except apsw.BusyError:
                    pass
                finally:
                    self._writer.set_busy_timeout(BUSY_SECONDS * 1000)
            time.sleep(LOG_TRY_MILLIS / 1000)
        return False

    def _migrate(self, backups: Backups) -> None:
        version = self._version()
        self._use_wal()
        if version < len(MIGRATIONS):
            if version:
                backups.make("upgrade")
            with self.transaction() as db:
                # Another process may have got here first.
                for script in MIGRATIONS[self._version() :]:
                    db.execute(script).fetchall()
                db.pragma("user_version", len(MIGRATIONS))

    def _version(self) -> int:
        version: int = self._writer.pragma("user_version")
        if version > len(MIGRATIONS):
            raise StoreFailed(f"{self.path} was written by a newer scrubjay. Upgrade scrubjay to open it.")
        return version

    def _use_wal(self) -> None:
        # SQLite does not apply the busy timeout to this change, which two first starts may make at once.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._writer.pragma("journal_mode", "wal")
                return
            except apsw.BusyError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _translated(self) -> AbstractContextManager[None]:
        return translated(self.path)
