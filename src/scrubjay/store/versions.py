"""A record is never edited. A new one takes its place, and the old is kept, marked as superseded."""

import json
from collections.abc import Sequence

from scrubjay.errors import BadInput
from scrubjay.privacy import Clean
from scrubjay.record import to_millis
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import shelves
from scrubjay.store.insert import insert, next_rev, rows_of
from scrubjay.store.projects import Project

RETIRE = """
update record set status = iif(status = 'proposed', 'rejected', 'superseded'), valid_until = ?, rev = ?
where id = ? and status in ('active', 'proposed') and trashed_at is null returning n
"""
EARLIER = f"""
with recursive version (n) as (
    select n from record where id {AMONG}
    union select dst from version join link on src = version.n and relation = 'revises'
)
select id from version join record using (n)
"""
# A record is superseded for as long as a later version of it stands.
REVISED_IN = """
select old.n, old.status = 'superseded', (
    select min(later.happened_at) from link join record later on later.n = src
    where dst = old.n and relation = 'revises' and (later.undone_at is null or later.trashed_at is null)
) from record new join link on src = new.n and relation = 'revises' join record old on old.n = dst where new.session = ?
"""


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revise(self, project: Project, old: str, new: Clean) -> None:
        """A proposal that is corrected never held, so it is rejected."""
        rows = rows_of([new])
        with self._database.transaction() as db:
            if (n := db.execute(RETIRE, (to_millis(new.draft.happened_at), next_rev(db), old)).get) is None:
                raise BadInput(f"{old} is superseded, rejected or forgotten. Search gives the current record.")
            insert(db, project, rows, notice_later=False)
            sql = "insert into link (src, relation, dst) select n, 'revises', ? from record where id = ?"
            db.execute(sql, (n, new.draft.id))

    def follow_undo(self, session: str) -> None:
        """An update that is undone puts the old version back in force, and a redo retires it again."""
        for n, was_superseded, until in self._database.rows(REVISED_IN, (session,)):
            if was_superseded != (until is not None):
                with self._database.transaction() as db:
                    sql = "update record set status = ?, valid_until = ?, rev = ? where n = ? and status != 'erased'"
                    db.execute(sql, ("active" if until is None else "superseded", until, next_rev(db), n))

    def with_earlier(self, ids: Sequence[str]) -> list[str]:
        """They hold nearly the same words, so they are forgotten and restored together."""
        return list(dict.fromkeys([*ids, *(id for (id,) in self._database.rows(EARLIER, [json.dumps(ids)]))]))

    def superseded(self, project: Project) -> list[str]:
        sql = "select id from record where shelf in (?, ?) and status = 'superseded'"
        return [id for (id,) in self._database.rows(sql, shelves(project))]
