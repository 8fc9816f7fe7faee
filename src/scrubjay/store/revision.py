"""Changes that the indexes must follow: a record's words, or the shelf that it is on."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import apsw

from scrubjay.privacy import Clean
from scrubjay.store import jobs
from scrubjay.store.database import Database
from scrubjay.store.erasure import blank, changing_keywords
from scrubjay.store.filter import AMONG
from scrubjay.store.index import shelved
from scrubjay.store.insert import Row, insert_anchors, next_rev, terms_of
from scrubjay.store.projects import Project, next_epoch

REWRITTEN = ("tags", "data", "words", "digest", "session", "ref", "source_file", "branch", "name", "title", "text")
INDEXED = """
select n, shelf, title, text, tags, (select json_group_array(path) from anchor where record = n and symbol is null)
from record where status != 'erased'
"""
TWICE = """
select kept.n, kept.status = 'erased', moved.n, moved.status = 'erased', kept.id, moved.id
from record moved join record kept on kept.key = moved.key where moved.project = ? and kept.project = ?
"""
RENAME_SESSION = """
update or replace session set id = :new where project = :project and id = :old;
update trace set session = :new where session = :old
"""
MERGE = """
update keyword set terms = replace(terms, ' ' || :from || '_', ' ' || :into || '_')
    where rowid in (select n from record where shelf = :from);
update vector set shelf = :into where shelf = :from;
update record set project = :into, rev = iif(status = 'erased', rev, :rev) where project = :from;
insert into session select :into, id, started_at, active_at, records from session where project = :from
    on conflict do update set started_at = min(started_at, excluded.started_at),
    active_at = max(active_at, excluded.active_at), records = records + excluded.records;
delete from session where project = :from;
update trace set project = :into where project = :from;
update project_alias set project = :into where project = :from;
update project_remote set project = :into where project = :from;
delete from share_choice where project = :from;
update former_name set project = :into where project = :from;
insert into former_name select name, :into from project where id = :from;
update project set claimed = max(claimed, (select claimed from project where id = :from)) where id = :into;
delete from project where id = :from
"""


class Revision:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rewrite(self, entries: Sequence[Clean]) -> None:
        """Each takes the place of the record with its id. The backups need the same, and a sweep."""
        with self._database.transaction() as db:
            for row in map(Row.of, entries):
                rewrite(db, row)
            next_epoch(db)

    def index_anew(self) -> None:
        """For a database that was a backup."""
        with self._database.transaction() as db:
            if db.execute("update state set value = 1 where name = 'indexed' and not value returning 1").get:
                # They may have been ended since.
                db.execute("delete from share_choice")
                rows: Iterable[Any] = db.execute(INDEXED)
                terms = (
                    (n, shelved(shelf, terms_of(*words[:2], *map(json.loads, words[2:])))) for n, shelf, *words in rows
                )
                db.executemany("insert into keyword (rowid, terms) values (?, ?)", terms)

    def merge(self, project: Project, into: Project) -> None:
        """Of a commit or a document that both have, one is kept. What either had erased stays erased."""
        with self._database.transaction() as db:
            twice: list[Any] = db.execute(TWICE, (project.id, into.id)).fetchall()
            blank(db, [moved for _, _, moved, *_ in twice])
            blank(db, [kept for kept, _, _, was_erased, *_ in twice if was_erased])
            # Nobody asked to forget these, so they are not swept from the backups.
            db.executemany(
                "update record set key = randomblob(16), rev = 0 where n = ?", [(each[2],) for each in twice]
            )
            db.executemany("update record set parent = ? where parent = ?", [each[4:] for each in twice])
            with changing_keywords(db, db.execute("select count(*) from record where shelf = ?", (project.id,)).get):
                db.execute(MERGE, {"from": project.id, "into": into.id, "rev": next_rev(db)}).fetchall()
            next_epoch(db)

    def retire(self, numbers: Sequence[int], at: int | None) -> None:
        """Trashes what its source no longer has, as an undo does. With no time, brings it back."""
        if numbers:
            with self._database.transaction() as db:
                sql = f"update record set trashed_at = ?, undone_at = ?, rev = ? where n {AMONG}"
                db.execute(sql, (at, at, next_rev(db), json.dumps(numbers)))

    def release(self, numbers: Sequence[int]) -> None:
        """Nobody asked to forget a retired section. As it expires it gives up its key, so its words can return."""
        if numbers:
            with self._database.transaction() as db:
                retired = "source = 'markdown' and trashed_at is not null and undone_at is not null"
                db.execute(
                    f"update record set key = randomblob(16) where {retired} and n {AMONG}", [json.dumps(numbers)]
                )


def rewrite(db: apsw.Connection, row: Row) -> None:
    draft, values = row.clean.draft, row.named()
    sql = "select n, shelf, project, session from record where id = ? and status != 'erased'"
    found: list[Any] = db.execute(sql, (draft.id,)).fetchall()
    for n, shelf, project, session in found:
        changes = ", ".join(f"{name} = :{name}" for name in REWRITTEN)
        db.execute(f"update record set {changes}, rev = :rev where n = :n", {**values, "rev": next_rev(db), "n": n})
        db.execute("update keyword set terms = ? where rowid = ?", (shelved(shelf, row.terms), n))
        if session != draft.session:
            db.execute(RENAME_SESSION, {"new": draft.session, "old": session, "project": project})
        db.execute("delete from vector where record = ?; delete from anchor where record = ?", (n, n))
        insert_anchors(db, {n: draft})
        jobs.enqueue(db, "embed", [n])
