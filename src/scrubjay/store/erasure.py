"""Erasing leaves a blank row with its key, so that no sync or import brings the record back."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import apsw

from scrubjay.errors import Damaged, StoreFailed
from scrubjay.record import new_id, to_millis
from scrubjay.store.backups import Backups
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import IS_SUMMARY
from scrubjay.store.insert import next_rev
from scrubjay.store.projects import Projects

# Other writers get their turn between batches.
BATCH = 25_000
# Taking a record's terms out of the index one by one costs as much as rewriting the index for this many records.
REWRITE_RATIO, MIN_REWRITTEN = 100, 20
BLANKED = (
    "title", "name", "author", "area", "ref", "source_file", "session", "turn", "seq", "branch", "revision", "digest",
    "trashed_at", "undone_at", "pinned_at", "activated_at",
)  # fmt: skip
# These run on backups of earlier formats too.
BLANK = f"""
delete from keyword where rowid in (select value from json_each(:numbers));
delete from vector where record in (select value from json_each(:numbers));
delete from anchor where record in (select value from json_each(:numbers));
delete from link where src in (select value from json_each(:numbers)) or dst in (select value from json_each(:numbers));
delete from session where (project, id) in (
    select project, session from record where n in (select value from json_each(:numbers))
) and not exists (
    select 1 from record where session = session.id and n not in (select value from json_each(:numbers))
);
update record set status = 'erased', text = '', tags = '[]', data = '{{}}', words = 0, rev = :rev,
    {", ".join(f"{name} = null" for name in BLANKED)}
where n in (select value from json_each(:numbers))
"""
UNSWEPT = """
select key, id, project, parent is not null or source in ('git', 'markdown'),
    (select is_let_go from share where record = n), scope, kind, origin, source, happened_at, rev
from record where status = 'erased' and rev > ? order by rev
"""
STONE = """
insert or ignore into record (key, id, project, scope, kind, origin, source, happened_at, stored_at, rev, status, words,
    tags, data, text)
