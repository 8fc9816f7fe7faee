"""Writes sessions as Claude Code and Codex do."""

import json
from datetime import UTC, datetime
from itertools import count
from uuid import uuid4

from hypothesis import strategies as st

from scrubjay.capture.messages import Text
from scrubjay.capture.runs import Call

CLOCK = count(1_780_000_000_000, 2000)


def iso(millis):
    return datetime.fromtimestamp(millis / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def uuid7():
    time = f"{next(CLOCK):012x}"
    return f"{time[:8]}-{time[8:]}-7{str(uuid4())[15:]}"


class Log:
    def append(self, line):
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.file.open("ab") as file:
            file.write(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n")

    def lines(self):
        return [json.loads(line) for line in self.file.read_bytes().splitlines()]


class Claude(Log):
    def __init__(self, folder, directory):
        self.id, self.last = str(uuid4()), None
        self.file = folder / "projects" / "-shop" / f"{self.id}.jsonl"
        self.common = {"isSidechain": False, "cwd": str(directory), "sessionId": self.id}

    def line(self, type, **fields):
        link = {"parentUuid": self.last, "uuid": str(uuid4()), "timestamp": iso(next(CLOCK))}
        self.append({"type": type, **link, **self.common, **fields})
        self.last = link["uuid"]
        return self.last

    def user(self, content, **fields):
        return self.line("user", message={"role": "user", "content": content}, **fields)

    def block(self, block, model="a-model"):
        return self.line("assistant", message={"role": "assistant", "model": model, "content": [block]})

    def reply(self, text):
        return self.block({"type": "text", "text": text})

    def use(self, name, **input):
        id = f"toolu_{uuid4().hex}"
        self.block({"type": "tool_use", "id": id, "name": name, "input": input})
        return id

    def result(self, id, content, **fields):
        return self.user([{"type": "tool_result", "tool_use_id": id, "content": content, **fields}])

    def subagent(self, name="a1", beside=False):
        other = Claude(self.file.parent, "")
        other.common = {**self.common, "isSidechain": True, "agentId": name}
        other.file = (self.file.parent if beside else self.file.with_suffix("") / "subagents") / f"agent-{name}.jsonl"
        return other


class Codex(Log):
    def __init__(self, folder, directory, paginated=True, id=None, day="01", **meta):
        self.folder, self.directory, self.paginated = folder, directory, paginated
        self.rollout = uuid7()
        self.id = id or self.rollout
        name = f"rollout-2026-06-{day}T10-00-00-{self.id}{f'_{self.rollout}' if id else ''}.jsonl"
        self.file = folder / "sessions" / "2026" / "06" / day / name
        self.ordinal = meta.get("history_base", {}).get("end_ordinal_exclusive", 0)
        self.line("session_meta", id=self.id, timestamp=iso(next(CLOCK)), cwd=str(directory), **meta)

    def line(self, kind, **payload):
        ordinal = {"ordinal": self.ordinal} if self.paginated else {}
        self.append({"timestamp": iso(next(CLOCK)), **ordinal, "type": kind, "payload": payload})
        self.ordinal += 1

    def item(self, type, **fields):
        self.line("event_msg", type="item_completed", item={"type": type, "id": str(uuid4()), **fields})

    def said(self, role, text):
        self.line("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])

    def user(self, text, turn=uuid7):
        self.line("event_msg", type="task_started", turn_id=turn())
        self.said("user", text)
        if self.paginated:
            self.item("UserMessage", content=[{"type": "text", "text": text}])
        else:
            self.line("event_msg", type="user_message", message=text)

    def reply(self, text):
        if self.paginated:
            self.item("AgentMessage", content=[{"type": "Text", "text": text}])
        else:
            self.line("event_msg", type="agent_message", message=text)
        self.said("assistant", text)

    def use(self, name, given, **fields):
        id = f"call_{uuid4().hex}"
        custom = {"type": "custom_tool_call", "input": given}
        form = custom if isinstance(given, str) else {"type": "function_call", "arguments": json.dumps(given)}
        self.line("response_item", name=name, call_id=id, **form, **fields)
        return id

    def result(self, id, output):
        self.line("response_item", type="function_call_output", call_id=id, output=output)

    def position(self):
        return {"thread_id": self.rollout, "end_ordinal_exclusive": self.ordinal}

    def another(self, **meta):
        return Codex(self.folder, self.directory, self.paginated, **meta)

    def subagent(self, **meta):
        return self.another(source={"subagent": {"thread_spawn": {"parent_thread_id": self.id}}}, **meta)


def read(agent, path):
    """Each session's messages, when nothing in them is faulty."""
    faults = []
    sessions = {each.session: list(each.messages) for each in agent.transcripts(path, faults)}
    assert faults == []
    return sessions


def words(messages):
    return [part.text for each in messages for part in each.parts if isinstance(part, Text) and not each.copied]


def typed(messages):
    return words(each for each in messages if each.role == "user" and not each.templated and not each.delegated)


def calls(messages):
    return [part for each in messages for part in each.parts if isinstance(part, Call)]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.sampled_from(["\ud83d", "\0", "..", "user"]),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from(["type", "text", "id"]), values),
    max_leaves=4,
)


def damaged(data, value):
    """With one of its values, at any depth, replaced by any other."""
    if not value or not isinstance(value, dict | list) or data.draw(st.integers(0, 5)) == 5:
        return data.draw(VALUES)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = damaged(data, value[key])
    return copy
