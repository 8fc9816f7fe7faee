"""What is read back in the order that it was written: the diary, and threads."""

import json
from collections.abc import Sequence
from datetime import datetime

from scrubjay.privacy import Clean
from scrubjay.record import Record, now, to_millis
from scrubjay.store import jobs
from scrubjay.store.database import Database
from scrubjay.store.filter import AMONG
from scrubjay.store.index import VISIBLE
from scrubjay.store.insert import insert, next_rev, rows_of
from scrubjay.store.projects import Project
from scrubjay.store.records import selected

DIARY = f"""
shelf in (select id from project where ifnull(id = ?, true)) and kind = 'diary' and {VISIBLE}
and ifnull(?2 = data ->> 'agent' collate nocase, ?2 is null) and happened_at between ? and ?
order by happened_at desc, n desc limit ? offset ?
"""
MESSAGES = f"+kind = 'message' and {VISIBLE} and parent = "
OBSERVES = f"insert into link select (select n from record where id = ?), 'observes', n, 1 from record where id {AMONG}"
THREADS = f"""
shelf = ? and kind = 'thread' and {VISIBLE}
order by ifnull((select max(n) from record message where message.parent = record.id), n) desc limit ? offset ?
"""


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def diary(
        self,
        project: Project | None,
        agent: str | None,
        since: datetime | None,
        before: datetime | None,
        limit: int,
        offset: int,
    ) -> list[Record]:
        """Newest first. With no project, of them all."""
        span = to_millis(since) if since else 0, to_millis(before) - 1 if before else 1 << 62
        return selected(self._database, DIARY, (project and project.id, agent, *span, limit, offset))

    def threads(self, project: Project, limit: int, offset: int) -> list[Record]:
        """The one that was last written to comes first."""
        return selected(self._database, THREADS, (project.id, limit, offset))

    def counts(self, thread: str) -> tuple[int, int]:
        """Of its messages, and of those that are unread."""
        sql = f"select count(*), count(*) - count(used_at) from record where {MESSAGES}?"
        total, unread = self._database.rows(sql, (thread,))[0]
        return total, unread

    def messages(self, thread: str, limit: int, offset: int) -> list[Record]:
        return selected(self._database, f"{MESSAGES}? order by n limit ? offset ?", (thread, limit, offset))

    def unread(self, thread: str, limit: int) -> list[Record]:
        return selected(self._database, f"{MESSAGES}? and used_at is null order by n limit ?", (thread, limit))

    def before(self, message: Record) -> Record | None:
        where = f"{MESSAGES}? and n < (select n from record where id = ?) order by n desc limit 1"
        return next(iter(selected(self._database, where, (message.parent, message.id))), None)

    def keep_drawn(self, project: Project, messages: Sequence[str], notes: Sequence[Clean]) -> list[str]:
        """Marks them as read, unless any has been read or forgotten meanwhile. Returns the ids of the new notes."""
        rows, listed = rows_of(notes), json.dumps(messages)
        with self._database.transaction() as db:
            unread = f"id {AMONG} and used_at is null and {VISIBLE}"
            if db.execute(f"select count(*) from record where {unread}", [listed]).get < len(messages):
                return []
            db.execute(
                f"update record set used_at = ?, rev = ? where {unread}", (to_millis(now()), next_rev(db), listed)
            )
            new = [each.draft for each in insert(db, project, rows, notice_later=False)]
            # A model may have taken a word from any message that it was shown.
            db.executemany(OBSERVES, [(each.id, listed) for each in new if "model" in each.data])
            jobs.enqueue(db, "compare", jobs.numbers_of(db, [each.id for each in new]))
        return [each.id for each in new]