values (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8, ?9, 'erased', 0, '[]', '{}', '')
"""
KNOWN_AS = f"select id from project where name {AMONG} union select project from former_name where name {AMONG}"
# An imported history marks no turns. There, one runs from a prompt to the next.
TURNS = f"""
with named as (select * from record where n {AMONG} and kind not in ('reply', 'run', 'commit')),
prompts as (
    select project, session, seq from record where turn is null and kind = 'prompt'
    and id in (select iif(kind = 'prompt', id, parent) from named)
)
select record.n from named join record using (session, turn)
union select record.n from prompts join record using (project, session)
where record.kind in ('prompt', 'reply', 'run') and record.seq >= prompts.seq and not exists (
    select 1 from record later where later.session = prompts.session and later.project = prompts.project
    and later.kind = 'prompt' and later.seq > prompts.seq and later.seq <= record.seq
)
"""
# Any of a session may be in its summary, or in its sandbox.
SUMMARIES = f"""
select n from (select distinct project, session from record where n {AMONG}) join record using (project, session)
where {IS_SUMMARY} or kind = 'checkpoint'
"""
DERIVED = """
with recursive family (n, id) as (
    select n, id from record where n in (select value from json_each(?))
    union select record.n, record.id from family join record on record.parent = family.id
    union select record.n, record.id from family join link on dst = family.n and relation = 'observes'
    join record on record.n = src
)
select n from family order by n
"""
# What the hub has in the trash may have been restored elsewhere, so only its author's machine erases it, after a sync.
EXPIRED = """
select n from record where status != 'erased'
and (trashed_at < ?1 or (kind in ('prompt', 'reply', 'run') and stored_at < ?2 and ifnull(pinned_at, shared) is null))
and not exists (
    select 1 from share where record = n and state ->> 'trashed_at' is not null and ?3 is not null
    and (share.author is not null or trashed_at >= ?3)
)
"""


class Erasure:
    def __init__(self, database: Database, backups: Backups) -> None:
        self._database, self._backups = database, backups
        self._sweeping = threading.Lock()

    def reach(self, numbers: Sequence[int], turns: bool) -> list[int]:
        """These and all that was derived from them. With `turns`, a prompt or a piece of knowledge brings its turn."""
        if turns:
            numbers = [*numbers, *(n for (n,) in self._database.rows(TURNS, [json.dumps(numbers)]))]
        numbers = [*numbers, *(n for (n,) in self._database.rows(SUMMARIES, [json.dumps(numbers)]))]
        return [n for (n,) in self._database.rows(DERIVED, [json.dumps(numbers)])]

    def expired(
        self, trashed_before: datetime, stored_before: datetime | None, shared_before: datetime | None
    ) -> list[int]:
        limits = (
            to_millis(trashed_before),
            stored_before and to_millis(stored_before),
            shared_before and to_millis(shared_before),
        )
        return [n for (n,) in self._database.rows(EXPIRED, limits)]

    def erase(self, numbers: Sequence[int]) -> None:
        """Follow it with `sweep`. What was derived goes first, so that an erasure that is cut short can be repeated."""
        latest_first = sorted(numbers, reverse=True)
        for at in range(0, len(numbers), BATCH):
            with self._database.transaction() as db:
                blank(db, latest_first[at : at + BATCH])

    def is_swept(self) -> bool:
        return not self._database.value(f"select 1 from ({UNSWEPT}) limit 1", [self._database.state("swept")])

    def sweep(self) -> list[Path]:
        """Erases in the log and the backups too. Returns the files that may still hold what was erased.

        One that was only busy, or out of room, is swept at the next call.
        """
        with self._sweeping:
            stones = self._database.rows(UNSWEPT, [self._database.state("swept")])
            waiting = self._sweep_backups(stones)
            if not self._database.empty_log():
                waiting.append(self._database.log)
            if stones and not waiting:
                self._database.set_state("swept", stones[-1][-1])
        return [*waiting, *self._backups.kept_aside()]

    def _sweep_backups(self, stones: list[Any]) -> list[Path]:
        waiting, projects = [], Projects(self._database)
        names = {id: projects.names(id) for id in {stone[2] for stone in stones}}
        try:
            with self._backups.locked():
                for backup in self._backups.listed():
                    try:
                        with suppress(Damaged), self._backups.changing(backup) as db:
                            bury(db, stones, names)
                    except StoreFailed:
                        waiting.append(backup.path)
        except StoreFailed:
            waiting.append(self._backups.folder)
        return waiting


def blank(db: apsw.Connection, numbers: Sequence[int]) -> None:
    with changing_keywords(db, len(numbers)):
        db.execute(BLANK, {"numbers": json.dumps(numbers), "rev": next_rev(db)}).fetchall()


@contextmanager
def changing_keywords(db: apsw.Connection, records: int) -> Iterator[None]:
    """Within a transaction. Either way, no trace of the old terms is left."""
    if records < max((db.execute("select max(n) from record").get or 0) / REWRITE_RATIO, MIN_REWRITTEN):
        yield
        return
    db.execute("insert into keyword (keyword, rank) values ('secure-delete', 0)")
    yield
    db.execute("insert into keyword (keyword) values ('optimize')")
    db.execute("insert into keyword (keyword, rank) values ('secure-delete', 1)")


def bury(db: apsw.Connection, stones: list[Any], names: dict[int, list[str]]) -> None:
    """A record that is newer than the backup gets a blank row there too, or it could return after a restore."""
    projects = {id: projects_named(db, each) for id, each in names.items()}
    numbers: list[int] = []
    newer, rev = [], next_rev(db)
    for key, id, project, is_per_project, is_let_go, *fields, _ in stones:
        rows: list[Any] = db.execute("select n, id, project from record where key = ? or id = ?", (key, id)).fetchall()
        same = {there: n for n, its, there in rows if its == id or there in projects[project] or not is_per_project}
        numbers += same.values()
        if is_let_go:
            db.executemany("update share set is_let_go = 1 where record = ?", [(n,) for n in same.values()])
        lacking = [each for each in projects[project] if each not in same and (is_per_project or not same)]
        newer += [(key, new_id() if same or rank else id, each, *fields, rev) for rank, each in enumerate(lacking)]
    blank(db, numbers)
    db.executemany(STONE, newer)


def projects_named(db: apsw.Connection, names: list[str]) -> list[int]:
    """In a backup, a project may still have an earlier name, or be the several that were later merged."""
    if found := [id for (id,) in db.execute(KNOWN_AS, [json.dumps(names)] * 2)]:
        return found
    return [db.execute("insert into project (name) values (?) returning id", names[:1]).get]
