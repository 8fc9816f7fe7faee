import json
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from scrubjay.privacy import Clean
from scrubjay.record import KNOWLEDGE_KINDS, Anchor, Record, from_millis, now, to_millis
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG, Filter
from scrubjay.store.index import IS_NOTICED, VISIBLE, shelves
from scrubjay.store.insert import Row, insert, next_rev, rows_of
from scrubjay.store.projects import Project

FIELDS = [field.name for field in fields(Record)]
TIMES = [name for name in FIELDS if name.endswith(("_at", "_until"))]
NOW = "round(unixepoch('subsec') * 1000)"
JOINED = {
    "project": "(select name from project where project.id = record.project)",
    "files": "(select json_group_array(path) from anchor where anchor.record = record.n and symbol is null)",
    "anchors": (
        "(select json_group_array(json_array(path, symbol, anchor.digest)) from anchor"
        " where anchor.record = record.n and anchor.digest is not null)"
    ),
    "flags": f"status = 'superseded' or (kind = 'triple' and ifnull(valid_until <= {NOW}, false))",
}
SELECT = f"select n, {', '.join(JOINED.get(name, name) for name in FIELDS)} from record"
# Talk that says little more than what was drawn from it.
TWIN = """
source.id = drawn.parent and source.kind in ('prompt', 'reply') and length(source.text) < 2 * length(drawn.text)
and drawn.data ->> 'guard' is null and drawn.data ->> 'model' is null
"""
OBSERVING = f"""
select drawn.id from record source cross join link on dst = source.n and relation = 'observes'
cross join record drawn on drawn.n = src where source.id {AMONG}
"""
# An observation returns only with all of its sources, and only if it went with one of them.
HELD_BACK = """
with family (id) as (select value from json_each(?))
select drawn.id from family cross join record drawn using (id)
cross join link on src = drawn.n and relation = 'observes' cross join record source on source.n = dst group by drawn.n
having max(source.trashed_at is not null and source.id not in family) or not max(source.trashed_at is drawn.trashed_at)
"""
# One that bears on its files. An imported document's sections are about that document, and say nothing new beside it.
IS_NOTE = f"""
project = ? and kind in {tuple(kind for kind in KNOWLEDGE_KINDS if kind != "summary")}
and {VISIBLE} and not (source = 'markdown' and (kind = 'fact' or path like '%.md'))
"""


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, project: Project, entries: Iterable[Clean], *, notice_later: bool = False) -> list[Clean]:
        """Stores, indexes and queues all or none. Returns those that were new."""
        return self.put(project, rows_of(entries), notice_later=notice_later)

    def put(self, project: Project, rows: list[Row], *, notice_later: bool = False) -> list[Clean]:
        if not rows:
            return []
        with self._database.transaction() as db:
            return insert(db, project, rows, notice_later)

    def get(self, ids: Sequence[str]) -> list[Record]:
        """In the order asked for, from any project and from the trash."""
        found = {record.id: record for record in self._select(f"id {AMONG}", [json.dumps(ids)]).values()}
        return [found[id] for id in dict.fromkeys(ids) if id in found]

    def numbered(self, numbers: Sequence[int]) -> dict[int, Record]:
        return self._select(f"n {AMONG}", [json.dumps(numbers)])

    def texts(self, numbers: Sequence[int]) -> list[tuple[int, str]]:
        sql = f"select n, ifnull(title, '') || char(10) || text from record where n {AMONG}"
        return self._database.rows(sql, [json.dumps(numbers)])

    def number(self, id: str) -> int:
        return int(self._database.value("select n from record where id = ?", (id,)))

    def number_of_source(self, id: str) -> int:
        joined = "record drawn left join record source on source.id = drawn.parent"
        return int(self._database.value(f"select ifnull(source.n, drawn.n) from {joined} where drawn.id = ?", (id,)))

    def numbers(self, filter: Filter) -> list[int]:
        where, values = filter.sql()
        numbers: list[int] = json.loads(
            self._database.value(f"select json_group_array(n) from record where {where}", values)
        )
        return numbers

    def passes(self, filter: Filter, id: str) -> bool:
        where, values = filter.sql()
        return bool(self._database.value(f"select 1 from record where id = ? and {where}", [id, *values]))

    def newest(self, filter: Filter, limit: int) -> list[Record]:
        where, values = filter.sql()
        chosen = f"select n from record where {where} order by happened_at desc, n desc limit ?"
        return list(self._select(f"n in ({chosen}) order by happened_at desc, n desc", [*values, limit]).values())

    def last_stored(self, limit: int) -> list[Record]:
        """In any project."""
        return list(self._select(f"{VISIBLE} order by n desc limit ?", [limit]).values())

    def attached(self, project: Project, paths: Collection[str], limit: int) -> list[Record]:
        """The notes about any of these paths, newest first. One that is superseded may still hold on some branch."""
        chosen = f"select n from anchor cross join record on n = anchor.record where path {AMONG} and {IS_NOTE}"
        values = json.dumps(list(paths)), project.id, limit
        return list(self._select(f"n in ({chosen}) order by happened_at desc, n desc limit ?", values).values())

    def noted_paths(self, project: Project, limit: int) -> list[str]:
        joined = "record cross join anchor on n = anchor.record"
        sql = f"select distinct path from {joined} where shelf in (?, ?) and {IS_NOTE} limit ?"
        return [path for (path,) in self._database.rows(sql, (*shelves(project), project.id, limit))]

    def corrects(self, id: str) -> bool:
        sql = "select 1 from record join link on src = n and relation = 'supersedes' where id = ? limit 1"
        return bool(self._database.value(sql, (id,)))

    def anchored_in_turns(self, records: Sequence[Record]) -> list[Record]:
        """The notes from these records' turns that have a digest."""
        turns = list({(each.session, each.turn) for each in records if each.turn})
        joined = "json_each(?) cross join record on session = value ->> 0 and turn = value ->> 1"
        chosen = f"select n from {joined} cross join anchor on anchor.record = n where anchor.digest is not null"
        return list(self._select(f"n in ({chosen}) and {VISIBLE}", [json.dumps(turns)]).values()) if turns else []

    def commits_at(self, project: Project, times: Sequence[int]) -> dict[int, list[tuple[bytes, str | None]]]:
        """The key and the hash of each, with the erased ones."""
        sql = f"select happened_at, key, ref from record where shelf = ? and kind = 'commit' and happened_at {AMONG}"
        found: dict[int, list[tuple[bytes, str | None]]] = {}
        for time, key, ref in self._database.rows(sql, (project.id, json.dumps(times))):
            found.setdefault(time, []).append((key, ref))
        return found

    def notes_in_git(self, project: Project, limit: int) -> list[Record]:
        """Newest first."""
        where, values = Filter(project, KNOWLEDGE_KINDS).sql()
        known = "(revision is not null or n in (select record from anchor where digest is not null))"
        chosen = f"select n from record where {where} and status = 'active' and {known} order by n desc limit ?"
        return list(self._select(f"n in ({chosen}) order by n desc", [*values, limit]).values())

    def from_documents(self, project: Project) -> list[tuple[int, bytes, bool, str, str]]:
        """Each one's number and key, whether it is retired, its file, and that file's name in the checkout."""
        sql = (
            "select n, key, trashed_at is not null, source_file, path from record join anchor on anchor.record = n"
            " where source = 'markdown' and source_file is not null and project = ?"
            " and (trashed_at is null or undone_at is not null)"
        )
        return self._database.rows(sql, (project.id,))

    def from_source(self, project: Project | None, source: str | None, session: str | None) -> list[int]:
        """With those in the trash. `source` is a source's name, an imported file, or a folder above one."""
        sql = (
            "select n from record where status != 'erased' and ifnull(project = ?1, true)"
            " and (?2 is null or ?2 in (source, source_file) or instr(source_file, rtrim(?2, ?3) || ?3) = 1)"
            " and (?4 is null or session = ?4)"
        )
        return [n for (n,) in self._database.rows(sql, (project and project.id, source, os.sep, session))]

    def in_trash(self, project: Project) -> list[int]:
        sql = "select n from record where shelf in (?, ?) and trashed_at is not null order by trashed_at desc, n"
        return [n for (n,) in self._database.rows(sql, shelves(project))]

    def ids(self, numbers: Sequence[int]) -> list[str]:
        return [id for (id,) in self._database.rows(f"select id from record where n {AMONG}", [json.dumps(numbers)])]

    def is_erased(self, key: bytes) -> bool:
        return bool(self._database.value("select 1 from record where key = ? and status = 'erased'", (key,)))

    def count(self, project: Project | None = None) -> int:
        where, values = Filter(project).sql() if project else (VISIBLE, [])
        return int(self._database.value(f"select count(*) from record where {where}", values))

    def numbers_shown(self, ids: Collection[str]) -> list[int]:
        """The numbers of these records and of their twins."""
        sql = f"select drawn.n, source.n from record drawn left join record source on {TWIN} where drawn.id {AMONG}"
        rows = self._database.rows(sql, [json.dumps(list(ids))])
        return [n for row in rows for n in row if n is not None]

    def last_sessions(self, project: Project, before: datetime, limit: int) -> list[str]:
        sql = (
            "select id from session where project = ? and started_at < ?"
            " and exists (select 1 from record where session = session.id and +kind = 'prompt')"
            " order by active_at desc limit ?"
        )
        return [id for (id,) in self._database.rows(sql, (project.id, to_millis(before), limit))]

    def trash(self, ids: Sequence[str]) -> None:
        change = "trashed_at = ifnull(trashed_at, ?), undone_at = null, activated_at = null"
        self._update(change, [to_millis(now())], self.with_twins(ids))

    def restore(self, ids: Sequence[str]) -> None:
        family = self.with_twins(ids)
        held = {id for (id,) in self._database.rows(HELD_BACK, [json.dumps(family)])}.difference(ids)
        self._update("trashed_at = null", [], [id for id in family if id not in held])

    def with_twins(self, ids: Sequence[str]) -> list[str]:
        """A forgotten rule must not come back as the prompt that laid it down, nor the other way round.

        A thread's messages and a skill's files go along, and what was noticed or observed in any of them.
        """
        parts = f"select id from record where parent {AMONG} and +kind in ('message', 'file')"
        ids = [*ids, *(id for (id,) in self._database.rows(parts, [json.dumps(ids)]))]
        sql = (
            f"select source.id from record drawn join record source on {TWIN} where drawn.id {AMONG} union"
            f" select drawn.id from record source join record drawn on {TWIN} where source.id {AMONG}"
        )
        ids = [*ids, *(id for (id,) in self._database.rows(sql, [json.dumps(ids)] * 2))]
        sql = f"select id from record where parent {AMONG} and {IS_NOTICED} union {OBSERVING}"
        return [*ids, *(id for (id,) in self._database.rows(sql, [json.dumps(ids)] * 2))]

    def observing(self, id: str) -> list[Record]:
        """What a model wrote with this record before it."""
        return list(self._select(f"id in ({OBSERVING}) and {VISIBLE}", [json.dumps([id])]).values())

    def turns(self, session: str) -> list[str]:
        sql = "select distinct turn from record where session = ? and turn is not null"
        return [turn for (turn,) in self._database.rows(sql, (session,))]

    def set_undone(self, session: str, turns: Collection[str], undone: bool) -> None:
        """Trash these turns, or bring back what an undo trashed. What a person has dealt with stays so."""
        unreviewed = "approved_at is null and status != 'rejected'"
        state = f"undone_at is null and trashed_at is null and {unreviewed}" if undone else "undone_at is not null"
        sql = f"select id from record where session = ? and turn {AMONG} and {state}"
        if ids := [id for (id,) in self._database.rows(sql, (session, json.dumps(list(turns))))]:
            self._update("trashed_at = ?, undone_at = ?", [to_millis(now()) if undone else None] * 2, ids)

    def _update(self, change: str, values: Sequence[Any], ids: Sequence[str]) -> None:
        with self._database.transaction() as db:
            sql = f"update record set {change}, rev = ? where id {AMONG} and status != 'erased'"
            db.execute(sql, [*values, next_rev(db), json.dumps(ids)])

    def _select(self, where: str, values: Sequence[Any]) -> dict[int, Record]:
        return {n: to_record(row) for n, *row in self._database.rows(f"{SELECT} where {where}", values)}


def to_record(row: Sequence[Any]) -> Record:
    values = dict(zip(FIELDS, row, strict=True))
    values.update({name: from_millis(values[name]) for name in TIMES if values[name] is not None})
    values.update({name: tuple(json.loads(values[name])) for name in ("tags", "files")})
    values.update(data=json.loads(values["data"]))
    values.update(anchors=tuple(Anchor(*each) for each in json.loads(values["anchors"])))
    values.update(flags=("superseded",) * values["flags"])
    return Record(**values)


def selected(
    database: Database, where: str, values: Sequence[Any] | Mapping[str, Any], with_data: bool = True
) -> list[Record]:
    select = SELECT if with_data else SELECT.replace(", data,", ", '{}',")
    return [to_record(row) for _, *row in database.rows(f"{select} where {where}", values)]
