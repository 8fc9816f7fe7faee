import itertools
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import apsw

from scrubjay.errors import BadInput
from scrubjay.hub.wire import is_path, name_in
from scrubjay.record import from_millis
from scrubjay.store.database import Database

NAMED = "select id, name from project where name = ?1 or id = (select project from former_name where name = ?1)"
REMOTES = """
select remote, project from project_alias where remote is not null union all select remote, project from project_remote
"""
KNOWN_BY = "insert or replace into project_remote select ?1, ?2 where ?1 is not null"
SUMMARIES = """
select name, ifnull(records, 0), time, (select json_group_array(path) from project_alias where project = id)
from project left join (
    select project as id, count(*) as records, max(happened_at) as time from record
    where status in ('active', 'superseded') and trashed_at is null group by project
) using (id) where records or id in (select project from project_alias)
order by time desc, name
"""


@dataclass(frozen=True)
class Project:
    id: int
    name: str


@dataclass(frozen=True)
class Alias:
    path: str
    project: Project
    remote: str | None
    root: str | None


@dataclass(frozen=True)
class ProjectSummary:
    name: str
    records: int
    active_at: datetime | None
    folders: list[str]
    off: bool = False


class Projects:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, name: str) -> Project | None:
        """By its name, or by one that it had."""
        return next((Project(*row) for row in self._database.rows(NAMED, (name,))), None)

    def names(self, id: int) -> list[str]:
        """Its own, and then those that it had."""
        sql = "select name from project where id = ?1 union all select name from former_name where project = ?1"
        return [name for (name,) in self._database.rows(sql, (id,))]

    def epoch(self) -> int:
        """Changes when what is known of projects, or of their indexes, must be read anew."""
        return int(self._database.state("epoch"))

    def summaries(self) -> list[ProjectSummary]:
        return [
            ProjectSummary(name, records, time and from_millis(time), json.loads(folders))
            for name, records, time, folders in self._database.rows(SUMMARIES)
        ]

    def rename(self, project: Project, name: str) -> None:
        with self._database.transaction() as db:
            if db.execute(NAMED, (name,)).fetchall() not in ([], [(project.id, project.name)]):
                raise BadInput(f"The name {name!r} is taken. Choose another, or merge the two projects.")
            db.execute("insert or replace into former_name values (?, ?)", (project.name, project.id))
            db.execute("delete from former_name where name = ?", (name,))
            db.execute("update project set name = ? where id = ?", (name, project.id))
            next_epoch(db)

    def named(self, name: str) -> Project:
        """Created on first use."""
        if project := self.find(name):
            return project
        with self._database.transaction() as db:
            create(db, name)
            return Project(*db.execute(NAMED, (name,)).get)

    def chosen(self, name: str) -> Project:
        """The project that a checkout was told to use. A folder that merely has its name cannot take it after that."""
        project = self.named(name)
        if not self._database.value("select claimed from project where id = ?", (project.id,)):
            with self._database.transaction() as db:
                claim(db, name)
        return project

    def of_session(self, session: str) -> Project | None:
        sql = "select id, name from project where id = (select project from record where session = ?)"
        return next((Project(*row) for row in self._database.rows(sql, (session,))), None)

    def aliases(self, path: str, remote: str | None, root: str | None) -> list[Alias]:
        """The known checkouts that have any of these."""
        rows = self._database.rows(
            "select path, id, name, remote, root from project_alias join project on project.id = project_alias.project"
            " where path = ? or remote = ? or root = ? order by id",
            (path, remote, root),
        )
        return [Alias(path, Project(id, name), remote, root) for path, id, name, remote, root in rows]

    def folders(self, project: Project) -> list[str]:
        return [
            path for (path,) in self._database.rows("select path from project_alias where project = ?", (project.id,))
        ]

    def attach(self, project: Project, path: str, remote: str | None, root: str | None, left: Iterable[str]) -> None:
        """`left` is where the checkout may have been before."""
        with self._database.transaction() as db:
            db.executemany("delete from project_alias where path = ?", [(each,) for each in left])
            put_alias(db, project, path, remote, root)

    def start(self, name: str, path: str, remote: str | None, root: str | None) -> Project:
        """A project for a checkout that is new to us: one imported under its name, or else a new one."""
        with self._database.transaction() as db:
            names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
            free = (claim(db, each) for each in names if may_be(db, each, remote))
            project = with_remote(db, remote) or next(filter(None, free))
            claim(db, project.name)
            put_alias(db, project, path, remote, root)
            return project

    def remote(self, project: Project) -> str | None:
        """Its checkout's. Only one that has none goes by the remote that it came from the hub with."""
        sql = (
            "select remote from project_alias where project = ?1 and remote is not null union all select remote"
            " from project_remote where project = ?1 and ?1 not in (select project from project_alias)"
        )
        remote: str | None = self._database.value(sql, (project.id,))
        return remote

    def matching(self, name: str, remote: str | None) -> Project:
        """For another member's project: by its remote, else by name. Two remotes of one name are two projects."""
        with self._database.transaction() as db:
            if project := with_remote(db, remote):
                db.execute(KNOWN_BY, (remote, project.id))
                return project
            own = [name, name_in(remote)] if remote else [name]
            rows: list[Any] = db.execute(
                f"select remote, name from ({REMOTES}) join project on id = project"
            ).fetchall()
            cloned = [its for address, its in rows if name_in(address).lower() == own[-1].lower()]
            known = (each for each in [*own, *cloned] if db.execute(NAMED, (each,)).get)
            names = itertools.chain(known, [name], (f"{name}-{number}" for number in itertools.count(2)))
            if found := db.execute(NAMED, (chosen := next(each for each in names if may_be(db, each, remote)),)).get:
                return Project(*found)
            create(db, chosen)
            db.execute(KNOWN_BY, (remote, (project := Project(*db.execute(NAMED, (chosen,)).get)).id))
            return project


def with_remote(db: apsw.Connection, remote: str | None) -> Project | None:
    sql = f"select id, name from ({REMOTES}) join project on id = project where remote = ? limit 1"
    return Project(*found) if (found := db.execute(sql, (remote,)).get) else None


def may_be(db: apsw.Connection, name: str, remote: str | None) -> bool:
    """Not if the project of that name is known to be another repository."""
    rows: list[Any] = db.execute(f"select remote from ({REMOTES}) join ({NAMED}) on id = project", (name,)).fetchall()
    return remote is None or is_path(remote) or all(is_path(other) for (other,) in rows)


def next_epoch(db: apsw.Connection) -> None:
    db.execute("update state set value = value + 1 where name = 'epoch'")


def create(db: apsw.Connection, name: str) -> None:
    sql = f"insert into project (name) select ?1 where not exists ({NAMED})"
    db.execute(sql, (name,))


def claim(db: apsw.Connection, name: str) -> Project | None:
    create(db, name)
    sql = f"update project set claimed = 1 where id = (select id from ({NAMED})) and not claimed returning id, name"
    found = db.execute(sql, (name,)).get
    return Project(*found) if found else None


def put_alias(db: apsw.Connection, project: Project, path: str, remote: str | None, root: str | None) -> None:
    db.execute("insert or replace into project_alias values (?, ?, ?, ?)", (path, project.id, remote, root))
