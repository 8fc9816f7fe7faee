"""What a person browses. With no project, each of these covers them all."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from scrubjay.record import Kind, Record, from_millis, now, to_millis
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG, Filter
from scrubjay.store.index import USER_SHELF, VISIBLE, shelves
from scrubjay.store.insert import next_rev
from scrubjay.store.projects import Project
from scrubjay.store.records import selected
from scrubjay.store.versions import OWN_RELATIONS

SHELVES = f"shelf in (select id from project where ifnull(id = :project, true) union select {USER_SHELF})"
# Naming the kinds lets SQLite read only the newest of each from the index.
INDEXED = f"record indexed by record_by_kind where {SHELVES} and kind in (select value from json_each(:kinds))"
# A note's earlier versions are seen in its own history.
IS_LATEST = "(status = 'active' or not exists (select 1 from link where dst = n and relation = 'revises'))"
NEWEST = f"""
select n from {INDEXED} and happened_at <= :now and {VISIBLE} and {IS_LATEST}
order by happened_at desc, n desc limit :limit
"""
DAY = "date(happened_at / 1000, 'unixepoch', 'localtime')"
RECORDS_BY_DAY = f"select {DAY}, count(*) from {INDEXED} and happened_at >= :since and {VISIBLE} group by 1"
LOOKUPS_BY_DAY = f"""
select {DAY}, count(*) filter (where purpose = 'recall'), count(*) filter (where purpose = 'recall' and tokens),
    sum(tokens)
from trace where ifnull(project = :project, true) and happened_at >= :since group by 1
"""
SESSIONS = f"""
select * from (
    select session.id, name, started_at, active_at, records, (
        select substr(text, 1, 300) from record where session = session.id and +project = session.project
        and +kind in ('prompt', 'reply', 'run') and {VISIBLE} order by kind != 'prompt', n limit 1
    ) as opening
    from session join project on project.id = project where ifnull(project = :project, true)
) where opening is not null order by active_at desc limit :limit offset :offset
"""
TRASHED = (
    f"{SHELVES} and trashed_at is not null and kind != 'file' order by trashed_at desc, n limit :limit offset :offset"
)


class Session(NamedTuple):
    id: str
    project: str
    started_at: datetime
    active_at: datetime
    records: int
    opening: str
    """The start of its first prompt, or else of its first reply or run."""


class Overview:
    def __init__(self, database: Database) -> None:
        self._database = database

    def project_names(self) -> list[str]:
        """Those that hold something, or have a checkout."""
        sql = (
            "select name from project where id in (select project from project_alias)"
            " or exists (select 1 from record where shelf = project.id and status != 'erased')"
            f" or id in (select project from record where shelf = {USER_SHELF} and status != 'erased')"
            " order by (select max(rev) from record where shelf = project.id) desc"
        )
        return [name for (name,) in self._database.rows(sql)]

    def newest(self, project: Project | None, kinds: Sequence[Kind], limit: int) -> list[Record]:
        values = {**paged(project, limit, 0), "kinds": json.dumps(kinds), "now": to_millis(now())}
        return selected(self._database, f"n in ({NEWEST}) order by happened_at desc, n desc", values)

    def trashed(self, project: Project | None, limit: int, offset: int) -> list[Record]:
        return selected(self._database, TRASHED, paged(project, limit, offset), with_data=False)

    def linked(self, project: Project | None, limit: int) -> list[Record]:
        """The newest that a link of a caller's own runs from."""
        chosen = f"select src from link where relation not in {OWN_RELATIONS}"
        where = f"n in ({chosen}) and +{SHELVES} and {VISIBLE} order by n desc limit :limit"
        return selected(self._database, where, paged(project, limit, 0))

    def sessions(self, project: Project | None, limit: int, offset: int) -> list[Session]:
        rows = self._database.rows(SESSIONS, paged(project, limit, offset))
        return [Session(id, name, from_millis(start), from_millis(end), *rest) for id, name, start, end, *rest in rows]

    def of_session(self, session: str, limit: int, offset: int) -> list[Record]:
        where = (
            f"session = ? and {VISIBLE} and +kind not in ('summary', 'file') order by happened_at, n limit ? offset ?"
        )
        return selected(self._database, where, (session, limit, offset))

    def about(self, filter: Filter, limit: int) -> list[Record]:
        """Notes first, and of each sort the newest. A run that only looked at a file says nothing about it."""
        where, values = filter.sql()
        telling = "(kind != 'run' or data ->> 'tool' in ('edit', 'write', 'patch'))"
        order = "kind in ('prompt', 'reply', 'run', 'commit'), happened_at desc, n desc"
        return selected(
            self._database, f"{where} and {telling} and {IS_LATEST} order by {order} limit ?", [*values, limit]
        )

    def kinds(self, project: Project | None) -> dict[str, int]:
        sql = f"select kind, count(*) from record where {SHELVES} and {VISIBLE} group by kind order by 2 desc"
        return dict(self._database.rows(sql, {"project": project and project.id}))

    def records_by_day(self, project: Project | None, kinds: Sequence[Kind], since: datetime) -> dict[str, int]:
        values = {"project": project and project.id, "kinds": json.dumps(kinds), "since": to_millis(since)}
        return dict(self._database.rows(RECORDS_BY_DAY, values))

    def lookups_by_day(self, project: Project | None, since: datetime) -> dict[str, tuple[int, int, int]]:
        """The prompts, those for which something was recalled, and the tokens that were injected."""
        rows = self._database.rows(LOOKUPS_BY_DAY, {"project": project and project.id, "since": to_millis(since)})
        return {day: (prompts, hits, tokens) for day, prompts, hits, tokens in rows}

    def pin(self, ids: Sequence[str], pinned: bool) -> None:
        with self._database.transaction() as db:
            sql = f"update record set pinned_at = ?, rev = ? where id {AMONG} and status != 'erased'"
            db.execute(sql, (to_millis(now()) if pinned else None, next_rev(db), json.dumps(ids)))

    def pinned(self, project: Project, before: datetime | None, limit: int) -> list[Record]:
        chosen = "select n from record indexed by record_pinned where shelf in (?, ?) and pinned_at < ?"
        values = *shelves(project), to_millis(before) if before else 1 << 62, limit
        return selected(self._database, f"n in ({chosen}) and {VISIBLE} order by pinned_at desc limit ?", values)


def paged(project: Project | None, limit: int, offset: int) -> dict[str, int | None]:
    return {"project": project.id if project else None, "limit": limit, "offset": offset}
