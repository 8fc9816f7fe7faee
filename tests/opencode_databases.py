"""Writes sessions as OpenCode 1.19 and 2.2 do, and markers as the plugin does.

The tables have the hosts' own names, indexes and JSON, without the columns for titles, costs and sharing.
"""

import json
import os
from contextlib import contextmanager
from dataclasses import dataclass
from time import sleep

import apsw

from scrubjay.home import write_atomically
from scrubjay.record import now, to_millis

SESSION = """(
    id text primary key, project_id text not null, parent_id text, directory text not null, revert text,
    time_created integer not null, time_updated integer not null
)"""
TIMES = "time_created integer not null, time_updated integer not null"
TABLES = {
    1: f"""
        create table if not exists session {SESSION};
        create table if not exists message (
            id text primary key, session_id text not null references session on delete cascade,
            {TIMES}, data text not null);
        create table if not exists part (
            id text primary key, message_id text not null references message on delete cascade,
            session_id text not null, {TIMES}, data text not null);
        create index if not exists session_parent on session (parent_id);
        create index if not exists message_session on message (session_id, time_created, id);
        create index if not exists part_message on part (message_id, id);
    """,
    2: f"""
        create table if not exists session_v2 {SESSION};
        create table if not exists session_message (
            id text primary key, session_id text not null references session_v2 on delete cascade,
            type text not null, seq integer not null, {TIMES}, data text not null);
        create table if not exists session_part (
            message_id text not null references session_message on delete cascade, session_id text not null,
            ordinal integer not null, type text not null, call_id text, {TIMES}, data text not null,
            primary key (message_id, ordinal));
        create index if not exists session_v2_parent on session_v2 (parent_id);
        create index if not exists session_message_seq on session_message (session_id, seq);
    """,
}


class Clock:
    """One for ids and times, which both only go up."""

    now = 0

    def __next__(self):
        self.now += 1
        return self.now


CLOCK = Clock()


@dataclass
class Tool:
    name: str
    input: dict
    output: str = ""
    exit: int | None = None
    status: str = "completed"


def shell(command, output="", exit=0, status="completed"):
    return Tool("shell", {"command": command}, output, exit if status == "completed" else None, status)


class OpenCode:
    version: int
    sessions: str
    messages: str

    def __init__(self, path, directory, home):
        self.path, self.directory, self.home = path, directory, home
        if not path.exists() and not 0 < CLOCK.now < to_millis(now()) - 100_000:
            CLOCK.now = to_millis(now()) - 1_000_000
        self.db = apsw.Connection(str(path))
        self.db.set_busy_timeout(10_000)
        for pragma in (("journal_mode", "wal"), ("foreign_keys", 1), ("synchronous", 0)):
            self.db.pragma(*pragma)
        self.db.execute(TABLES[self.version])

    def close(self):
        self.db.close()

    def session(self, parent=None):
        time = next(CLOCK)
        self.insert(self.sessions, f"ses_{time}", "global", parent, str(self.directory), None, time, time)
        return f"ses_{time}"

    def turn(self, session, prompt, *parts, **marker):
        """A whole turn, marked as over. Returns the prompt's id."""
        id = self.unmarked(session, prompt, *parts)
        self.mark(session, id, **marker)
        return id

    def unmarked(self, session, prompt, *parts):
        """A turn that the plugin did not see."""
        id = self.prompt(session, prompt)
        for part in parts:
            self.reply(session, part)
        return id

    @contextmanager
    def at_present(self):
        """What is written inside has the real time, for a test that switches something off or on."""
        CLOCK.now = max(CLOCK.now, to_millis(now()))
        yield
        while to_millis(now()) <= CLOCK.now:
            sleep(0.001)

    def mark(self, session, message, **changes):
        # The plugin writes it just before the host stores the prompt, and again at idle.
        time = int(message.removeprefix("msg_")) if message else next(CLOCK)
        marker = {"message": message, "time": time, "ended": True, "pid": os.getpid(), "overrides": {}}
        if changes.get("ended") is False:
            # Or its process would seem younger than the turn.
            marker["time"] = to_millis(now())
        path = self.home.markers / f"{time}-marker.json"
        write_atomically(path, json.dumps({**self.address(session), **marker, **changes}))
        return path

    def address(self, session):
        return {"host": self.version, "database": str(self.path), "directory": str(self.directory), "session": session}

    def undo(self, session, message):
        """With no message, a redo."""
        revert = message and json.dumps({"messageID": message})
        self.db.execute(f"update {self.sessions} set revert = ? where id = ?", (revert, session))
        self.mark(session, None)

    def commit_undo(self, session, message):
        """What the next prompt does."""
        self.db.execute(f"delete from {self.messages} where session_id = ? and id >= ?", (session, message))
        self.db.execute(f"update {self.sessions} set revert = null where id = ?", (session,))

    def delete(self, session):
        self.db.execute(f"delete from {self.sessions} where id = ?", (session,))

    def fork(self, session):
        """Returns the new session and the id of its copy of the first prompt."""
        fork, copies = self.session(), []
        sql = f"select * from {self.messages} where session_id = ? order by id"
        for id, _, *rest in self.db.execute(sql, (session,)).fetchall():
            copies.append(f"msg_{next(CLOCK)}")
            self.insert(self.messages, copies[-1], fork, *rest)
            self.copy_parts(id, copies[-1], fork)
        return fork, copies[0]

    def copy_parts(self, id, copy, fork):
        pass

    def insert(self, table, *values):
        self.db.execute(f"insert or replace into {table} values ({', '.join('?' * len(values))})", values)

    def stamp(self, session, id=None):
        time = int(id.removeprefix("msg_")) if id else next(CLOCK)
        self.db.execute(f"update {self.sessions} set time_updated = ? where id = ?", (time, session))
        return f"msg_{time}", time


