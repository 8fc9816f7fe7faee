"""What search reads: the outline of each record, its keywords and its vectors. All of it can be rebuilt."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from scrubjay.store import jobs
from scrubjay.store.database import Database
from scrubjay.store.projects import Project

USER_SHELF = 0
PAGE = 4096
VISIBLE = "status in ('active', 'superseded') and trashed_at is null"


class Outline(NamedTuple):
    n: int
    visible: int
    kind: str
    session: str | None
    happened_at: int
    words: int


def shelves(project: Project) -> tuple[int, int]:
    return project.id, USER_SHELF


def shelved(shelf: int, terms: Sequence[str]) -> str:
    prefix = f"{shelf}_"
    return prefix + f" {prefix}".join(terms) if terms else ""


class Index:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.snapshot = database.snapshot

    def marks(self) -> tuple[int, int]:
        """The last change to any record, and the last vector."""
        rev, vector = self._database.rows(
            "select (select value from counter where name = 'rev'), (select ifnull(max(id), 0) from vector)"
        )[0]
        return rev, vector

    def outlines(self, project: Project, after_rev: int) -> list[Outline]:
        """The records that are new or changed, in the order they were stored."""
        sql = f"select n, {VISIBLE}, kind, session, happened_at, words from record where shelf in (?, ?) and rev > ?"
        return sorted(map(Outline._make, self._database.rows(sql, (*shelves(project), after_rev))))

    def vectors(self, project: Project, model: str, after: int) -> Iterator[tuple[Sequence[int], bytes]]:
        """Pages of new vectors: the record of each, and their values end to end."""
        sql = "select id, record, value from vector where shelf = ? and id > ? and model = ? order by id limit ?"
        for shelf in shelves(project):
            last = after
            while rows := self._database.rows(sql, (shelf, last, model, PAGE)):
                ids, records, values = zip(*rows, strict=True)
                last = ids[-1]
                yield records, b"".join(values)

    def postings(self, project: Project, term: str) -> str:
        """A record's number for each time that it uses the term, as one text: rows would cost ten times as much."""
        sql = "select group_concat(doc) from posting where term = ?"
        found = (self._database.value(sql, (shelved(shelf, [term]),)) for shelf in shelves(project))
        return ",".join(filter(None, found))

    def put_vectors(self, model: str, results: Mapping[jobs.Job, Sequence[bytes]]) -> None:
        with self._database.transaction() as db:
            for job, values in results.items():
                db.executemany(
                    "insert or ignore into vector (record, shelf, chunk, model, value)"
                    " select n, shelf, ?, ?, ? from record where n = ?",
                    [(chunk, model, value, job.record) for chunk, value in enumerate(values)],
                )
                jobs.finish(db, job)
