"""What the readers of both versions' databases share."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Protocol

import apsw

from scrubjay.capture.messages import Message
from scrubjay.capture.runs import Call


@dataclass(frozen=True)
class Session:
    id: str
    parent: str | None
    created: int
    undone_from: str | None
    """An undo is only noted at first. The next prompt deletes this message and those after it."""


@dataclass(frozen=True)
class Compaction:
    id: str
    kept_from: str
    """The first message that the model can still read."""
    memory_from: str
    """The first message that still has the memory that rode on it."""


class Reader(Protocol):
    db: apsw.Connection
    sessions: str
    messages: str
    """The names of the tables."""

    def session(self, id: str) -> Session | None: ...

    def timeline(self, session: Session) -> dict[str, int]:
        """Each message's time, in order, without those that have been undone."""

    def message(self, id: str) -> Message | None: ...

    def has_messages_since(self, time: int) -> bool:
        """In any session."""

    def compactions(self, session: Session) -> list[Compaction]:
        """Those that succeeded, newest first."""

    def memory_in(self, ids: Sequence[str]) -> list[str]:
        """Every text in these messages that holds memory."""


class UnknownForm(Exception):
    pass


@contextmanager
def parsing() -> Iterator[None]:
    """Around the readers alone, so that no fault of our own is blamed on OpenCode."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise UnknownForm from error


@parsing()
def session_from(db: apsw.Connection, table: str, id: str) -> Session | None:
    for parent, created, revert in rows(db, f"select parent_id, time_created, revert from {table} where id = ?", id):
        return Session(id, parent, created, json.loads(revert or "{}").get("messageID"))
    return None


def rows(db: apsw.Connection, sql: str, *values: str | int) -> list[Any]:
    return db.execute(sql, values).fetchall()


def until(messages: list[tuple[str, int]], stop: str | None) -> dict[str, int]:
    return dict(takewhile(lambda message: message[0] != stop, messages))


def unquoted(prompt: str) -> str:
    """`opencode run` puts a prompt that has spaces in double quotes, and escapes those within."""
    prompt = prompt.strip()
    inner = prompt[1:-1]
    if prompt[:1] == prompt[-1:] == '"' and " " in inner and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return prompt


def call_from(name: str, state: dict[str, Any], output: str) -> Call:
    arguments, exit = state.get("input"), (state.get("metadata") or {}).get("exit")
    return Call(
        name,
        arguments if isinstance(arguments, dict) else {},
        output,
        exit=exit if isinstance(exit, int) else None,
        failed=state["status"] == "error",
        done=state["status"] in ("completed", "error"),
    )


def strings_in(value: object) -> list[str]:
    match value:
        case str():
            return [value]
        case dict():
            return strings_in(list(value.values()))
        case list():
            return [text for each in value for text in strings_in(each)]
    return []
