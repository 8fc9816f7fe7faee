"""A record is never edited. A new one takes its place, and the old is kept, marked as superseded.

A link runs from the later record to the earlier. It `revises` what it is a new version of, and `supersedes` what it
corrects, with a weight under 1 if that says other things too. It `stands_with` what the user has put back.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import apsw

from scrubjay.errors import BadInput
from scrubjay.privacy import Clean
from scrubjay.record import Space, to_millis
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import shelves
from scrubjay.store.insert import insert, next_rev, rows_of
from scrubjay.store.projects import Project

Relation = Literal["supersedes", "conflicts", "repeats"]
# Those that memory draws by itself. Any other was drawn by a caller, and passes to a note's next version.
OWN_RELATIONS = ("revises", "supersedes", "conflicts", "repeats", "stands_with", "observes")
PART = 0.5

RETIRE = """
update record set status = iif(status = 'proposed', 'rejected', 'superseded'), valid_until = ?, rev = ?
where id = ? and status in ('active', 'proposed') and trashed_at is null returning n
"""
# Its correction may hold on another branch alone.
CORRECTED = """
select n from record where id = ? and status = 'superseded' and trashed_at is null
and not exists (select 1 from link where dst = n and relation = 'revises')
"""
KEEP_GUARDS = """
update record set parent = ?2, rev = ?4 where parent = ?1 and data ->> 'guard' is not null and instr(?3, text)
"""
KEEP_SHARED = """
update record set shared = :shared where id = :new;
update share set place = (
    select place from link join share old on old.record = dst where src = share.record and relation = 'revises'
) where record = (select n from record where id = :new)
"""
# Its guards may no longer bind.
NOTE_GUARDS = "update share set changes = changes + 1 where record in (select n from record where parent = ?)"
KEEP_STANDING = """
insert into link select n, relation, dst, weight from link, record where src = ? and relation = 'stands_with' and id = ?
"""
# A link from a teammate's record is theirs to move.
PASSES = f"relation not in {OWN_RELATIONS} and (select author is null from record where n = src)"
KEEP_PIN_AND_LINKS = f"""
update record set pinned_at = (select pinned_at from record where n = :old) where id = :new;
update record set pinned_at = null where n = :old;
update link set src = (select n from record where id = :new) where src = :old and {PASSES};
update link set dst = (select n from record where id = :new) where dst = :old and {PASSES}
"""
EARLIER = f"""
with recursive version (n) as (
    select n from record where id {AMONG}
    union select dst from version join link on src = version.n and relation = 'revises'
)
select id from version join record using (n)
"""
# Versions are forgotten together, so there only an undo counts.
STANDING = """
link join record later on later.n = src where dst = old.n and (
    (relation = 'revises' and (later.undone_at is null or later.trashed_at is null))
    or (relation = 'supersedes' and later.trashed_at is null and later.status in ('active', 'superseded'))
)"""
OUTDATED_AT = f"""(
    select min(time) from (
        select later.happened_at as time from {STANDING}
        union all select outdated_at from share where record = old.n and corrected_at is null
    )
)"""
STATES = f"""
select n, valid_until, {OUTDATED_AT} from record old
where status in ('active', 'superseded') and kind != 'triple' and n in ({{}})
"""
REPLACED_BY = "select dst from record join link on src = n and relation in ('revises', 'supersedes') where {}"
SUCCESSORS = f"""
select later.id, weight >= 1 from record old cross join {STANDING} and old.id = ?
order by later.happened_at desc, later.n desc
"""
LINK = """
insert or ignore into link select later.n, ?2, earlier.n, ?4 from record later, record earlier
where later.id = ?1 and earlier.id = ?3 and 'erased' not in (later.status, earlier.status) and not exists (
    select 1 from link join record other on other.n = src where dst = earlier.n and relation = 'stands_with'
    and other.happened_at >= later.happened_at
)
"""
# With what else of its session the same correction retired, such as the prompt that a rule came from.
REINSTATE = f"""
update or replace link set relation = 'stands_with' where relation = 'supersedes' and (src, dst) in (
    select named.src, other.n from record old join link named on named.dst = old.n and named.relation = 'supersedes'
    join link beside on beside.src = named.src join record other on other.n = beside.dst
    where old.id {AMONG} and (other.n = old.n or other.session = old.session)
) returning dst
"""
PAIRS = """
select later.id, earlier.id
from link cross join record later on later.n = src cross join record earlier on earlier.n = dst
where relation = ?1 and later.shelf in (?2, ?3) and earlier.shelf in (?2, ?3) and later.status = 'active'
and earlier.status = iif(?1 = 'supersedes', 'superseded', 'active') and later.trashed_at is null
and earlier.trashed_at is null order by later.happened_at desc, dst limit ?4
"""


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revise(self, project: Project, old: str, new: Clean, shared: Space | None) -> None:
        """A proposal that is corrected never held, so it is rejected. A guard stays while its sentence does."""
        rows = rows_of([new])
        with self._database.transaction() as db:
            n = db.execute(RETIRE, (to_millis(new.draft.happened_at), rev := next_rev(db), old)).get
            if (n := n or db.execute(CORRECTED, (old,)).get) is None:
                raise BadInput(f"{old} is superseded, rejected or forgotten. Search gives the current record.")
            insert(db, project, rows, notice_later=True)
            db.execute(KEEP_PIN_AND_LINKS, {"old": n, "new": new.draft.id}).fetchall()
            sql = "insert into link (src, relation, dst) select n, 'revises', ? from record where id = ?"
            db.execute(sql, (n, new.draft.id))
            db.execute(KEEP_STANDING, (n, new.draft.id))
            db.execute(KEEP_GUARDS, (old, new.draft.id, new.draft.text, rev))
            db.execute(KEEP_SHARED, {"new": new.draft.id, "shared": shared}).fetchall()
            db.execute(NOTE_GUARDS, (old,))

    def link(self, later: str, relation: Relation, earlier: Mapping[str, float]) -> None:
        with self._database.transaction() as db:
            db.executemany(LINK, [(later, relation, id, weight) for id, weight in earlier.items()])
            settle(db, REPLACED_BY.format("id = ?"), later)

    def withdraw(self, proposals: Sequence[str], at: int) -> None:
        """What they were drawn from has been corrected."""
        if proposals:
            with self._database.transaction() as db:
                db.executemany(RETIRE, [(at, next_rev(db), id) for id in proposals]).fetchall()

    def follow(self, ids: Sequence[str]) -> None:
        """After these were trashed, rejected or brought back: a record is superseded while a later one stands."""
        self._settle(REPLACED_BY.format(f"id {AMONG}"), json.dumps(ids))

    def follow_undo(self, session: str) -> None:
        self._settle(REPLACED_BY.format("session = ?"), session)

    def release(self, ids: Sequence[str]) -> None:
        """What these superseded holds again."""
        sql = f"delete from link where relation = 'supersedes' and src in (select n from record where id {AMONG})"
        self._unlink(f"{sql} returning dst", ids)

    def reinstate(self, ids: Sequence[str]) -> None:
        self._unlink(REINSTATE, ids)
        among = f"record in (select n from record where id {AMONG}) and outdated_at is not null"
        self._unlink(f"update share set outdated_at = null where {among} returning record", ids)

    def is_revised(self, id: str) -> bool:
        return not self._database.value(CORRECTED, (id,))

    def successors(self, id: str) -> list[tuple[str, bool]]:
        """Newest first, each with whether it takes the place of all of this one."""
        return [(later, bool(whole)) for later, whole in self._database.rows(SUCCESSORS, (id,))]

    def pairs(self, project: Project, relation: Relation, limit: int) -> list[tuple[str, str]]:
        """The later and the earlier of each, newest first."""
        return self._database.rows(PAIRS, (relation, *shelves(project), limit))

    def with_earlier(self, ids: Sequence[str]) -> list[str]:
        """They hold nearly the same words, so they are forgotten and restored together."""
        return list(dict.fromkeys([*ids, *(id for (id,) in self._database.rows(EARLIER, [json.dumps(ids)]))]))

    def superseded(self, project: Project) -> list[tuple[str, int, int]]:
        """The id and the number of each, and the number of what corrected it, or 0."""
        joined = "record left join link on dst = n and relation = 'supersedes'"
        sql = f"select id, n, ifnull(src, 0) from {joined} where shelf in (?, ?) and status = 'superseded'"
        return self._database.rows(sql, shelves(project))

    def _settle(self, which: str, value: str) -> None:
        if any(was != until for _, was, until in self._database.rows(STATES.format(which), (value,))):
            with self._database.transaction() as db:
                settle(db, which, value)

    def _unlink(self, sql: str, ids: Sequence[str]) -> None:
        with self._database.transaction() as db:
            rows: list[Any] = db.execute(sql, [json.dumps(ids)]).fetchall()
            settle(db, "select value from json_each(?)", json.dumps([n for (n,) in rows]))


def settle(db: apsw.Connection, which: str, value: str) -> None:
    rows: list[Any] = db.execute(STATES.format(which), (value,)).fetchall()
    for n, was, until in rows:
        if was != until:
            sql = "update record set status = ?, valid_until = ?, rev = ? where n = ?"
            db.execute(sql, ("active" if until is None else "superseded", until, next_rev(db), n))
