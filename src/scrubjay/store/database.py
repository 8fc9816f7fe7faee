import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import apsw

from scrubjay.errors import StoreFailed
from scrubjay.store.migrations import MIGRATIONS

BUSY_SECONDS = 20
FAULTS: dict[type[Exception], str] = {
    apsw.FullError: "The disk is full. Free some space and try again.",
    apsw.BusyError: "Another program is holding it. Close that program and try again.",
    apsw.ReadOnlyError: "Check that you can write to it and to its folder.",
    apsw.CantOpenError: "Check that you can write to it and to its folder.",
    OSError: "Check that you can write to it and to its folder.",
    apsw.IOError: "Check the disk and its free space.",
    apsw.ConnectionClosedError: "Open the memory again.",
    apsw.NotADBError: "It is damaged. Run `scrubjay stop` and move it aside, and a new one will be made.",
    apsw.CorruptError: "It is damaged. Run `scrubjay stop` and move it aside, and a new one will be made.",
}


class Database:
    """One connection writes and another reads, so that no search waits for a write to reach the disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._write_lock, self._read_lock = threading.RLock(), threading.RLock()
        with self._translated():
            # SQLite would make the file readable by all. Its journals copy this file's mode.
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._writer = self._connect()
            self._migrate()
            self._reader = self._connect()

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
                yield self._writer
                self._writer.execute("commit")
            finally:
                if self._writer.in_transaction:
                    self._writer.execute("rollback")

    def _connect(self) -> apsw.Connection:
        connection = apsw.Connection(str(self.path))
        connection.set_busy_timeout(BUSY_SECONDS * 1000)
        # Erasing is only possible later if secure_delete was on from the first write.
        for name, value in (("synchronous", "full"), ("secure_delete", 1), ("foreign_keys", 1), ("temp_store", 2)):
            connection.pragma(name, value)
        return connection

    def _migrate(self) -> None:
        version = self._version()
        self._use_wal()
        if version < len(MIGRATIONS):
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

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except tuple(FAULTS) as error:
            remedy = FAULTS.get(type(error), FAULTS[OSError])
            raise StoreFailed(f"Cannot use {self.path}: {error}. {remedy}") from error
