"""For a person who looks through memory."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pydantic import Field

from scrubjay import fence
from scrubjay.operations.finding import MAX_IDS, Ids, listing
from scrubjay.operations.operation import Arguments, Name, Operation, PathName, Reply
from scrubjay.record import Record

if TYPE_CHECKING:
    from scrubjay.memory import Memory


class Show(Arguments):
    id: Name


class Blame(Arguments):
    file: PathName = Field(description="Or a folder. A relative one is from `directory`.")
    limit: int = Field(20, ge=1, le=MAX_IDS)


class Pin(Ids):
    remove: bool = False


class Stats(Arguments):
    days: int = Field(30, ge=1, le=366)


def brief(record: Record) -> dict[str, Any]:
    return listing(record, fence.shorten(record.text, fence.SNIPPET_CHARS))


def show(memory: Memory, given: Show) -> Reply:
    shown = memory.show(given.id, directory=given.any_place["directory"])
    lists = {name: list(map(brief, getattr(shown, name))) for name in ("turn", "earlier", "later")}
    links = [
        {**brief(each.record), "relation": each.relation, "direction": each.direction, "weight": each.weight}
        for each in shown.links
    ]
    return Reply({"record": vars(shown.record), **lists, "links": links})


def blame(memory: Memory, given: Blame) -> Reply:
    return Reply({"records": list(map(brief, memory.blame(**given.own, **given.place)))})


def pin(memory: Memory, given: Pin) -> Reply:
    memory.pin(**given.own)
    return Reply({"ids": given.ids})


def stats(memory: Memory, given: Stats) -> Reply:
    return Reply(asdict(memory.stats(**given.own, **given.any_place)))


TABLE: list[Operation[Any]] = [
    Operation(
        "show",
        "Give a record with its source turn, its corrections and its links.",
        Show,
        show,
        "{record, turn, earlier, later, links: [{id, kind, snippet, relation, direction, weight, ...}]}",
    ),
    Operation(
        "blame",
        "List what is known about a file: its notes, and then its commits and edits.",
        Blame,
        blame,
        "{records: [{id, kind, snippet, flags, ...}]}",
    ),
    Operation("pin", "Put records in every briefing, or take them out.", Pin, pin, "{ids}"),
    Operation(
        "stats",
        "Count records, recalls and tokens by day. With no project named, of them all.",
        Stats,
        stats,
        "{days: [{day, records, prompts, recalls, tokens_injected, tokens_spent}], kinds}",
    ),
]
