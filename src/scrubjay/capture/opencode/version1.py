import json
from collections.abc import Sequence
from typing import Any

import apsw

from scrubjay import fence
from scrubjay.capture.messages import Message, Text
from scrubjay.capture.opencode.transcript import (
    Compaction,
    Session,
    call_from,
    parsing,
    rows,
    session_from,
    unquoted,
    until,
)
from scrubjay.capture.runs import Call

COMPACTIONS = """
select asked.id, part.data ->> 'tail_start_id' from message summary
join message asked on asked.id = summary.data ->> 'parentID'
join part on part.message_id = asked.id and part.data ->> 'type' = 'compaction'
where summary.session_id = ? and summary.data -> 'summary' = 'true'
    and summary.data ->> 'finish' is not null and summary.data ->> 'error' is null
order by summary.time_created desc, summary.id desc
"""
FOLLOWED = """
select 1 from message this join message later using (session_id)
where this.id = ? and (later.time_created, later.id) > (this.time_created, this.id) limit 1
"""
# Old tool output is pruned from the model's view, though it stays in the database.
HOLDING_MEMORY = """
select ifnull(data ->> 'text', data ->> '$.state.output') from part
where message_id in (select value from json_each(?)) and instr(data, ?) and data ->> '$.state.time.compacted' is null
"""


class Reader1:
    sessions, messages = "session", "message"

    def __init__(self, db: apsw.Connection) -> None:
        self.db = db

    def session(self, id: str) -> Session | None:
        return session_from(self.db, self.sessions, id)

    def timeline(self, session: Session) -> dict[str, int]:
        sql = "select id, time_created from message where session_id = ? order by time_created, id"
        return until(rows(self.db, sql, session.id), session.undone_from)

    @parsing()
    def message(self, id: str) -> Message | None:
        for time, data in rows(self.db, "select time_created, data from message where id = ?", id):
            found = rows(self.db, "select data from part where message_id = ? order by id", id)
            info, parts = json.loads(data), [json.loads(part) for (part,) in found]
            if info["role"] == "user":
                # A prompt is written before its parts, and those one at a time.
                return prompt_from(id, time, parts, done=bool(rows(self.db, FOLLOWED, id)))
            done = "completed" in info["time"]
            if info.get("summary") is True:
                return Message(id, time, "summary", done=done)
            said = [part_from(part) for part in parts if part["type"] == "tool" or is_said(part)]
            return Message(id, time, "assistant", said, done=done, agent=info.get("agent"))
        return None

    def has_messages_since(self, time: int) -> bool:
        return bool(rows(self.db, "select 1 from message where time_created >= ? limit 1", time))

    def compactions(self, session: Session) -> list[Compaction]:
        return [Compaction(id, tail or id, tail or id) for id, tail in rows(self.db, COMPACTIONS, session.id)]

    @parsing()
    def memory_in(self, ids: Sequence[str]) -> list[str]:
        return [text for (text,) in rows(self.db, HOLDING_MEMORY, json.dumps(ids), fence.TAG) if text]


def is_said(part: dict[str, Any]) -> bool:
    return part["type"] == "text" and not part.get("synthetic") and not part.get("ignored")


def prompt_from(id: str, time: int, parts: list[dict[str, Any]], done: bool) -> Message:
    if commands := [each for part in parts if (each := (part.get("metadata") or {}).get("scrubjayCommand"))]:
        # Typed while the agent works, it is no turn of its own, and what follows is still that work.
        return Message(id, time, "other" if commands[0].get("midTurn") else "user", done=done, own_command=True)
    texts = [Text(unquoted(part["text"])) for part in parts if is_said(part)]
    files = [path for part in parts if part["type"] == "file" and (path := (part.get("source") or {}).get("path"))]
    begins_turn = texts or any(part["type"] in ("file", "subtask", "agent") for part in parts)
    aside = "\n".join(part["text"] for part in parts if part["type"] == "text" and part.get("synthetic"))
    return Message(id, time, "user" if begins_turn else "other", texts, files, done=done, aside=aside)


def part_from(part: dict[str, Any]) -> Text | Call:
    if part["type"] == "text":
        return Text(part["text"], done="end" in part.get("time", {}))
    state = part["state"]
    return call_from(part["tool"], state, state.get("output") or state.get("error") or "")
