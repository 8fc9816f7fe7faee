"""What differs here from what the hub has. Triggers note every change, so one that is made offline is never missed."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import apsw

from scrubjay.hub.wire import LOCAL_RELATIONS, MAX_LINKS, REPLACING, Change, Link, Member, Outcome, State
from scrubjay.record import TRUNKS, Space
from scrubjay.store.agreement import WON, Agreed, agree, follow, read_state
from scrubjay.store.database import Database
from scrubjay.store.sharing import Position, put_position
from scrubjay.store.versions import STANDING

# Whether those who get `old` also get `{other}`.
IN_REACH = "({other}.shared = 'team' or {other}.shared = old.shared)"
# By a correction whose link does not travel, or as a guard that was lifted or whose rule was rewritten. One that
# was made on a branch holds only where that is merged, which a bare time cannot say.
CORRECTED_AT = f"""
iif(old.kind = 'triple' or share.author is not null, null, coalesce(
    (select min(later.happened_at) from {STANDING} and weight != {WON}
    and (later.branch is null or later.branch = old.branch or later.branch in {TRUNKS})
    and not (ifnull({IN_REACH.format(other="later")}, false) and (
        later.author is null
        or exists (select 1 from share_link s where s.src = later.id and s.dst = old.id and s.relation in {REPLACING})
    ))),
    iif(old.status = 'rejected' or (old.data ->> 'guard' is not null and exists (
        select 1 from record rule join link on dst = rule.n and relation = 'revises' where rule.id = old.parent
    )), old.happened_at, null)
))"""
# A link to what has not arrived, or was erased here alone, stays as the hub has it.
LINKS = f"""
select json_group_array(json_array(relation, id, weight, is_own)) from (
    select relation, other.id, weight, other.author is null or exists (
        select 1 from share_link s where s.src = old.id and s.relation = link.relation and s.dst = other.id
    ) as is_own from link join record other on other.n = dst
    where src = old.n and relation not in {LOCAL_RELATIONS} and weight != {WON}
    and {IN_REACH.format(other="other")}
    union all select relation, dst, weight, true from share_link where src = old.id
    and not exists (select 1 from record where id = dst and status != 'erased' and shared is not null)
)"""
CHANGED = f"""
select n, id, changes, share.author, share.seq, space, state, shared, status = 'erased', trashed_at,
    iif(kind = 'triple', valid_until, outdated_at), corrected_at, {CORRECTED_AT}, ({LINKS}),
    edition, place, looked_at, is_let_go
from share indexed by share_changed cross join record old on n = record
where changes > 0 and refused is null and record > ? order by record limit ?
"""
CORRECT = "update share set corrected_at = ?2, outdated_at = ?2 where record = ?1"
REFUSE = "update share set refused = ? where record = ? and changes > 0"
DONE = "update share set changes = 0, refused = null, looked_at = ?3 where record = ?1 and changes = ?2"


class Changed(NamedTuple):
    n: int
    id: str
    changes: int
    author: str | None
    seq: int
    agreed_space: Space | None
    agreed: str | None
    space: Space
    is_erased: bool
    trashed_at: int | None
    until: int | None
    was_corrected_at: int | None
    corrected_at: int | None
    links: str
    edition: int
    place: str | None
    looked_at: int | None
    is_let_go: bool

    @property
    def look(self) -> int | None:
        return -1 if self.is_erased else self.trashed_at

    @property
    def done(self) -> tuple[int, int, int | None]:
        return self.n, self.changes, self.look


class Outgoing(NamedTuple):
    row: Changed
    state: State | None


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, member: Member, after: int, limit: int) -> tuple[list[Outgoing], int | None]:
        """What is to be sent of the next records that may have changed, and the number of the last of those."""
        with self._database.transaction() as db:
            rows = changed(db, after, limit)
            corrected = [(each.n, each.corrected_at) for each in rows if each.corrected_at != each.was_corrected_at]
            if corrected:
                db.executemany(CORRECT, corrected)
                follow(db, [n for n, _ in corrected])
                rows = changed(db, after, limit)
            wanted = [outgoing(each, member) for each in rows]
            db.executemany(DONE, [each.done for each, out in zip(rows, wanted, strict=True) if not out])
        return list(filter(None, wanted)), rows[-1].n if rows else None

    def settle(self, sent: Sequence[tuple[Changed, Change]], outcomes: Sequence[Outcome], position: Position) -> None:
        """One that was stale stays, to be merged with the next pull."""
        answered = [(*each, its) for each, its in zip(sent, outcomes, strict=True)]
        with self._database.transaction() as db:
            db.executemany(DONE, [row.done for row, _, its in answered if its.seq or (its.refused and row.author)])
            db.executemany(REFUSE, [(its.refused, row.n) for row, _, its in answered if its.refused and not row.author])
            agree(db, [Agreed(row.n, change, its.seq, its.edition) for row, change, its in answered if its.seq])
            put_position(db, position)

    def refuse(self, row: Changed, reason: str) -> None:
        with self._database.transaction() as db:
            db.execute(REFUSE, (reason, row.n))


def changed(db: apsw.Connection, after: int, limit: int) -> list[Changed]:
    rows: list[Any] = db.execute(CHANGED, (after, limit)).fetchall()
    return [Changed(*row) for row in rows]


def outgoing(row: Changed, member: Member) -> Outgoing | None:
    """What a member does to another's record stays on their machine, unless they are an admin."""
    agreed, is_own = read_state(row.agreed), row.author is None
    if row.is_let_go:
        return None
    if is_own:
        state = State(trashed_at=row.trashed_at, until=row.until, links=links_of(row, member))
        # What is forgotten before it was sent never leaves. An edit does, since it stands even in the trash.
        is_an_edit = any(link.relation == "revises" for link in state.links)
        if row.agreed is None and (row.is_erased or (row.trashed_at and not is_an_edit)):
            return None
    elif member.admin and row.seq and agreed and row.look != row.looked_at:
        state = agreed.model_copy(update={"trashed_at": row.trashed_at})
    else:
        return None
    wanted = None if row.is_erased else state
    if row.seq and wanted == agreed and (row.space == row.agreed_space or row.is_erased):
        return None
    return Outgoing(row, wanted)


def links_of(row: Changed, member: Member) -> list[Link]:
    """To the others, a correction of a teammate's record is a conflict, for its author to settle."""
    weights = {
        ("conflicts" if relation in REPLACING and not (is_own or member.admin) else relation, dst): weight
        for relation, dst, weight, is_own in sorted(json.loads(row.links))
    }
    links = sorted(Link(*ends, min(max(weight, 0), 1)) for ends, weight in weights.items())
    return sorted(links, key=lambda link: link.relation not in REPLACING)[:MAX_LINKS]
