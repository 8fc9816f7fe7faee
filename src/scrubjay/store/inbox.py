"""Takes in a page of the hub's log, all or none. Only what changed there is changed here, so local changes stay."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import apsw

from scrubjay.hub.wire import Entry, Member, State
from scrubjay.privacy import Clean
from scrubjay.store.agreement import Agreed, agree, follow, read_state, replaced_by
from scrubjay.store.database import Database
from scrubjay.store.erasure import Erasure, blank
from scrubjay.store.filter import AMONG
from scrubjay.store.index import USER_SHELF
from scrubjay.store.insert import Row, insert, next_rev, rows_of
from scrubjay.store.projects import Project
from scrubjay.store.records import Records
from scrubjay.store.sharing import SOURCE, Position, put_position

KNOWN = f"""
select id, n, ifnull(share.author, record.author), ifnull(share.seq, 0), state, ifnull(edition, 0)
from record left join share on record = n where id {AMONG}
"""
JOINS = f"""
(one.shelf = other.shelf or {USER_SHELF} in (one.shelf, other.shelf)) and 'erased' not in (one.status, other.status)
and other.shared is not null and one.n != other.n
"""
LINK = f"""
insert or replace into link select one.n, ?2, other.n, ?4 from record one, record other
where one.n = ?1 and other.id = ?3 and {JOINS}
"""
UNLINK = "delete from link where src = ? and relation = ? and dst = (select n from record where id = ?)"
AWAITED = f"""
insert or ignore into link select one.n, relation, other.n, weight
from share_link join record one on one.id = src join record other on other.id = dst
where dst {AMONG} and {JOINS} returning dst
"""
WIDEN = "update record set shared = ?2 where n = ?1 and ifnull(shared, 'personal') != 'team'"
# By an export or a backup it came back as forgotten, with no word of whether that was meant for everyone.
LET_GO = f"""
update share set is_let_go = 1 where record = ?1 and state is null
and exists (select 1 from record where n = ?1 and source = '{SOURCE}' and (status = 'erased' or trashed_at is not null))
"""
TRASH = f"""
update record set trashed_at = ?, undone_at = null, activated_at = null, rev = ? where id {AMONG} and status != 'erased'
"""
UNTIL = """
update share set outdated_at = :until where record = :n;
update record set valid_until = :until, rev = :rev where n = :n and kind = 'triple'
"""
# An edit that was made apart from an erasure goes too: one made here that was not yet sent, or one that arrives for
# what was erased here and not yet on the hub. One that the eraser knew of was meant to stay.
UNSENT_EDITS = """
with recursive edit (m) as (
    select value from json_each(?) union select src from edit join link on dst = m and relation = 'revises'
    join share on record = src where state is null
) select m from edit
"""
LATE_EDITS = """
with recursive edit (id) as (
    select old.id from json_each(:ids) join share_link on src = value and relation = 'revises'
    join record old on old.id = dst join share on record = old.n
    where old.status = 'erased' and state != 'null' and not is_let_go
    and (share.author is null or looked_at is not -1)
    union select src from edit join share_link on dst = edit.id and relation = 'revises'
    where src in (select value from json_each(:ids))
) select n from edit join record using (id) where status != 'erased' and (author is null or :admin)
"""
PARTS = f"select n from record where parent in (select id from record where n {AMONG})"
PIN = f"""
update record as new set pinned_at = old.pinned_at from link join record old on old.n = dst
where new.n {AMONG} and src = new.n and relation = 'revises' and old.pinned_at is not null
"""


class Known(NamedTuple):
    n: int
    author: str | None
    seq: int
    state: str | None
    edition: int


class Inbox:
    def __init__(self, database: Database, records: Records, erasure: Erasure) -> None:
        self._database, self._records, self._erasure = database, records, erasure

    def known(self, ids: Sequence[str]) -> dict[str, Known]:
        return {id: Known(*row) for id, *row in self._database.rows(KNOWN, [json.dumps(ids)])}

    def take(
        self, entries: Sequence[Entry], new: Mapping[str, tuple[Project, list[Clean]]], me: Member, position: Position
    ) -> int:
        """`new` has the records for the entries that are not known. Returns how many entries changed anything."""
        rows = defaultdict[Project, list[Row]](list)
        for project, cleans in new.values():
            rows[project] += rows_of(cleans)
        with self._database.transaction() as db:
            known = self.known([each.id for each in entries])
            later = [each for each in entries if each.id in known and is_later(each, known[each.id], me.name)]
            for project in rows:
                insert(db, project, rows[project], notice_later=False)
            added: dict[Any, Any] = dict(db.execute(f"select id, n from record where id {AMONG}", [json.dumps([*new])]))
            fresh = [each for each in entries if each.id in added and each.id not in known]
            numbers = added | {each.id: known[each.id].n for each in later}
            moved = replaced_by(db, [known[each.id].n for each in later]) | {known[each.id].n for each in later}
            db.executemany(WIDEN, [(known[each.id].n, each.space) for each in later])
            db.executemany(LET_GO, [(known[each.id].n,) for each in later if each.state and not each.trashed_at])
            for entry in fresh:
                moved |= self._change(db, entry, added[entry.id], State(trashed_at=entry.trashed_at))
            for entry in later:
                self._merge(db, entry, known[entry.id])
            moved |= {row[0] for row in db.execute(AWAITED, [json.dumps([each.id for each in fresh])])}
            moved |= replaced_by(db, numbers.values())
            agree(db, [Agreed(numbers[e.id], e, e.seq, e.edition) for e in (*fresh, *later)], moved)
            db.execute(PIN, [json.dumps([*added.values()])])
            db.execute(f"update share set changes = 0 where record {AMONG}", [json.dumps([*added.values()])])
            db.executemany("update share set changes = changes + 1 where record = ?", [(known[e.id].n,) for e in later])
            tombstones = json.dumps([known[each.id].n for each in later if each.state is None])
            arrived = {"ids": json.dumps([each.id for each in fresh]), "admin": me.admin}
            self._erase(db, [*db.execute(UNSENT_EDITS, [tombstones]), *db.execute(LATE_EDITS, arrived)])
            put_position(db, position)
        return len(fresh) + len(later)

    def _erase(self, db: apsw.Connection, rows: list[Any]) -> None:
        if numbers := [n for (n,) in rows]:
            numbers = [*{*numbers, *self._erasure.reach(numbers, turns=False)}]
            # The reader does not yet see the files of a skill that has only just arrived.
            numbers += [row[0] for row in db.execute(PARTS, [json.dumps(numbers)])]
            freed = replaced_by(db, numbers)
            blank(db, numbers)
            follow(db, freed)

    def _merge(self, db: apsw.Connection, entry: Entry, known: Known) -> None:
        # Otherwise the hub was restored from a backup, and it is this machine that has the later word.
        if known.author or entry.edition >= known.edition:
            self._change(db, entry, known.n, read_state(known.state) or State())

    def _change(self, db: apsw.Connection, entry: Entry, n: int, old: State) -> set[int]:
        if (new := entry.state) is None or new == old:
            return set()
        if new.trashed_at != old.trashed_at:
            db.execute(TRASH, (new.trashed_at, next_rev(db), json.dumps(self._records.with_twins([entry.id]))))
        if new.until != old.until:
            db.execute(UNTIL, {"until": new.until, "n": n, "rev": next_rev(db)}).fetchall()
        db.executemany(UNLINK, [(n, *link[:2]) for link in set(old.links) - set(new.links)])
        db.executemany(LINK, [(n, *link) for link in set(new.links) - set(old.links)])
        return {n}


def is_later(entry: Entry, known: Known, me: str) -> bool:
    """An entry that only has the id of another's record, or of a private one, has no say over that."""
    return entry.seq > known.seq and entry.author == (known.author or me)
