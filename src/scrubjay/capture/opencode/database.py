import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import apsw
from pydantic import BaseModel

from scrubjay.capture.opencode.transcript import Reader, Session, UnknownForm
from scrubjay.capture.opencode.version1 import Reader1
from scrubjay.capture.opencode.version2 import Reader2
from scrubjay.errors import Unreadable

BUSY_MILLIS = 2000
FAMILIES = """
with recursive family (root, id) as (
    select id, id from {sessions} where parent_id is null
    union select root, child.id from family join {sessions} child on child.parent_id = family.id
)
select root, directory, project_id, json_group_array(distinct family.id), max(message.time_updated), count(*)
from family join {sessions} top on top.id = root join {messages} message on message.session_id = family.id
group by root
"""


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


@dataclass(frozen=True)
class Listing:
    """A session that a person began."""

    database: Path
    host: int
    id: str
    directories: list[Path]
    """Where it ran, and then where OpenCode has its project."""
    project: str
    """OpenCode's id for it. In a repository with no remote, that is the root commit."""
    family: list[str]
    """Its own id, and those of its subagents."""
    active_at: int
    mark: str

    @property
    def directory(self) -> Path:
        return self.directories[0]


def databases() -> list[Path]:
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "opencode"
    paths = {*folder.glob("opencode*.db"), folder / (os.environ.get("OPENCODE_DB") or "opencode.db")}
    return sorted(path for path in paths if path.is_file())


def listings(path: Path) -> Iterator[Listing]:
    """Both versions share the file. A session that both have carried on is listed for each."""
    known = False
    for host in (2, 1):
        with open_reader(path, host) as reader:
            if reader.db.table_exists(None, reader.sessions):
                known = True
                yield from list(listings_in(reader, path, host))
    if not known:
        raise Unreadable(f"{path} has no sessions in a form that this scrubjay knows. Upgrade scrubjay.")


def listings_in(reader: Reader, path: Path, host: int) -> Iterator[Listing]:
    db = reader.db
    tops = dict(db.execute("select id, worktree from project")) if db.table_exists(None, "project") else {}
    sql = FAMILIES.format(sessions=reader.sessions, messages=reader.messages)
    for id, directory, project, family, active_at, count in db.execute(sql):
        # Outside git, OpenCode's project is the whole disk.
        directories = [Path(each) for each in (directory, tops.get(project)) if each and each != "/"] or [Path("/")]
        yield Listing(path, host, id, directories, project, json.loads(family), active_at, f"{active_at}/{count}")


@contextmanager
def open_reader(path: Path, host: int) -> Iterator[Reader]:
    """Read-only, and as of one moment."""
    with translated(path), closing(apsw.Connection(str(path), apsw.SQLITE_OPEN_READONLY)) as db:
        db.set_busy_timeout(BUSY_MILLIS)
        db.execute("begin")
        yield Reader1(db) if host == 1 else Reader2(db)


@contextmanager
def open_session(address: Address) -> Iterator[tuple[Reader, Session]]:
    # OpenCode 1 does not tell a plugin its release channel, which is part of the file's name.
    others = sorted(set(address.database.parent.glob("opencode*.db")) - {address.database})
    active_at = 0
    for path in [path for path in [address.database, *others] if path.is_file()]:
        with open_reader(path, address.host) as reader:
            if path in others and not reader.db.table_exists(None, reader.sessions):
                continue
            if session := reader.session(address.session):
                yield reader, session
                return
            active_at = max(active_at, reader.db.execute(f"select max(time_updated) from {reader.sessions}").get or 0)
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
