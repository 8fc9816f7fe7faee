"""What a member and a hub say to each other. Times are milliseconds since 1970."""

import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from scrubjay.record import ID_LENGTH, Scope, Space

PUSH, PULL = "/v1/push", "/v1/pull"
MAX_CHANGES, MAX_LINKS, MAX_BODY_BYTES, MAX_CONTENT_CHARS = 1000, 1000, 16_000_000, 2_000_000
MAX_SEQ = 1 << 62
# Only for a record of one's own, since they put it out of date for everyone.
REPLACING = "revises", "supersedes"
LOCAL_RELATIONS = "repeats", "stands_with", "observes"

Id = Annotated[str, Field(pattern=rf"^[0-9A-Za-z]{{{ID_LENGTH}}}$")]
Label = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
Name = Annotated[str, Field(max_length=64, pattern=r"^\w[\w.@+-]*( [\w.@+-]+)*$")]
# From the year 1000 to 9998.
Time = Annotated[int, Field(ge=-30_610_224_000_000, le=253_370_764_800_000)]
Seq = Annotated[int, Field(ge=0, le=MAX_SEQ)]


class Message(BaseModel):
    model_config = ConfigDict(defer_build=True)


def may_travel(relation: str) -> str:
    if relation in LOCAL_RELATIONS:
        raise ValueError("is for each machine to draw by itself")
    return relation


class Link(NamedTuple):
    relation: Annotated[str, Field(pattern=r"^\w{1,40}$"), AfterValidator(may_travel)]
    dst: Id
    weight: Annotated[float, Field(ge=0, le=1)]


class State(Message):
    """All of a record that can change. Its words cannot: an edit is a new record that `revises` it."""

    trashed_at: Time | None = None
    until: Time | None = None
    """When a fact ends, or when a note was corrected in words that were not shared."""
    links: Annotated[list[Link], Field(max_length=MAX_LINKS)] = []


class Item(Message):
    id: Id
    space: Space
    scope: Scope
    project: Label
    remote: Label | None = None
    content: Annotated[str, Field(max_length=MAX_CONTENT_CHARS, pattern=r"^[^\x00]*$")] | None = None
    state: State | None
    """None once it is erased."""
    edition: Seq = 0
    """How often it has changed. After a hub was restored from a backup, this tells who has the later word."""

    @property
    def trashed_at(self) -> int | None:
        return self.state.trashed_at if self.state else None


class Change(Item):
    base: Seq = 0
    """The entry that the member last saw of this record. A change to an older one is stale."""


class Entry(Item):
    seq: Seq
    author: Name


class Member(Message):
    name: Name
    admin: bool = False
    read_only: bool = False
    projects: list[Label] = []
    """With none, all."""


class Push(Message):
    seen: Seq = 0
    """The last `head` that the member was told. A hub that was restored from a backup will not know it."""
    changes: Annotated[list[Change], Field(max_length=MAX_CHANGES)]


class Outcome(Message):
    """With neither, the change was stale."""

    seq: Seq | None = None
    edition: Seq = 0
    refused: Label | None = None


class Pushed(Message):
    head: Seq
    outcomes: list[Outcome]


class Pull(Message):
    seen: Seq = 0
    after: Seq = 0


class Pulled(Message):
    member: Member
    head: Seq
    entries: list[Entry]
    after: Seq
    """Where the next pull begins. It is `head` when there is no more."""


def name_in(remote: str) -> str:
    return re.split(r"[/\\]", remote)[-1].removesuffix(".git")


def is_path(remote: str) -> bool:
    """Another machine may have the same repository at another one."""
    return bool(re.match(r"[/\\]|[A-Za-z]:", remote))
