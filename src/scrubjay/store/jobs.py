import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import apsw

from scrubjay.record import now, to_millis
from scrubjay.store.database import Database

JobKind = Literal["embed", "notice", "compare", "compress", "settle"]
RETRY_MILLIS = 5_000
MAX_DOUBLINGS = 14


@dataclass(frozen=True)
class Job:
    id: int
    record: int


def enqueue(db: apsw.Connection, kind: JobKind, records: list[int]) -> None:
    db.execute(
        "insert into job (kind, record, happened_at, due_at)"
        " select ?, n, happened_at, 0 from record where n in (select value from json_each(?))",
        (kind, json.dumps(records)),
    )


def numbers_of(db: apsw.Connection, ids: Sequence[str]) -> list[int]:
    sql = "select json_group_array(n) from record where id in (select value from json_each(?))"
    return list(json.loads(db.execute(sql, (json.dumps(ids),)).get))


def finish(db: apsw.Connection, job: Job) -> None:
    db.execute("delete from job where id = ? and record = ?", (job.id, job.record))


class Jobs:
    """A job is queued with its record and removed with its result, so a kill at any point only repeats work."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def due(self, kind: JobKind, limit: int) -> list[Job]:
        """Newest first: today's work must not wait behind an imported backlog."""
        sql = "select id, record from job where kind = ? and due_at <= ? order by happened_at desc, id desc limit ?"
        return [Job(*row) for row in self._database.rows(sql, (kind, to_millis(now()), limit))]

    def count_due(self, kind: JobKind) -> int:
        sql = "select count(*) from job where kind = ? and due_at <= ?"
        return int(self._database.value(sql, (kind, to_millis(now()))))

    def count_failed(self) -> int:
        return int(self._database.value("select count(*) from job where kind = 'embed' and attempts > 0"))

    def finish(self, jobs: Sequence[Job], to_compare: Sequence[str] = ()) -> None:
        """`to_compare` is the ids of records that may correct others."""
        if jobs or to_compare:
            with self._database.transaction() as db:
                enqueue(db, "compare", numbers_of(db, to_compare))
                for job in jobs:
                    finish(db, job)

    def postpone(self, job: Job, error: Exception) -> None:
        """Keeps the error's type only, since its message may quote the record."""
        with self._database.transaction() as db:
            db.execute(
                "update job set due_at = ? + (? << min(attempts, ?)), attempts = attempts + 1, error = ? where id = ?",
                (to_millis(now()), RETRY_MILLIS, MAX_DOUBLINGS, type(error).__name__, job.id),
            )
