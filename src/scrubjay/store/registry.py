"""Skills and MCP servers: records that go by a name, and that a person can activate."""

from collections.abc import Sequence
from typing import Literal

import apsw

from scrubjay.privacy import Clean
from scrubjay.record import Record, Space, now, to_millis
from scrubjay.store.database import Database
from scrubjay.store.index import USER_SHELF, shelves
from scrubjay.store.insert import insert, next_rev, rows_of
from scrubjay.store.projects import Project
from scrubjay.store.records import selected
from scrubjay.store.versions import KEEP_SHARED

Named = Literal["skill", "server"]

CURRENT = "status = 'active' and trashed_at is null"
REPLACE = """
insert or ignore into link select new.n, 'revises', old.n, 1 from record new, record old
where new.id = :new and (old.kind, old.name, old.shelf) = (new.kind, new.name, new.shelf) and old.n != new.n
and old.status = 'active' and old.trashed_at is null;
update record set status = 'superseded', valid_until = :now, activated_at = null, rev = :rev where n in (
    select dst from record join link on src = n and relation = 'revises' where id = :new
    union select file.n from record new join link on src = new.n and relation = 'revises'
    join record old on old.n = dst join record file on file.parent = old.id where new.id = :new
) and status = 'active'
"""
CLASHING = f"""
select id, max(printf('%015d', happened_at) || id)
from record indexed by record_by_name where kind in ('skill', 'server') and name is not null
and {CURRENT} group by kind, name, shelf having count(*) > 1
"""
ACTIVATED = f"n in (select n from record indexed by record_activated where activated_at is not null) and {CURRENT}"
STAMP = f"""
select group_concat(concat_ws(' ', id, rev, (select max(rev) from record file where file.parent = record.id)))
from record where {ACTIVATED}
"""


class Registry:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, project: Project, entries: Sequence[Clean], shared: Space | None) -> None:
        """All or none. Each takes the place of the one of its name, which is kept as its earlier version."""
        rows = rows_of(entries)
        with self._database.transaction() as db:
            insert(db, project, rows, notice_later=False)
            for entry in entries:
                if entry.draft.kind != "file":
                    replace(db, entry.draft.id)
                    db.execute(KEEP_SHARED, {"new": entry.draft.id, "shared": shared}).fetchall()

    def settle(self) -> None:
        """A restore, a merge or an import may bring together two of one name. The newest stands, on any machine."""
        for id, _ in self._database.rows(CLASHING):
            with self._database.transaction() as db:
                replace(db, id)

    def listed(self, project: Project, kind: Named) -> list[Record]:
        """By name. Of one name, the project's comes before the user's."""
        where = f"shelf in (?, ?) and kind = ? and {CURRENT} order by name, shelf = {USER_SHELF}, n desc"
        return selected(self._database, where, (*shelves(project), kind))

    def files(self, skill: str) -> list[Record]:
        return selected(self._database, f"parent = ? and +kind = 'file' and {CURRENT} order by name", (skill,))

    def all_files(self, skill: str) -> list[Record]:
        """Even of a skill that is in the trash, or is out of date."""
        return selected(self._database, "parent = ? and +kind = 'file' and status != 'erased' order by name", (skill,))

    def activate(self, id: str, active: bool) -> None:
        with self._database.transaction() as db:
            sql = f"update record set activated_at = ?, rev = ? where id = ? and {CURRENT}"
            db.execute(sql, (to_millis(now()) if active else None, next_rev(db), id))

    def activated(self) -> list[Record]:
        """In any project. The user's come first, so that a project's can take their place."""
        return selected(self._database, f"{ACTIVATED} order by shelf != {USER_SHELF}, n", ())

    def stamp(self) -> str:
        """It changes with anything that is activated."""
        return str(self._database.value(STAMP) or "")


def replace(db: apsw.Connection, id: str) -> None:
    db.execute(REPLACE, {"new": id, "now": to_millis(now()), "rev": next_rev(db)}).fetchall()
