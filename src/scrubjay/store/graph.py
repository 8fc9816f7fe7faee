"""Links between records, and facts about entities."""

import json
import unicodedata
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from scrubjay.privacy import key_of
from scrubjay.record import Record, now, to_millis
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import VISIBLE, shelves
from scrubjay.store.insert import next_rev
from scrubjay.store.projects import Project
from scrubjay.store.records import selected

Way = Literal["out", "in"]

LINK = """
insert or replace into link select src.n, ?2, dst.n, ?4 from record src, record dst
where src.id = ?1 and dst.id = ?3 and 'erased' not in (src.status, dst.status)
"""
UNLINK = """
delete from link where relation = ?2
and src = (select n from record where id = ?1) and dst = (select n from record where id = ?3) returning 1
"""
# With no join, SQLite leaves a record's links, of which it may have thousands, once they are too light for the page.
EDGES = f"""
select {{near}}, {{far}}, relation, weight from link indexed by link_by_{{near}}
where {{near}} in (select value from json_each(:numbers)) and +{{far}} not in (select value from json_each(:seen))
and weight >= :weight and relation != 'stands_with'
and (:relations = '[]' or +relation in (select value from json_each(:relations)))
and (select shelf in (:project, :user) and {VISIBLE} from record where n = {{far}})
order by weight desc limit :limit
"""
AT_AN_END = " union ".join(
    f"select n from record where kind = 'triple' and data ->> '$.ends[{end}]' = :end" for end in (0, 1)
)
TRIPLES = f"""
select n from ({AT_AN_END}) cross join record using (n) where +shelf in (:project, :user) and {VISIBLE}
and (:at is null or (happened_at <= :at and ifnull(valid_until > :at, true)))
and (:predicate is null or data ->> 'predicate' = :predicate)
and (:other is null or (data ->> '$.ends[0]', data ->> '$.ends[1]') = (:end, :other))
order by happened_at desc, n desc limit :limit
"""
NEIGHBOURS = """
select other.id from record own cross join link on {near} = own.n and relation = ?2
cross join record other on other.n = {far} where own.id = ?1
order by other.trashed_at is not null, weight desc, other.n desc limit ?3
"""
SIDES = {"out": {"near": "src", "far": "dst"}, "in": {"near": "dst", "far": "src"}}


class Edge(NamedTuple):
    near: int
    far: int
    relation: str
    weight: float
    way: Way


class Graph:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, src: str, relation: str, dsts: Sequence[str], weight: float = 1) -> None:
        with self._database.transaction() as db:
            db.executemany(LINK, [(src, relation, dst, weight) for dst in dsts])

    def unlink(self, src: str, relation: str, dst: str) -> bool:
        with self._database.transaction() as db:
            return bool(db.execute(UNLINK, (src, relation, dst)).fetchall())

    def edges(
        self,
        project: Project,
        numbers: Sequence[int],
        way: Way,
        seen: Collection[int],
        relations: Sequence[str],
        weight: float,
        limit: int,
    ) -> list[Edge]:
        """The heaviest, from these records to others that are in sight."""
        lists = {"numbers": json.dumps(numbers), "seen": json.dumps(list(seen)), "relations": json.dumps(relations)}
        values = {**lists, **on_shelves(project), "weight": weight, "limit": limit}
        return [Edge._make((*row, way)) for row in self._database.rows(EDGES.format(**SIDES[way]), values)]

    def of_kinds(self, numbers: Sequence[int], kinds: Sequence[str]) -> set[int]:
        sql = f"select n from record where n {AMONG} and +kind {AMONG}"
        return {n for (n,) in self._database.rows(sql, (json.dumps(numbers), json.dumps(kinds)))}

    def neighbours(self, id: str, relation: str, way: Way, limit: int) -> list[str]:
        return [other for (other,) in self._database.rows(NEIGHBOURS.format(**SIDES[way]), (id, relation, limit))]

    def triples(
        self, project: Project, end: int, at: datetime | None, predicate: str | None, other: int | None, limit: int
    ) -> list[Record]:
        """Newest first. With no time, of all times. With `other`, only those from `end` to that."""
        values = {"end": end, "at": at and to_millis(at), "predicate": predicate, "other": other, "limit": limit}
        return selected(
            self._database, f"n in ({TRIPLES}) order by happened_at desc, n desc", values | on_shelves(project)
        )

    def end(self, ids: Sequence[str], at: datetime) -> None:
        with self._database.transaction() as db:
            sql = f"update record set valid_until = ?, rev = ? where id {AMONG} and status != 'erased'"
            db.execute(sql, (to_millis(at), next_rev(db), json.dumps(ids)))

    def out_of_time(self, project: Project) -> list[int]:
        """The facts that have ended, or have yet to begin."""
        sql = (
            "select n from record indexed by triple_ended where kind = 'triple' and valid_until <= ?3"
            " and shelf in (?1, ?2)"
            " union all select n from record where shelf in (?1, ?2) and kind = 'triple' and happened_at > ?3"
        )
        return [n for (n,) in self._database.rows(sql, (*shelves(project), to_millis(now())))]


def on_shelves(project: Project) -> dict[str, int]:
    return dict(zip(("project", "user"), shelves(project), strict=True))


def entity_key(entity: str) -> int:
    """A number, which no secret pattern can blank, and no larger than JSON's readers can hold."""
    return int.from_bytes(key_of(" ".join(unicodedata.normalize("NFKC", entity).casefold().split()))[:6])
