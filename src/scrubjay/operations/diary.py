from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pydantic import AliasChoices, Field

from scrubjay.operations.finding import MAX_IDS, showing
from scrubjay.operations.operation import (
    Arguments,
    Moment,
    Name,
    Operation,
    Reply,
)
from scrubjay.operations.records import Tags, saved

if TYPE_CHECKING:
    from scrubjay.memory import Memory


class Write(Arguments):
    text: str = Field(validation_alias=AliasChoices("text", "content", "entry"))
    agent: Name | None = Field(None, description="Any name to read it back by.")
    tags: Tags = []


class Read(Arguments):
    agent: Name | None = None
    since: Moment = None
    until: Moment = None
    limit: int = Field(20, ge=1, le=MAX_IDS)
    offset: int = Field(0, ge=0)


def diary_write(memory: Memory, given: Write) -> Reply:
    entry = memory.diary_write(**given.own, **given.place)
    return Reply({"id": entry.id, "text": entry.text}, saved([entry]))


def diary_read(memory: Memory, given: Read) -> Reply:
    found = [(each, each.data.get("agent")) for each in memory.diary_read(**given.own, **given.any_place)]
    entries = [
        {name: getattr(each, name) for name in ("id", "text", "tags", "project", "origin", "happened_at")}
        | {"agent": agent}
        for each, agent in found
    ]
    shown = [(each, f"({agent}) {each.text}" if agent else each.text) for each, agent in found]
    return showing({"entries": entries}, shown, "The diary has no such entry.")


TABLE: list[Operation[Any]] = [
    Operation("diary_write", "Write a short note of work done.", Write, diary_write, "{id, text}", "adds"),
    Operation(
        "diary_read",
        "Read the diary, newest first.",
        Read,
        diary_read,
        "{entries: [{id, text, agent, tags, project, origin, happened_at}]}",
        "reads",
    ),
]
