"""Keeping memory true: proposals, guards, and what needs a person's eye."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from scrubjay import fence
from scrubjay.operations.finding import MAX_IDS, MODEL_CHARS, Ids, showing
from scrubjay.operations.operation import Arguments, Name, OneOrMore, Operation, Reply
from scrubjay.record import Record

if TYPE_CHECKING:
    from scrubjay.memory import Memory
    from scrubjay.memory.auditing import Audit

PREVIEW_CHARS = 200
ALL_WELL = "No conflicts, duplicates, superseded or stale records."
NO_GUARDS = "No guard binds here."


class Review(Arguments):
    approve: Annotated[list[Name], OneOrMore] = Field([], max_length=MAX_IDS)
    reject: Annotated[list[Name], OneOrMore] = Field([], max_length=MAX_IDS)


class Auditing(Arguments):
    limit: int = Field(50, ge=1, le=MAX_IDS, description="Of each sort.")


class Resolve(Arguments):
    earlier: Name
    later: Name
    keep: Literal["later", "earlier", "both"]


def resolve(memory: Memory, given: Resolve) -> Reply:
    memory.resolve(**given.own)
    return Reply({})


def review(memory: Memory, given: Review) -> Reply:
    return Reply({"proposed": list(map(vars, memory.review(**given.own, **given.any_place)))})


def audit(memory: Memory, given: Auditing) -> Reply:
    found, lines, room = memory.audit(**given.own, **given.place), list[str](), MODEL_CHARS
    for heading, records in findings(found):
        entries = [f"{heading}:", *(fence.entry(each, fence.preview(each.text, PREVIEW_CHARS)) for each in records)]
        if (room := room - sum(map(len, entries))) < 0:
            lines.append("More did not fit.")
            break
        lines += entries
    return Reply(asdict(found), fence.wrap("search", lines) if lines else ALL_WELL)


def findings(found: Audit) -> Iterator[tuple[str, list[Record]]]:
    """For a terminal and a model alike."""
    sorts = {"Conflict": found.conflicts, "Duplicate": found.duplicates, "Superseded": found.superseded}
    for heading, pairs in sorts.items():
        yield from ((heading, [pair.earlier, pair.later]) for pair in pairs)
    yield from (("Stale", [record]) for record in found.stale)


def guard_list(memory: Memory, given: Arguments) -> Reply:
    guards = memory.guard_list(**given.place)
    return showing(
        {"guards": list(map(vars, guards))}, [(each, f"{each.text}\n{each.title}") for each in guards], NO_GUARDS
    )


def guard_lift(memory: Memory, given: Ids) -> Reply:
    memory.guard_lift(given.ids)
    return Reply({"ids": given.ids})


TABLE: list[Operation[Any]] = [
    Operation(
        "review",
        "Approve or reject proposals, and list those that are left. With no project named, in every project.",
        Review,
        review,
        "{proposed: [{id, text, title, kind, origin, scope, project, ...}]}",
    ),
    Operation(
        "audit",
        "List records that conflict, repeat or supersede each other, and notes that git has left behind.",
        Auditing,
        audit,
        "{conflicts: [{earlier, later}], duplicates: [...], superseded: [...], stale: [{id, text, flags, ...}]}",
        for_model="reads",
    ),
    Operation("resolve", "Settle a conflict. What is not kept is superseded.", Resolve, resolve, "{}"),
    Operation(
        "guard_list",
        "List the user's rules that stop a command or an edit.",
        Arguments,
        guard_list,
        "{guards: [{id, text, title, happened_at, ...}]}",
        for_model="reads",
    ),
    Operation("guard_lift", "Lift guards. Approving one's id puts it back.", Ids, guard_lift, "{ids}"),
]
