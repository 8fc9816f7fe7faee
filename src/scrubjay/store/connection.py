"""What holds for the database and for every copy of it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from scrubjay.errors import Damaged, StoreFailed

BUSY_SECONDS = 20
FAULTS: dict[type[Exception], str] = {
    apsw.FullError: "The disk is full. Free some space and try again.",
    apsw.BusyError: "Another program is holding it. Close that program and try again.",
    apsw.ReadOnlyError: "Check that you can write to it and to its folder.",
    apsw.CantOpenError: "Check that you can write to it and to its folder, and that the disk is not full.",
    OSError: "Check that you can write to it and to its folder, and that the disk is not full.",
    apsw.IOError: "Check the disk, which may be full.",
    apsw.ConnectionClosedError: "Open the memory again.",
}
DAMAGE = apsw.NotADBError, apsw.CorruptError


def connect(path: Path) -> apsw.Connection:
    connection = apsw.Connection(str(path), apsw.SQLITE_OPEN_READWRITE)
    try:
        connection.set_busy_timeout(BUSY_SECONDS * 1000)
        # Erasing is only possible later if secure_delete was on from the first write.
        for name, value in (("synchronous", "full"), ("secure_delete", 1), ("foreign_keys", 1), ("temp_store", 2)):
            connection.pragma(name, value)
    except apsw.Error:
        abandon(connection)
        raise
    return connection


def abandon(connection: apsw.Connection) -> None:
    """Closes it without moving the log into the file, which would change one that is damaged or too new."""
    connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
    connection.close()


def faults_in(path: Path) -> list[str]:
    """SQLite's own check of every table and index."""
    try:
        with translated(path), closing(connect(path)) as db:
            db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            if not db.table_exists(None, "record"):
                return ["it is empty"]
            return [" ".join(line.split()) for (line,) in db.execute("pragma integrity_check(3)") if line != "ok"]
    except Damaged as error:
        return [error.fault]


@contextmanager
def translated(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise Damaged(path, str(error)) from error
    except tuple(FAULTS) as error:
        raise StoreFailed(f"Cannot use {path}: {error}. {FAULTS.get(type(error), FAULTS[OSError])}") from error
