"""What search reads: the outline of each record, its keywords and its vectors. All of it can be rebuilt."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from scrubjay.store import jobs
from scrubjay.store.database import Database
from scrubjay.store.projects import Project
from scrubjay.store.terms import spaced

USER_SHELF = 0
PAGE = 4096
VISIBLE = "status in ('active', 'superseded') and trashed_at is null"

IS_SUMMARY = "kind = 'summary' and origin = 'inferred'"
IS_NOTICED = "origin = 'inferred' and data ->> 'by' is not null"
IS_OBSERVED = "origin = 'inferred' and kind != 'summary' and data ->> 'model' is not null"


class Outline(NamedTuple):
    n: int
    visible: int
    kind: str
    session: str | None
    time: int
    words: int
    importance: float
    digest: int
    source: int
    """For a sentence that was noticed, the record that it is in."""
    observed: int
    """For an observation, the record that it is mostly about."""


def shelves(project: Project) -> tuple[int, int]:
    return project.id, USER_SHELF


def shelved(shelf: int, terms: str) -> str:
    """`terms` has a space before each."""
    return terms.replace(" ", f" {shelf}_")


class Index:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.snapshot = database.snapshot

    def marks(self) -> tuple[int, int, int]:
        """The epoch, the last change to any record, and the last vector."""
        epoch, rev, vector = self._database.rows(
            "select (select value from state where name = 'epoch'), (select value from state where name = 'rev'),"
            " (select ifnull(max(id), 0) from vector)"
        )[0]
        return epoch, rev, vector

    def outlines(self, project: Project, after_rev: int) -> Iterator[list[Outline]]:
        """Pages of the records that are new or changed."""
        # A session's summary only repeats it, and its words change in place, which no index could follow.
        visible = f"{VISIBLE} and not ({IS_SUMMARY})"
        parent = "ifnull((select n from record said where said.id = record.parent and kind != 'message'), 0)"
        sources = f"iif({IS_NOTICED}, {parent}, 0), iif({IS_OBSERVED}, {parent}, 0)"
        columns = f"n, {visible}, kind, session, happened_at, words, ifnull(importance, 0.5), ifnull(digest, 0)"
        sql = f"select {columns}, {sources} from record where shelf in (?, ?) and rev > ?"
        return self._database.pages(sql, (*shelves(project), after_rev), PAGE)

    def vectors(self, project: Project, model: str, after: int) -> Iterator[tuple[Sequence[int], bytes]]:
        """Pages of new vectors: the record of each, and their values end to end."""
        sql = "select record, value from vector where shelf in (?, ?) and id > ? and model = ?"
        for rows in self._database.pages(sql, (*shelves(project), after, model), PAGE):
            records, values = zip(*rows, strict=True)
            yield records, b"".join(values)

    def postings(self, project: Project, terms: Sequence[str]) -> list[str]:
        """For each term, a record's number for each use of it, as one text: rows would cost ten times as much."""
        on_shelf = "(select group_concat(doc) from posting where term = ? || '_' || value)"
        sql = f"select concat_ws(',', {on_shelf}, {on_shelf}) from json_each(?)"
        return [listed for (listed,) in self._database.rows(sql, (*shelves(project), json.dumps(terms)))]

    def with_phrase(self, project: Project, terms: Sequence[str]) -> list[int]:
        # Terms are letters and digits, so they cannot end the quotes.
        phrases = " OR ".join(f'"{shelved(shelf, spaced(terms))}"' for shelf in shelves(project))
        return [n for (n,) in self._database.rows("select rowid from keyword where keyword match ?", (phrases,))]

    def words(self, project: Project) -> list[str]:
        sql = "select substr(term, ?) from lexicon where term >= ? and term < ? and term not glob ?"
        bounds = [
            (len(f"{shelf}_") + 1, f"{shelf}_a", f"{shelf}_{{", f"{shelf}_*[^a-z]*") for shelf in shelves(project)
        ]
        return [word for each in bounds for (word,) in self._database.rows(sql, each)]

    def terms(self, numbers: Sequence[int]) -> Iterator[tuple[int, list[str]]]:
        sql = "select rowid, terms from keyword where rowid in (select value from json_each(?)) order by rowid"
        for n, terms in self._database.rows(sql, (json.dumps(numbers),)):
            yield n, [term.partition("_")[2] for term in terms.split()]

    def model(self) -> str | None:
        name: str | None = self._database.state("model")
        return name

    def adopt(self, model: str) -> None:
        """After a change of model, queue every record again. Each keeps its old vectors until its turn."""
        if self.model() == model:
            return
        with self._database.transaction() as db:
            db.execute("update state set value = ? where name = 'model'", (model,))
            db.execute("delete from job where kind = 'embed'")
            db.execute(
                "insert into job (kind, record, happened_at, due_at)"
                " select 'embed', n, happened_at, 0 from record where status != 'erased'"
                " and not exists (select 1 from vector where record = n and chunk = 0 and model = ?) order by n",
                (model,),
            )

    def put_vectors(self, model: str, results: Mapping[jobs.Job, Sequence[bytes]]) -> None:
        with self._database.transaction() as db:
            for job, values in results.items():
                db.execute("delete from vector where record = ?", (job.record,))
                db.executemany(
                    "insert into vector (record, shelf, chunk, model, value)"
                    " select n, shelf, ?, ?, ? from record where n = ? and status != 'erased'",
                    [(chunk, model, value, job.record) for chunk, value in enumerate(values)],
                )
                jobs.finish(db, job)
