"""What this machine and the hub agree on, and what follows from that in the same way on every machine."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import apsw

from scrubjay.hub.wire import REPLACING, Item, State
from scrubjay.store.filter import AMONG
from scrubjay.store.insert import next_rev
from scrubjay.store.versions import OUTDATED_AT, settle

# The weight of a `revises` link from the edit that won to one that was made apart from it. It is never sent.
WON = 2
AGREE = """
update share set seq = ?, edition = max(edition, ?), space = ?, state = ?, place = ifnull(place, ?),
    looked_at = iif(looked_at = -1 or state ->> 'trashed_at' is ?4 ->> 'trashed_at', looked_at, ?4 ->> 'trashed_at')
where record = ?
"""
FAMILY = """
with recursive family (id) as (
    select value from json_each(?)
    union select dst from family join share_link on src = id and relation = 'revises'
    union select src from family join share_link on dst = id and relation = 'revises'
)
select id, n, state ->> 'trashed_at' is null, happened_at,
    (select json_group_array(dst) from share_link where src = id and relation = 'revises')
from family left join record using (id) left join share on record = n
"""
WINS = f"""
insert or ignore into link select winner.n, 'revises', loser.n, {WON} from record winner, record loser
where winner.n = ? and loser.n = ? and 'erased' not in (winner.status, loser.status)
"""
REPLACED = f"select dst from link where relation in {REPLACING} and src {AMONG}"
# A proposal that is out of date is withdrawn, and is proposed again if that is undone.
PROPOSALS = f"""
update record as old set valid_until = {OUTDATED_AT},
    status = iif({OUTDATED_AT} is null, 'proposed', 'rejected'), rev = ?
where n {AMONG} and author is not null and kind != 'triple' and valid_until is not {OUTDATED_AT}
and (status = 'proposed' or (status = 'rejected' and valid_until is not null))
"""
SKILLS = f"""
update record set activated_at = null where n {AMONG} and activated_at is not null and status != 'active';
update record as file set status = skill.status, valid_until = skill.valid_until, trashed_at = skill.trashed_at,
    rev = ?
from record skill where skill.n {AMONG} and skill.kind = 'skill' and file.parent = skill.id and file.kind = 'file'
and 'erased' not in (skill.status, file.status)
"""


class Agreed(NamedTuple):
    n: int
    item: Item
    seq: int
    edition: int

    @property
    def values(self) -> tuple[Any, ...]:
        item = self.item
        state = item.state.model_dump_json() if item.state else "null"
        return self.seq, self.edition, item.space, state, json.dumps([item.project, item.remote]), self.n


class Version(NamedTuple):
    n: int | None
    is_kept: bool
    time: int
    revises: list[str]


def read_state(text: str | None) -> State | None:
    return None if text in (None, "null") else State.model_validate_json(text or "")


def agree(db: apsw.Connection, agreed: Sequence[Agreed], moved: Iterable[int] = ()) -> None:
    """`moved` are other records whose standing may have changed."""
    ids = json.dumps([each.item.id for each in agreed])
    db.executemany(AGREE, [each.values for each in agreed])
    dropped: list[Any] = db.execute(f"delete from share_link where src {AMONG} returning src, dst", [ids]).fetchall()
    links = [(item.id, *link) for _, item, *_ in agreed if item.state for link in item.state.links]
    db.executemany("insert or replace into share_link values (?, ?, ?, ?)", links)
    sql = f"select src from share_link where relation = 'revises' and (src {AMONG} or dst {AMONG})"
    revised = {row[0] for row in db.execute(sql, [ids] * 2)} | {id for row in dropped for id in row}
    follow(db, {*moved, *choose_winners(db, revised)})


def replaced_by(db: apsw.Connection, numbers: Collection[int]) -> set[Any]:
    return {row[0] for row in db.execute(REPLACED, [json.dumps(list(numbers))])}


def follow(db: apsw.Connection, numbers: Collection[int]) -> None:
    if numbers:
        settle(db, "select value from json_each(?)", listed := json.dumps(list(numbers)))
        db.execute(PROPOSALS, (rev := next_rev(db), listed))
        db.execute(SKILLS, (listed, rev, listed)).fetchall()


def choose_winners(db: apsw.Connection, ids: Collection[str]) -> set[int]:
    """Of edits made apart: one that is not in the trash, with the most versions before it, and then the latest.

    It goes only by what the hub has, and by no clock that could make an edit lose to what it was made after.
    """
    rows: list[Any] = db.execute(FAMILY, [json.dumps(list(ids))]).fetchall()
    versions = {id: Version(n, is_kept, time, json.loads(revises)) for id, n, is_kept, time, revises in rows}
    numbers = {each.n for each in versions.values() if each.n}
    sql = f"delete from link where relation = 'revises' and weight = {WON} and src {AMONG} returning dst"
    freed: set[Any] = {row[0] for row in db.execute(sql, [json.dumps(list(numbers))])}
    for family in families(versions):
        heads = family.difference(*(versions[id].revises for id in family))
        ranks = [
            (versions[id].is_kept, len(reach(id, versions)), versions[id].time, id) for id in heads if versions[id].n
        ]
        winner, *losers = [versions[id].n for *_, id in sorted(ranks, reverse=True)] or [None]
        db.executemany(WINS, [(winner, loser) for loser in losers])
    return numbers | freed


def reach(start: str, versions: dict[str, Version]) -> set[str]:
    found, left = {start}, [start]
    while left:
        new = set(versions[left.pop()].revises) - found
        found |= new
        left += new
    return found


def families(versions: dict[str, Version]) -> list[set[str]]:
    near = defaultdict[str, list[str]](list)
    for id, version in versions.items():
        for earlier in version.revises:
            near[id].append(earlier)
            near[earlier].append(id)
    both_ways = {id: version._replace(revises=near[id]) for id, version in versions.items()}
    found, left = [], set(versions)
    while left:
        found.append(reach(left.pop(), both_ways))
        left -= found[-1]
    return found
