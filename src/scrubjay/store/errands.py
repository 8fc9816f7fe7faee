"""The jobs that need a language model, and what comes of them.

A turn's job is on its first record. Its mark holds its setting until it is done, and then keeps it from being done
again. A job that was given up stays, never due, until the user asks for it.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

import apsw

from scrubjay.privacy import Clean
from scrubjay.record import now, to_millis
from scrubjay.store import jobs
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import VISIBLE
from scrubjay.store.insert import insert, rows_of
from scrubjay.store.projects import Project

ErrandKind = Literal["compress", "settle"]
NEVER, DONE = 1 << 62, "done"
# The weight of a link to a record outside the turn.
CONTEXT = 0.5
OURS = "job.kind in ('compress', 'settle')"
FIELDS = "job.id, job.kind, job.record, attempts, error"
IN_PROJECTS = "(:projects is null or project in (select value from json_each(:projects)))"
# A conflict is found by comparing, so one call can settle all of a turn's only once that is over.
DUE = f"""
from job cross join record on n = job.record where {OURS} and due_at <= :now and {IN_PROJECTS}
and (job.kind = 'compress' or not exists (select 1 from job where kind in ('notice', 'compare')))
"""
IS_DONE = f"exists (select 1 from mark where name = 'compress/' || record.id and value = '{DONE}')"
WAITING = f"select record from job where kind = :kind and due_at < {NEVER}"
# An imported history marks no turns. There, one begins at each prompt.
UNCOMPRESSED = f"""
with talk as (
    select n, project, session, turn, kind, origin from record
    where session is not null and kind in ('prompt', 'reply', 'run') and {VISIBLE} and {IN_PROJECTS}
    and session not in (select value from json_each(:busy))
)
select n from record where n in (
    select min(n) from talk group by project, session, turn
    union select n from talk where turn is null and kind = 'prompt' and origin = 'user'
) and happened_at >= :since and not {IS_DONE} and n not in ({WAITING})
and n not in (select dst from link where relation = 'observes' and weight >= 1)
order by happened_at desc, n desc limit :limit
"""
# A conflict that the model could not settle has a lower weight, and is not put to it again.
OPEN = """
link cross join record later on later.n = src cross join record earlier on earlier.n = dst
where relation = 'conflicts' and weight >= 1 and later.status = 'active' and earlier.status = 'active'
and later.trashed_at is null and earlier.trashed_at is null
"""
UNSETTLED = f"""
select n from record where n in (select src from {OPEN}) and {IN_PROJECTS} and happened_at >= :since
and n not in ({WAITING}) order by happened_at desc limit :limit
"""
CONFLICT = """
relation = 'conflicts' and src = (select n from record where id = ?) and dst = (select n from record where id = ?)
"""
BACKLOG = f"""
with own as (select job.* from job cross join record on n = job.record where {OURS} and {VISIBLE})
select count(*) filter (where kind = 'compress' and due_at < {NEVER}), count(*) filter (where due_at = {NEVER}),
    (select error from own where due_at = {NEVER} order by happened_at desc limit 1)