class OpenCode1(OpenCode):
    version, sessions, messages = 1, "session", "message"

    def prompt(self, session, text, files=(), aside=None):
        parts = [{"type": "text", "text": text}]
        parts += [{"type": "file", "mime": "text/plain", "source": {"type": "file", "path": file}} for file in files]
        parts += [{"type": "text", "text": aside, "synthetic": True}] if aside else []
        return self.message(session, {"role": "user", "summary": {"diffs": []}}, parts)

    def reply(self, session, *parts, done=True, id=None):
        written = [{"type": "step-start"}, {"type": "reasoning", "text": "Thinking it over."}]
        written += [self.part(part, done) for part in parts] + [{"type": "step-finish"}] * done
        return self.message(session, {"role": "assistant"}, written, done, id)

    def compact(self, session, summary):
        asked = self.message(session, {"role": "user"}, [{"type": "compaction", "auto": True}])
        info = {"role": "assistant", "summary": True, "finish": "stop", "parentID": asked}
        self.message(session, info, [self.part(summary, True)], done=True)
        self.message(session, {"role": "user"}, [{"type": "text", "text": "Continue if you can.", "synthetic": True}])

    def message(self, session, info, parts, done=False, id=None):
        id, time = self.stamp(session, id)
        data = {**info, "agent": "build", "time": {"created": time, **({"completed": time} if done else {})}}
        with self.db:
            self.insert("message", id, session, time, time, json.dumps(data))
            for part in parts:
                self.add_part(session, id, part)
        return id

    def add_part(self, session, message, part):
        time = next(CLOCK)
        self.insert("part", f"prt_{time}", message, session, time, time, json.dumps(part))

    def copy_parts(self, id, copy, fork):
        for (data,) in self.db.execute("select data from part where message_id = ? order by id", (id,)).fetchall():
            self.add_part(fork, copy, json.loads(data))

    def part(self, part, done):
        if isinstance(part, str):
            return {"type": "text", "text": part, "time": {"start": 1, **({"end": 2} if done else {})}}
        state = {"status": part.status, "input": part.input, "metadata": {"exit": part.exit}}
        state["error" if part.status == "error" else "output"] = part.output
        name = {"shell": "bash", "subagent": "task", "patch": "apply_patch"}.get(part.name, part.name)
        if name in ("read", "edit", "write"):
            state["input"] = {"filePath" if key == "path" else key: value for key, value in part.input.items()}
        return {"type": "tool", "tool": name, "callID": "call_0", "state": state}


class OpenCode2(OpenCode):
    version, sessions, messages = 2, "session_v2", "session_message"
    parts_apart = False

    def prompt(self, session, text, files=(), aside=None):
        id = self.message(session, "user", {"text": text, "files": [{"name": file} for file in files]})
        if aside:
            self.message(session, "synthetic", {"text": aside})
        return id

    def reply(self, session, *parts, done=True, id=None):
        content = [{"type": "reasoning", "text": "Thinking it over."}, *map(self.part, parts)]
        with self.db:
            id = self.message(session, "assistant", {"content": [] if self.parts_apart else content}, done, id)
            for ordinal, part in enumerate(content if self.parts_apart else []):
                self.insert("session_part", id, session, ordinal, part["type"], None, 1, 1, json.dumps(part))
        return id

    def compact(self, session, summary):
        self.message(session, "compaction", {"status": "completed", "summary": summary})

    def message(self, session, type, data, done=False, id=None):
        id, time = self.stamp(session, id)
        data = {"time": {"created": time, **({"completed": time} if done else {})}, **data}
        self.insert("session_message", id, session, type, time, time, time, json.dumps(data))
        return id

    def part(self, part):
        if isinstance(part, str):
            return {"type": "text", "text": part}
        state = {"status": part.status, "input": part.input, "metadata": {"exit": part.exit}}
        if part.status == "error":
            state["error"] = {"type": "unknown", "message": part.output}
        else:
            texts = [part.output, *([f"Exited with code {part.exit}"] if part.exit else [])]
            state["content"] = [{"type": "text", "text": text} for text in texts]
        return {"type": "tool", "id": "call_0", "name": part.name, "state": state}
