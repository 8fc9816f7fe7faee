"""A session's turns, and the one summary that is kept of it."""

import json
from collections.abc import Sequence
from datetime import datetime

from scrubjay.privacy import Clean
from scrubjay.record import Record, from_millis, now, to_millis
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import IS_SUMMARY, VISIBLE, shelved
from scrubjay.store.insert import Row, insert, next_rev
from scrubjay.store.projects import Project
from scrubjay.store.records import selected

MAX_TURN = 400
# An imported history marks no turns. There, one runs from a prompt to the next.
SAME_TURN = "session = :session and turn is :turn and +project = :project"
PROMPTS = f"select n from record where {SAME_TURN} and +kind = 'prompt' and origin = 'user'"
TURN = f"""
select n from record where {SAME_TURN} and +kind in ('prompt', 'reply', 'run') and trashed_at is null
and n >= ifnull(({PROMPTS} and n <= :n order by n desc limit 1), iif(:turn is null, :n, 0))
and n < ifnull(({PROMPTS} and n > :n and :turn is null order by n limit 1), 1 << 62)
"""
IN_SESSION = "session = ? and +project = ?"
REWRITE = """
update record set text = :text, data = :data, words = :words, happened_at = :happened_at, rev = :rev,
    trashed_at = null, undone_at = null where id = :old and status != 'erased' returning n
"""


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def turn_of(self, project: Project, record: Record) -> list[Record]:
        """What was said and done, oldest first. Of a very long turn, its start and its end."""
        n = self._database.value("select n from record where id = ?", (record.id,))
        values = {"session": record.session, "turn": record.turn, "project": project.id, "n": n}
        numbers = sorted(each for (each,) in self._database.rows(TURN, values))
        return self._select(f"n {AMONG} order by n", [json.dumps(numbers[:1] + numbers[1:][-MAX_TURN:])])

    def first_of(self, project: Project, session: str, turn: str) -> Record | None:
        where = f"{IN_SESSION} and turn = ? and +kind in ('prompt', 'reply') order by n limit 1"
        return next(iter(self._select(where, [session, project.id, turn])), None)

    def reply_before(self, project: Project, prompt: Record) -> str:
        # Both ways are along the session's index, which a turn's name keeps from being in order.
        unmarked = "turn is null" if prompt.turn is None else "turn is not null"
        sql = (
            f"select text from record where {IN_SESSION} and {unmarked} and +kind = 'reply' and {VISIBLE}"
            " and n < (select n from record where id = ?) order by n desc limit 1"
        )
        return str(self._database.value(sql, (prompt.session, project.id, prompt.id)) or "")

    def children(self, id: str) -> list[Record]:
        return self._select("parent = ? and status != 'erased' and trashed_at is null order by n", [id])

    def told(self, project: Project, session: str, since: datetime | None, limit: int) -> list[Record]:
        """Its first and last so many records, but for the runs that changed no file."""
        chosen = (
            f"select n from record where {IN_SESSION} and {VISIBLE}"
            f" and not ({IS_SUMMARY}) and happened_at > ? and +kind != 'commit'"
            " and (kind != 'run' or data ->> 'tool' in ('edit', 'write', 'patch'))"
        )
        values = [session, project.id, to_millis(since) if since else -1, limit] * 2
        where = f"n in ({chosen} order by n limit ?) or n in ({chosen} order by n desc limit ?)"
        return self._select(f"{where} order by happened_at, n", values)

    def count_trashed(self, session: str) -> int:
        sql = "select count(*) from record where session = ? and trashed_at is not null"
        return int(self._database.value(sql, (session,)))

    def summary(self, project: Project, session: str) -> Record | None:
        return next(iter(self._select(f"{IN_SESSION} and {IS_SUMMARY} order by n desc", [session, project.id])), None)

    def erased_at(self, key: bytes) -> datetime | None:
        time = self._database.value("select happened_at from record where key = ? and status = 'erased'", (key,))
        return None if time is None else from_millis(time)

    def is_forgotten(self, summary: Record) -> bool:
        sql = "select trashed_at is not null and undone_at is null from record where id = ?"
        return bool(self._database.value(sql, (summary.id,)))

    def put_summaries(self, changes: Sequence[tuple[Project, Record | None, Clean | None]]) -> None:
        """The old and the new of each. One with nothing left to tell is trashed, as an undo does."""
        if not changes:
            return
        with self._database.transaction() as db:
            for project, old, new in changes:
                if old is None:
                    insert(db, project, [Row.of(new)] if new else [], notice_later=False)
                elif new is None:
                    sql = "update record set trashed_at = ?1, undone_at = ?1, rev = ?2 where id = ?3"
                    db.execute(f"{sql} and status != 'erased'", (to_millis(now()), next_rev(db), old.id))
                elif n := db.execute(REWRITE, {**(row := Row.of(new)).named(), "old": old.id, "rev": next_rev(db)}).get:
                    db.execute("update keyword set terms = ? where rowid = ?", (shelved(project.id, row.terms), n))

    def _select(self, where: str, values: Sequence[object]) -> list[Record]:
        return selected(self._database, where, values)
