"""Records with the status `working`. No search or recall sees them, and they are erased when their time is up."""

import json
from datetime import datetime
from typing import Literal

from scrubjay.privacy import Clean
from scrubjay.record import Record, Status, now, to_millis
from scrubjay.store import jobs
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.insert import Row, next_rev
from scrubjay.store.projects import Project
from scrubjay.store.records import selected

WORKING = "status = 'working' and trashed_at is null"
NOTES = f"session = ? and +project = ? and +kind not in ('session', 'checkpoint') and +{WORKING}"
FEW = "record indexed by record_working"
# A session that is open keeps its notes, since it may yet commit them.
EXPIRED = f"""
select n from {FEW} where status = 'working' and valid_until < ? and (
    valid_until = 0 or kind = 'checkpoint'
    or (project, session) not in (select project, name from {FEW} where {WORKING} and kind = 'session')
)
"""


class Working:
    def __init__(self, database: Database) -> None:
        self._database = database

    def named(self, project: Project, kind: Literal["session", "checkpoint"], name: str) -> str | None:
        sql = (
            f"select id from record where kind = ? and name = ? and +project = ? and +{WORKING} order by n desc limit 1"
        )
        id: str | None = self._database.value(sql, (kind, name, project.id))
        return id

    def sessions(self) -> list[Record]:
        return selected(self._database, f"n in (select n from {FEW} where {WORKING} and kind = 'session')", ())

    def numbers(self) -> set[int]:
        return {n for (n,) in self._database.rows(f"select n from {FEW} where status = 'working'")}

    def notes(self, project: Project, session: str) -> list[Record]:
        return selected(self._database, f"{NOTES} order by n", (session, project.id))

    def prolong(self, project: Project, session: str, until: datetime) -> None:
        with self._database.transaction() as db:
            sql = f"update record set valid_until = ? where session = ? and +project = ? and +{WORKING} and +kind != ?"
            db.execute(sql, (to_millis(until), session, project.id, "checkpoint"))

    def commit(self, statuses: dict[str, Status]) -> None:
        with self._database.transaction() as db:
            sql = f"update record set status = ?, valid_until = null, rev = ? where id = ? and {WORKING}"
            db.executemany(sql, [(status, next_rev(db), id) for id, status in statuses.items()])
            jobs.enqueue(db, "notice", jobs.numbers_of(db, list(statuses)))

    def close(self, ids: list[str]) -> None:
        """These expire now, unless they have been committed meanwhile."""
        with self._database.transaction() as db:
            db.execute(f"update record set valid_until = 0 where id {AMONG} and status = 'working'", [json.dumps(ids)])

    def expired(self) -> list[int]:
        return [n for (n,) in self._database.rows(EXPIRED, (to_millis(now()),))]

    def checkpoints(self, project: Project, before: datetime | None, limit: int) -> list[Record]:
        """The last used first, without their values, which may be large."""
        chosen = (
            f"select id from {FEW} where {WORKING} and kind = 'checkpoint' and project = ?"
            " and ifnull(happened_at < ?, true) order by valid_until desc limit ?"
        )
        rows = self._database.rows(chosen, (project.id, before and to_millis(before), limit))
        return self.without_data([id for (id,) in rows])

    def without_data(self, ids: list[str]) -> list[Record]:
        return selected(self._database, f"id {AMONG} order by valid_until desc", [json.dumps(ids)], with_data=False)

    def rev(self, id: str) -> int | None:
        """None once it is forgotten."""
        rev: int | None = self._database.value(f"select rev from record where id = ? and {WORKING}", (id,))
        return rev

    def overwrite(self, id: str, rev: int, checkpoint: Clean) -> int | None:
        """In place, so that erasing finds every copy by one id. Returns its new `rev`, unless it had changed."""
        values = Row.of(checkpoint).named()
        sql = (
            "update record set text = :text, data = :data, valid_until = :valid_until, rev = :new"
            f" where id = :old and rev = :rev and {WORKING} returning rev"
        )
        with self._database.transaction() as db:
            new: int | None = db.execute(sql, {**values, "old": id, "rev": rev, "new": next_rev(db)}).get
        return new
