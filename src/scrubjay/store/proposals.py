"""Records that wait for a person's word, and those that were refused it."""

import json
from collections.abc import Sequence
from typing import Literal

from scrubjay.record import now, to_millis
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import USER_SHELF
from scrubjay.store.insert import next_rev
from scrubjay.store.projects import Project


class Proposals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, status: Literal["proposed", "rejected"], project: Project | None) -> list[str]:
        """Oldest first. With no project, of them all."""
        sql = (
            f"select id from record where status = '{status}' and trashed_at is null"
            " and (?1 is null or shelf in (?1, ?2)) order by n"
        )
        return [id for (id,) in self._database.rows(sql, (project and project.id, USER_SHELF))]

    def settle(self, approved: Sequence[str], rejected: Sequence[str]) -> None:
        sql = f"update record set status = ?, approved_at = ?, rev = ? where id {AMONG} and status != 'erased'"
        with self._database.transaction() as db:
            db.execute(sql, ("active", to_millis(now()), rev := next_rev(db), json.dumps(approved)))
            db.execute(sql, ("rejected", None, rev, json.dumps(rejected)))
