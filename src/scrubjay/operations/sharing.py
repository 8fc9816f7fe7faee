from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from scrubjay.operations.finding import Ids
from scrubjay.operations.operation import Arguments, OneOrMore, Operation, Reply
from scrubjay.record import ChosenKind

if TYPE_CHECKING:
    from scrubjay.memory import Memory

Personal = Annotated[bool, Field(description="Only with your own machines.")]


class Share(Ids):
    personal: Personal = False


class Always(Arguments):
    kinds: Annotated[list[ChosenKind], OneOrMore] = Field(
        [], description="With `personal` or `remove`, none means all."
    )
    personal: Personal = False
    everywhere: bool = Field(False, description="With `personal`: in every project, and in user scope.")
    remove: bool = Field(False, description="End the choice. What it has shared stays so.")


def share(memory: Memory, given: Share) -> Reply:
    records = memory.share(**given.own)
    return Reply({"ids": [each.id for each in records], "spaces": {each.id: each.shared for each in records}})


def share_always(memory: Memory, given: Always) -> Reply:
    return Reply(asdict(memory.share_always(**given.own, **({} if given.everywhere else given.place))))


def share_list(memory: Memory, _: Arguments) -> Reply:
    return Reply({"choices": list(map(asdict, memory.share_list()))})


def sync(memory: Memory, _: Arguments) -> Reply:
    return Reply(asdict(memory.sync()))


CHOICES = "choices: [{project, kinds, space}]"
TABLE: list[Operation[Any]] = [
    Operation("share", "Mark records for the hub.", Share, share, "{ids, spaces}"),
    Operation(
        "share_always",
        "Share your records of some kinds, both those there are and those to come.",
        Always,
        share_always,
        f"{{{CHOICES}, shared}}",
    ),
    Operation("share_list", "List the standing choices of what to share.", Arguments, share_list, f"{{{CHOICES}}}"),
    Operation("sync", "Pull from the hub and push to it, now.", Arguments, sync, "{pulled, pushed, problems}"),
]
