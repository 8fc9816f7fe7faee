"""Records that wait for a person's word, and those that were refused it."""

import json
from collections.abc import Sequence
from typing import Literal

from scrubjay.record import Status, now, to_millis
from scrubjay.store import jobs
from scrubjay.store.database import Database
from scrubjay.store.index import USER_SHELF
from scrubjay.store.insert import next_rev
from scrubjay.store.projects import Project

# A guard goes with the rule that it checks.
GUARDS = """
select id from record where shelf in (select id from project where ifnull(id = ?1, true) union select ?2)
and kind = 'rule' and data ->> 'guard' is not null and status in (select value from json_each(?3))
and trashed_at is null and valid_until is null and not exists (
    select 1 from record rule where rule.id = record.parent and rule.kind != 'prompt'
    and (rule.trashed_at is not null or exists (select 1 from link where dst = rule.n and relation = 'revises'))
) order by n
"""


class Proposals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, status: Literal["proposed", "rejected"], project: Project | None) -> list[str]:
        """Oldest first. With no project, of them all."""
        sql = (
            f"select id from record where status = '{status}' and trashed_at is null and kind != 'file'"
            " and (?1 is null or shelf in (?1, ?2)) order by n"
        )
        return [id for (id,) in self._database.rows(sql, (project and project.id, USER_SHELF))]

    def settle(self, approved: Sequence[str], rejected: Sequence[str]) -> None:
        """A teammate's skill has its files with it."""
        named = "select value from json_each(?4)"
        chosen = f"(id in ({named}) or (parent in ({named}) and +kind = 'file')) and status != 'erased'"
        sql = f"update record set status = ?1, approved_at = ?2, rev = ?3 where {chosen}"
        with self._database.transaction() as db:
            db.execute(sql, ("active", to_millis(now()), rev := next_rev(db), json.dumps(approved)))
            db.execute(sql, ("rejected", None, rev, json.dumps(rejected)))
            jobs.enqueue(db, "compare", jobs.numbers_of(db, approved))

    def count_in(self, session: str) -> int:
        sql = "select count(*) from record where session = ? and +status = 'proposed' and trashed_at is null"
        return int(self._database.value(sql, (session,)))

    def guards(self, project: Project | None, *statuses: Status) -> list[str]:
        """Oldest first. With no project, of them all."""
        return [id for (id,) in self._database.rows(GUARDS, (project and project.id, USER_SHELF, json.dumps(statuses)))]
