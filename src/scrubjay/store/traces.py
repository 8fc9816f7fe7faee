import json
from collections import deque
from dataclasses import astuple, dataclass, field
from datetime import datetime
from typing import Any, Literal

from scrubjay.record import from_millis, new_id, now, to_millis
from scrubjay.store.database import Database
from scrubjay.store.projects import Project

KEPT = 10_000


@dataclass(frozen=True)
class Candidate:
    number: int
    score: float
    meaning: float | None
    words: float
    verdict: str


@dataclass(frozen=True)
class Trace:
    """Why something was injected, or nothing was. It holds ids and figures, never the prompt."""

    session: str | None
    purpose: Literal["briefing", "recall", "action"]
    reason: str
    tokens: int
    ids: tuple[str, ...]
    candidates: list[Candidate] = field(default_factory=list)
    id: str = field(default_factory=new_id)
    happened_at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class Usage:
    """Over the traces that are kept."""

    prompts: int
    hits: int
    """The prompts for which something was recalled."""
    tokens: int
    """All that was injected, with briefings."""


class Traces:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unwritten: deque[tuple[Project, Trace]] = deque(maxlen=KEPT)

    def add(self, project: Project, trace: Trace) -> None:
        """Written at the next flush, so that no prompt waits for the disk."""
        self._unwritten.append((project, trace))

    def flush(self) -> None:
        if not self._unwritten:
            return
        with self._database.transaction() as db:
            while self._unwritten:
                project, trace = self._unwritten.popleft()
                data = json.dumps([trace.reason, trace.ids, [astuple(each) for each in trace.candidates]])
                db.execute(
                    "insert into trace (id, project, session, purpose, happened_at, tokens, data)"
                    " values (?, ?, ?, ?, ?, ?, ?)",
                    (
                        trace.id,
                        project.id,
                        trace.session,
                        trace.purpose,
                        to_millis(trace.happened_at),
                        trace.tokens,
                        data,
                    ),
                )
            db.execute("delete from trace where n <= (select max(n) from trace) - ?", (KEPT,))

    def newest(self, limit: int, *, project: Project | None, session: str | None, id: str | None) -> list[Trace]:
        """`id` is a trace's own, or that of a record which was injected."""
        self.flush()
        rows = self._database.rows(
            "select id, session, purpose, happened_at, tokens, data from trace"
            " where ifnull(project = ?1, true) and (?2 is null or session = ?2)"
            " and (?3 is null or id = ?3 or instr(data -> 1, json_quote(?3))) order by n desc limit ?4",
            (project and project.id, session, id, limit),
        )
        return [to_trace(*row) for row in rows]

    def usage(self, project: Project | None) -> Usage:
        self.flush()
        sql = (
            "select count(*) filter (where purpose = 'recall'), count(*) filter (where purpose = 'recall' and tokens),"
            " ifnull(sum(tokens), 0) from trace where ifnull(project = ?, true)"
        )
        return Usage(*self._database.rows(sql, (project and project.id,))[0])


def to_trace(id: str, session: str | None, purpose: Any, time: int, tokens: int, data: str) -> Trace:
    reason, ids, candidates = json.loads(data)
    return Trace(
        session, purpose, reason, tokens, tuple(ids), [Candidate(*each) for each in candidates], id, from_millis(time)
    )
