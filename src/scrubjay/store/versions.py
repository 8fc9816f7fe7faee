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
update record set status = 'superseded', valid_until = ?, rev = ?
where id = ? and status = 'active' and trashed_at is null returning n
"""
EARLIER = f"""
with recursive version (n) as (
    select n from record where id {AMONG}
    union select dst from version join link on src = version.n and relation = 'revises'
)
select id from version join record using (n)
"""


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revise(self, project: Project, old: str, new: Clean) -> None:
        rows = rows_of([new])
        with self._database.transaction() as db:
            if (n := db.execute(RETIRE, (to_millis(new.draft.happened_at), next_rev(db), old)).get) is None:
                raise BadInput(f"{old} is superseded or forgotten. Search gives the current record.")
            insert(db, project, rows, notice_later=False)
            sql = "insert into link (src, relation, dst) select n, 'revises', ? from record where id = ?"
            db.execute(sql, (n, new.draft.id))

    def with_earlier(self, ids: Sequence[str]) -> list[str]:
        """They hold nearly the same words, so they are forgotten and restored together."""
        return list(dict.fromkeys([*ids, *(id for (id,) in self._database.rows(EARLIER, [json.dumps(ids)]))]))

    def superseded(self, project: Project) -> list[str]:
        sql = "select id from record where shelf in (?, ?) and status = 'superseded'"
        return [id for (id,) in self._database.rows(sql, shelves(project))]
