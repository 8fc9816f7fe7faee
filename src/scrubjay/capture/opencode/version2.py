import json
import re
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
    strings_in,
    unquoted,
    until,
)
from scrubjay.capture.runs import Call

SUBAGENT_PREFACE = "You are a subagent spawned by another session.\n"
EXIT_NOTE = re.compile(r"Exited with code -?\d+")
COMPACTIONS = """
select id, data ->> '$.metadata.keepID' from session_message
where session_id = ? and type = 'compaction' and data ->> 'status' = 'completed' order by seq desc
"""
HOLDING_MEMORY = """
select data from session_message
where id in (select value from json_each(?)) and type in ('user', 'assistant', 'synthetic') and instr(data, ?)
"""
PARTS_HOLDING_MEMORY = """
select data from session_part where message_id in (select value from json_each(?)) and instr(data, ?)
"""


class Reader2:
    sessions, messages = "session_v2", "session_message"

    def __init__(self, db: apsw.Connection) -> None:
        self.db = db
        self._has_parts = db.table_exists(None, "session_part")

    def session(self, id: str) -> Session | None:
        return session_from(self.db, self.sessions, id)

    def timeline(self, session: Session) -> dict[str, int]:
        sql = "select id, time_created from session_message where session_id = ? order by seq"
        return until(rows(self.db, sql, session.id), session.undone_from)

    @parsing()
    def message(self, id: str) -> Message | None:
        for type, time, raw in rows(self.db, "select type, time_created, data from session_message where id = ?", id):
            data = json.loads(raw)
            if type == "user":
                text = unquoted(data["text"]).removeprefix(SUBAGENT_PREFACE)
                files = [file["name"] for file in data.get("files") or () if file.get("name")]
                return Message(id, time, "user", [Text(text)], files)
            if type == "assistant":
                done = "completed" in data["time"]
                parts = [part for part in self._parts(id) or data["content"] if part["type"] in ("text", "tool")]
                return Message(
                    id, time, "assistant", [part_from(part, done) for part in parts], done=done, agent=data.get("agent")
                )
            return Message(id, time, "other", aside="" if type == "compaction" else "\n".join(strings_in(data)))
        return None

    def has_messages_since(self, time: int) -> bool:
        return bool(rows(self.db, "select 1 from session_message where time_created >= ? limit 1", time))

    def compactions(self, session: Session) -> list[Compaction]:
        """Recent turns outlive a compaction only as plain text, without what rode on them."""
        return [Compaction(id, kept or id, id) for id, kept in rows(self.db, COMPACTIONS, session.id)]

    @parsing()
    def memory_in(self, ids: Sequence[str]) -> list[str]:
        found = rows(self.db, HOLDING_MEMORY, json.dumps(ids), fence.TAG)
        if self._has_parts:
            found += rows(self.db, PARTS_HOLDING_MEMORY, json.dumps(ids), fence.TAG)
        return [text for (data,) in found for text in strings_in(json.loads(data))]

    def _parts(self, id: str) -> list[dict[str, Any]]:
        """A setting of OpenCode's moves a message's content to this table."""
        sql = "select data from session_part where message_id = ? order by ordinal"
        return [json.loads(data) for (data,) in rows(self.db, sql, id)] if self._has_parts else []


def part_from(part: dict[str, Any], done: bool) -> Text | Call:
    if part["type"] == "text":
        return Text(part["text"], done)
    state = part["state"]
    texts = [each["text"] for each in state.get("content") or () if each["type"] == "text"]
    output = "\n".join(text for text in texts if not EXIT_NOTE.fullmatch(text))
    return call_from(part["name"], state, output or (state.get("error") or {}).get("message", ""))
