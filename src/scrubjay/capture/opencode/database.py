from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import apsw
from pydantic import BaseModel

from scrubjay.capture.opencode.transcript import Reader, Session, UnknownForm
from scrubjay.capture.opencode.version1 import Reader1
from scrubjay.capture.opencode.version2 import Reader2
from scrubjay.errors import Unreadable

BUSY_MILLIS = 2000


class Address(BaseModel):
    """Where a session is."""

    host: Literal[1, 2]
    database: Path
    directory: Path
    session: str


class SessionMissing(Unreadable):
    def __init__(self, address: Address, active_at: int) -> None:
        super().__init__(f"A session is not in {address.database}. Unless you deleted it, upgrade scrubjay.")
        self.active_at = active_at


@contextmanager
def open_session(address: Address) -> Iterator[tuple[Reader, Session]]:
    """Read-only, and as of one moment."""
    # OpenCode 1 does not tell a plugin its release channel, which is part of the file's name.
    others = sorted(set(address.database.parent.glob("opencode*.db")) - {address.database})
    active_at = 0
    for path in [path for path in [address.database, *others] if path.is_file()]:
        with translated(path), closing(apsw.Connection(str(path), apsw.SQLITE_OPEN_READONLY)) as db:
            db.set_busy_timeout(BUSY_MILLIS)
            db.execute("begin")
            reader: Reader = Reader1(db) if address.host == 1 else Reader2(db)
            if path in others and not db.table_exists(None, reader.sessions):
                continue
            if session := reader.session(address.session):
                yield reader, session
                return
            active_at = max(active_at, db.execute(f"select max(time_updated) from {reader.sessions}").get or 0)
    raise SessionMissing(address, active_at)


@contextmanager
def translated(path: Path) -> Iterator[None]:
    try:
        yield
    except (UnknownForm, apsw.SQLError) as error:
        name = type(error.__cause__ or error).__name__
        raise Unreadable(f"{path} is in a form that this scrubjay does not know ({name}). Upgrade scrubjay.") from error
    except apsw.Error as error:
        raise Unreadable(f"Cannot read {path}: {error}. Check that OpenCode can open it.") from error