from own
"""


@dataclass(frozen=True)
class Errand:
    id: int
    kind: ErrandKind
    record: int
    attempts: int
    error: str | None


class Setting(NamedTuple):
    """Of a turn. One that was had with a local model must not be lent to another."""

    top: str = ""
    model: str | None = None


class Errands:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_turn(self, project: Project, first: str, setting: Setting) -> None:
        """Once only, however often the turn is said to be over."""
        with self._database.transaction() as db:
            sql = "insert or ignore into mark values (?, ?) returning 1"
            if db.execute(sql, (f"compress/{first}", json.dumps(setting))).get:
                jobs.enqueue(db, "compress", numbers := jobs.numbers_of(db, [first]))
                jobs.enqueue(db, "settle", numbers)
            if setting.model:
                db.execute("insert or replace into mark values (?, ?)", (f"model/{project.id}", setting.model))

    def add(self, kind: ErrandKind, numbers: list[int]) -> None:
        with self._database.transaction() as db:
            db.execute(f"delete from job where kind = ? and record {AMONG}", (kind, json.dumps(numbers)))
            jobs.enqueue(db, kind, numbers)

    def undone(
        self, kind: ErrandKind, project: Project | None, since: datetime | None, limit: int | None, busy: Sequence[str]
    ) -> list[int]:
        """Records that such a job could be on, newest first. `busy` is the sessions that have a turn under way."""
        values = {"kind": kind, "projects": project and f"[{project.id}]", "busy": json.dumps(busy)}
        bounds = {"since": to_millis(since) if since else -NEVER, "limit": limit or -1}
        return [n for (n,) in self._database.rows(UNCOMPRESSED if kind == "compress" else UNSETTLED, values | bounds)]

    def next(self, projects: Collection[int] | None) -> Errand | None:
        """Newest first, so that today's work waits behind no history. One that has failed goes to the back."""
        sql = f"select {FIELDS} {DUE} order by due_at, job.happened_at desc, job.id limit 1"
        return next((Errand(*row) for row in self._database.rows(sql, due_in(projects))), None)

    def for_notes(self, project: Project, limit: int) -> list[Errand]:
        """Those that settle notes from outside any session. One call can take several."""
        sql = f"select {FIELDS} {DUE} and job.kind = 'settle' and session is null and {VISIBLE} limit {limit}"
        return [Errand(*row) for row in self._database.rows(sql, due_in([project.id]))]

    def count_due(self, projects: Collection[int] | None) -> int:
        return int(self._database.value(f"select count(*) {DUE}", due_in(projects)))

    def backlog(self) -> tuple[int, int, str | None]:
        """The turns that wait, the jobs that were given up, and why the latest of those was."""
        waiting, given_up, why = self._database.rows(BACKLOG)[0]
        return waiting, given_up, why

    def setting_of(self, project: Project, first: str | None) -> Setting:
        """For anything but a turn that was seen to end, the model is the project's last."""
        sql = "select value from mark where name = ?"
        own = self._database.value(sql, (f"compress/{first}",)) or DONE
        top, model = Setting() if own == DONE else json.loads(own)
        return Setting(top, model or self._database.value(sql, (f"model/{project.id}",)))

    def fail(self, errand: Errand, reason: str, again: bool) -> None:
        due_at = to_millis(now()) + (jobs.RETRY_MILLIS << min(errand.attempts, jobs.MAX_DOUBLINGS)) if again else NEVER
        with self._database.transaction() as db:
            sql = "update job set due_at = ?, attempts = attempts + 1, error = ? where id = ? and record = ?"
            db.execute(sql, (due_at, reason, errand.id, errand.record))

    def put_back(self, errand: Errand, reason: str) -> None:
        """It is still due, and has used up no try."""
        with self._database.transaction() as db:
            sql = "update job set due_at = ?, error = ? where id = ? and record = ?"
            db.execute(sql, (to_millis(now()), reason, errand.id, errand.record))

    def drop(self, *errands: Errand) -> None:
        with self._database.transaction() as db:
            for errand in errands:
                take(db, errand)

    def cancel(self, project: Project | None = None) -> int:
        """Returns how many turns were waiting."""
        if not self._database.value(f"select 1 from job where {OURS} limit 1"):
            return 0
        own = "(?1 is null or (select project from record where n = job.record) = ?1)"
        with self._database.transaction() as db:
            sql = f"delete from job where {OURS} and {own} returning kind = 'compress' and due_at < {NEVER}"
            return sum(1 for row in db.execute(sql, (project and project.id,)).fetchall() if row == (1,))

    def observed(self, errand: Errand, project: Project, sources: Mapping[str, float], notes: Sequence[Clean]) -> bool:
        """False if the job was cancelled meanwhile. If a source was forgotten, it stays, to be done without that."""
        rows = rows_of(notes)
        with self._database.transaction() as db:
            sql = f"select count(*) from record where id {AMONG} and {VISIBLE}"
            if db.execute(sql, [json.dumps(list(sources))]).get < len(sources) or not take(db, errand):
                return False
            new = jobs.numbers_of(db, [each.draft.id for each in insert(db, project, rows, notice_later=False)])
            links = [(n, weight, id) for n in new for id, weight in sources.items()]
            db.executemany("insert into link select ?, 'observes', n, ? from record where id = ?", links)
            jobs.enqueue(db, "compare", new)
            sql = f"insert or replace into mark select 'compress/' || id, '{DONE}' from record where n = ?"
            db.execute(sql, (errand.record,))
        return True

    def conflicts_of(self, ids: Sequence[str]) -> list[tuple[str, str]]:
        """The later and the earlier of each, where the later is one of these, was drawn from one, or is of its turn."""
        named = "record where id in (select value from json_each(?1))"
        own = f"select n from {named}"
        own += f" union select n from record where (session, turn) in (select session, turn from {named})"
        drawn = "select n from record where parent in (select value from json_each(?1))"
        sql = f"select later.id, earlier.id from {OPEN} and src in ({own} union {drawn}) order by src, dst desc"
        return self._database.rows(sql, [json.dumps(ids)])

    def close_conflict(self, later: str, earlier: str, is_settled: bool) -> None:
        with self._database.transaction() as db:
            change = "delete from link" if is_settled else "update link set weight = 0.5"
            db.execute(f"{change} where {CONFLICT}", (later, earlier))


def take(db: apsw.Connection, errand: Errand) -> bool:
    sql = "delete from job where id = ? and record = ? and kind = ? returning 1"
    return bool(db.execute(sql, (errand.id, errand.record, errand.kind)).get)


def due_in(projects: Collection[int] | None) -> dict[str, object]:
    return {"now": to_millis(now()), "projects": None if projects is None else json.dumps(list(projects))}
