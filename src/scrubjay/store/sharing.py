"""What a person has chosen to share, and how far this machine has synced."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import apsw
from pydantic import BaseModel

from scrubjay.hub.wire import Member
from scrubjay.record import Kind, Space
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import IS_SUMMARY, USER_SHELF
from scrubjay.store.projects import Project

SOURCE = "hub"
# Never the other way: what a team has seen cannot become personal.
WIDENS = "(shared is null or (shared = 'personal' and :space = 'team'))"
MARK = f"""
update record set shared = :space where id in (select value from json_each(:ids)) and {WIDENS} returning n
"""
# A repository's documents travel with it. Nor is it for a choice here to send on a version of what came from the hub.
CHOSEN = f"""
update record set shared = :space
where shelf in (
    select id from project where ifnull(id = :project, true) union select {USER_SHELF} where :project is null
)
and rev > :rev and +kind = :kind and {WIDENS} and (scope = 'project' or :space = 'personal')
and author is null and status = 'active' and trashed_at is null and not ({IS_SUMMARY})
and source != 'markdown' and not exists (
    with recursive version (m) as (
        select record.n union select dst from version join link on src = m and relation = 'revises'
    )
    select 1 from version join record earlier on earlier.n = m left join share on share.record = m
    where earlier.source = '{SOURCE}' or is_kept
) returning n
"""
NEIGHBOURS = f"""
update share set changes = changes + 1
where record in (select src from link where dst {AMONG} union select dst from link where src {AMONG})
"""
CHOICES = """
select (select name from project where id = project), json_group_array(kind), space from share_choice
group by project, space order by 1, 3
"""
REV = "(select value from state where name = 'rev')"


class Position(BaseModel, defer_build=True):
    door: str = ""
    """A digest of the hub's address and the token. Through another, other entries may be in reach."""
    after: int = 0
    seen: int = 0
    member: Member | None = None
    synced_at: datetime | None = None
    unread: set[str] = set()
    """Entries that made no sense to this version."""
    version: str = ""
    problem: str | None = None


@dataclass(frozen=True)
class Choice:
    """To share every record of these kinds. With no project, in them all."""

    project: str | None
    kinds: list[Kind]
    space: Space


class Sharing:
    def __init__(self, database: Database) -> None:
        self._database = database

    def mark(self, ids: Sequence[str], space: Space) -> None:
        with self._database.transaction() as db:
            widen(db, MARK, {"ids": json.dumps(ids), "space": space})
            sql = f"update share set is_kept = ? where record in (select n from record where id {AMONG})"
            db.execute(sql, (space == "personal", json.dumps(ids)))

    def let_go(self, numbers: Sequence[int]) -> None:
        """What then becomes of those that came from the hub is this machine's business alone."""
        came = f"n {AMONG} and source = '{SOURCE}'"
        with self._database.transaction() as db:
            sql = f"update share set is_let_go = 1 where record in (select n from record where {came})"
            db.execute(sql, [json.dumps(numbers)])

    def choices(self) -> list[Choice]:
        return [Choice(name, json.loads(kinds), space) for name, kinds, space in self._database.rows(CHOICES)]

    def choose(self, project: Project | None, kinds: Sequence[Kind], space: Space, chosen: bool = True) -> None:
        rows = [(project and project.id, kind, space) for kind in dict.fromkeys(kinds)]
        with self._database.transaction() as db:
            db.executemany("delete from share_choice where project is ? and kind = ? and space = ?", rows)
            db.executemany("insert into share_choice values (?, ?, ?, 0)", rows * chosen)

    def follow_choices(self) -> int:
        """Returns how many records that shared."""
        if not self._database.value(f"select 1 from share_choice where rev < {REV}"):
            return 0
        with self._database.transaction() as db:
            names = "project", "kind", "space", "rev"
            choices = db.execute(f"select {', '.join(names)} from share_choice").fetchall()
            db.execute(f"update share_choice set rev = {REV}")
            return sum(widen(db, CHOSEN, dict(zip(names, each, strict=True))) for each in choices)

    def waiting(self) -> int:
        sql = "select count(*) from share where changes > 0 and refused is null and author is null"
        return int(self._database.value(sql))

    def has_changes(self) -> bool:
        return bool(self._database.value("select 1 from share where changes > 0 and refused is null limit 1"))

    def refusals(self) -> dict[str, int]:
        sql = "select refused, count(*) from share where changes > 0 and refused is not null group by refused"
        return dict(self._database.rows(sql))

    def problems(self) -> list[str]:
        at = self.position()
        refused = [f"The hub refused {count:,} of the shared records. {why}" for why, count in self.refusals().items()]
        unread = (
            f"{len(at.unread):,} of the hub's records could not be read. If they are from a newer scrubjay, upgrade."
        )
        return [*filter(None, [at.problem]), *refused, *[unread] * bool(at.unread)]

    def try_again(self) -> None:
        if self.refusals():
            with self._database.transaction() as db:
                db.execute("update share set refused = null where changes > 0")

    def position(self) -> Position:
        return Position.model_validate_json(self._database.value("select value from mark where name = 'hub'") or "{}")

    def note(self, position: Position) -> None:
        with self._database.transaction() as db:
            put_position(db, position)

    def begin_anew(self, position: Position) -> None:
        """The hub may lack any of what it was sent."""
        with self._database.transaction() as db:
            db.execute("update share set seq = 0, changes = changes + 1, refused = null")
            # Any admin may erase again what the hub once had as erased.
            db.execute("update share set looked_at = null where state = 'null'")
            put_position(db, position)


def put_position(db: apsw.Connection, position: Position) -> None:
    db.execute("insert or replace into mark values ('hub', ?)", (position.model_dump_json(),))


def widen(db: apsw.Connection, sql: str, values: dict[str, object]) -> int:
    """Links to and from these can now travel too."""
    numbers = [row[0] for row in db.execute(sql, values)]
    db.execute(NEIGHBOURS, [json.dumps(numbers)] * 2)
    return len(numbers)
