import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import apsw

from scrubjay.record import now, to_millis
from scrubjay.store.database import Database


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


class Projects:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, name: str) -> Project | None:
        id = self._database.value("select id from project where name = ?", (name,))
        return None if id is None else Project(id, name)

    def named(self, name: str) -> Project:
        """Created on first use."""
        if project := self.find(name):
            return project
        with self._database.transaction() as db:
            create(db, name)
            return Project(db.execute("select id from project where name = ?", (name,)).get, name)

    def chosen(self, name: str) -> Project:
        """The project that a checkout was told to use. A folder that merely has its name cannot take it after that."""
        if not self._database.value("select claimed from project where name = ?", (name,)):
            with self._database.transaction() as db:
                claim(db, name)
        return self.named(name)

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

    def attach(self, project: Project, path: str, remote: str | None, root: str | None, left: Iterable[str]) -> None:
        """`left` is where the checkout may have been before."""
        with self._database.transaction() as db:
            db.executemany("delete from project_alias where path = ?", [(each,) for each in left])
            put_alias(db, project, path, remote, root)

    def start(self, name: str, path: str, remote: str | None, root: str | None) -> Project:
        """A project for a checkout that is new to us: one imported under its name, or else a new one."""
        with self._database.transaction() as db:
            names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
            project = next(filter(None, (claim(db, each) for each in names)))
            put_alias(db, project, path, remote, root)
            return project


def create(db: apsw.Connection, name: str) -> None:
    db.execute("insert into project (name, created_at) values (?, ?) on conflict do nothing", (name, to_millis(now())))


def claim(db: apsw.Connection, name: str) -> Project | None:
    create(db, name)
    id = db.execute("update project set claimed = 1 where name = ? and not claimed returning id", (name,)).get
    return None if id is None else Project(id, name)


def put_alias(db: apsw.Connection, project: Project, path: str, remote: str | None, root: str | None) -> None:
    db.execute("insert or replace into project_alias values (?, ?, ?, ?)", (path, project.id, remote, root))
