"""One schema and one dialect, on SQLite or PostgreSQL. Append a migration; never edit one that has been released."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

import apsw

from scrubjay.errors import BadInput, StoreFailed

M001_FIRST = """
create table token (
    id text primary key, digest text not null unique, name text not null, admin integer not null,
    read_only integer not null, projects text not null, created_at bigint not null, revoked_at bigint
);
create table entry (
    id text primary key, seq bigint not null unique, author text not null, space text not null, scope text not null,
    project text not null, remote text, label text not null, size integer not null, edition bigint not null,
    state text, content text
);
create table head (seq bigint primary key)
"""
MIGRATIONS = [M001_FIRST]
BUSY_MILLIS = 10_000

Values = Sequence[Any]


class Session(Protocol):
    def rows(self, sql: str, values: Values = ()) -> list[Any]: ...

    def each(self, sql: str, rows: Sequence[Values]) -> None: ...


class Database(Protocol):
    def reading(self) -> AbstractContextManager[Session]: ...

    def writing(self) -> AbstractContextManager[Session]:
        """One at a time, across all replicas. So entries are numbered in the order that they become visible."""

    def wipe(self) -> None:
        """After an erasure: drop the earlier versions of rows, as far as the database allows."""

    def close(self) -> None: ...


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._path, self._lock, self._is_to_wipe = path, threading.Lock(), True
        with self._translated():
            if not path.exists():
                path.touch(0o600)
            self._db = apsw.Connection(str(path))
            self._db.set_busy_timeout(BUSY_MILLIS)
            for name, value in ("journal_mode", "wal"), ("synchronous", "full"), ("secure_delete", 1):
                self._db.pragma(name, value)

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        return self._db.execute(sql, values).fetchall()

    def each(self, sql: str, rows: Sequence[Values]) -> None:
        self._db.executemany(sql, rows)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._lock, self._translated():
            if self._is_to_wipe:
                self._try_wiping()
            yield self

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self.reading():
            self._db.execute("begin immediate")
            try:
                yield self
                self._db.execute("commit")
            finally:
                if self._db.in_transaction:
                    self._db.execute("rollback")

    def wipe(self) -> None:
        self._is_to_wipe = True
        with self.reading():
            pass

    def _try_wiping(self) -> None:
        """A backup that is being read holds it up. It is then tried at each request, and none is kept waiting."""
        self._db.set_busy_timeout(0)
        try:
            self._is_to_wipe = bool(self.rows("pragma wal_checkpoint(truncate)")[0][0])
        finally:
            self._db.set_busy_timeout(BUSY_MILLIS)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (apsw.Error, OSError) as error:
            raise StoreFailed(
                f"Cannot use {self._path}: {error}. Check its folder, and that its disk has room."
            ) from error


def open_database(address: str) -> Database:
    """A PostgreSQL URL, or an SQLite file."""
    database: Database
    if address.startswith(("postgres://", "postgresql://")):
        try:
            from scrubjay.hub.postgres import Postgres
        except ImportError as error:
            raise BadInput("PostgreSQL needs the `hub` extra. Install scrubjay again, as `scrubjay[hub]`.") from error
        database = Postgres(address)
    elif "://" in (path := address.removeprefix("sqlite:///")):
        raise BadInput("The database should be a postgresql:// URL, or the path of an SQLite file.")
    else:
        database = Sqlite(Path(path).expanduser())
    try:
        migrate(database)
    except StoreFailed:
        database.close()
        raise
    return database


def migrate(database: Database) -> None:
    with database.writing() as db:
        db.rows("create table if not exists migration (number integer primary key)")
        if (done := len(db.rows("select number from migration"))) > len(MIGRATIONS):
            raise StoreFailed("The hub's database was written by a newer scrubjay. Upgrade scrubjay to open it.")
        for number, script in enumerate(MIGRATIONS[done:], done + 1):
            for statement in script.split(";"):
                db.rows(statement)
            db.rows("insert into migration values (?)", [number])
