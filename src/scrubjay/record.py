import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, get_args

RawKind = Literal["prompt", "reply", "run", "commit"]
KnowledgeKind = Literal["rule", "preference", "decision", "fact", "pattern", "fix", "change", "discovery", "summary"]
# Each of these has operations of its own. A `file` belongs to a skill, and a `message` to a thread.
ExtraKind = Literal["triple", "diary", "thread", "message", "skill", "file", "server", "session", "checkpoint"]
Kind = Literal[RawKind, KnowledgeKind, ExtraKind]
Scope = Literal["project", "user"]
Area = Literal["preferences", "workflow", "communication", "architecture", "decisions", "bugs", "setup"]
Origin = Literal["user", "agent", "tool", "web", "commit", "inferred", "teammate"]
Space = Literal["team", "personal"]
Status = Literal["active", "proposed", "superseded", "rejected", "erased", "working"]
Strategy = Literal["deterministic", "agentic"]
Drift = Literal["changed", "gone", "unmerged", "reverted"]
Flag = Literal[Drift, "superseded"]

KINDS: tuple[Kind, ...] = get_args(Kind)
KNOWLEDGE_KINDS: tuple[KnowledgeKind, ...] = get_args(KnowledgeKind)
EXTRA_KINDS: tuple[ExtraKind, ...] = get_args(ExtraKind)
# These are found when they are looked for, and are never given unasked.
UNRECALLED_KINDS: tuple[ExtraKind, ...] = ("thread", "message", "skill", "file", "server")
# The user's own are given to every session.
STANDING_KINDS: tuple[KnowledgeKind, ...] = ("rule", "preference")

# These change in place, or are part of something else.
UNSHARED_KINDS: tuple[ExtraKind, ...] = ("thread", "message", "file", "session", "checkpoint")
# What a standing choice can share. Talk, runs and commits go only one at a time.
ChosenKind = Literal[KnowledgeKind, "triple", "diary", "skill", "server"]

# What is said on one of these holds on every branch.
TRUNKS = ("main", "master", "trunk")

# Lower case, with no look-alikes: ids are read out and typed back by people and models.
ID_ALPHABET = b"0123456789abcdefghjkmnpqrstvwxyz"
ID_LETTERS = ID_ALPHABET * (256 // len(ID_ALPHABET))
ID_LENGTH = 12
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


# What other tools call our arguments, and so what models, scripts and files have.
OTHER_NAMES = {
    "kind": ["type"],
    "text": ["content"],
    "ids": ["id"],
    "area": ["room"],
    "scope": ["wing"],
    "source": ["source_file"],
    "records": ["items", "memories"],
}


def as_scope(given: object) -> object:
    """As in `wing_user`."""
    return given.removeprefix("wing_") if isinstance(given, str) else given


def new_id() -> str:
    return secrets.token_bytes(ID_LENGTH).translate(ID_LETTERS).decode()


def now() -> datetime:
    return datetime.now(UTC)


def to_millis(time: datetime) -> int:
    return (time - EPOCH) // MILLISECOND


def from_millis(millis: int) -> datetime:
    return EPOCH + timedelta(milliseconds=millis)


@dataclass(frozen=True)
class Anchor:
    """A file, or a symbol in it, as it was when a record was made."""

    path: str
    symbol: str | None = None
    digest: str | None = None


@dataclass(frozen=True, kw_only=True)
class Draft:
    """What a source knows about a record. It may still hold secrets."""

    kind: Kind
    text: str
    origin: Origin
    source: str
    id: str = field(default_factory=new_id)
    scope: Scope = "project"
    name: str | None = None
    title: str | None = None
    area: Area | None = None
    importance: float | None = None
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    branch: str | None = None
    revision: str | None = None
    """The commit that was checked out."""
    data: dict[str, Any] = field(default_factory=dict)
    session: str | None = None
    turn: str | None = None
    parent: str | None = None
    ref: str | None = None
    source_file: str | None = None
    """The file that it was imported from."""
    status: Status = "active"
    happened_at: datetime = field(default_factory=now)
    valid_until: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Record(Draft):
    """One thing remembered: a prompt, a reply, a tool run, a commit, or a piece of knowledge."""

    project: str | None
    stored_at: datetime
    author: str | None = None
    """Of a teammate's record."""
    shared: Space | None = None
    seq: int | None = None
    approved_at: datetime | None = None
    activated_at: datetime | None = None
    trashed_at: datetime | None = None
    used_at: datetime | None = None
    pinned_at: datetime | None = None
    flags: tuple[Flag, ...] = ()
    """Why it may be out of date for whoever asked. Never stored."""

    @property
    def is_users_word(self) -> bool:
        return self.origin == "user" or self.approved_at is not None

    @property
    def was_said_by_user(self) -> bool:
        """Also true of their own sentence, where it was we who chose to keep it."""
        return self.is_users_word or self.data.get("by") == "user"

    @property
    def was_settled_by_user(self) -> bool:
        """Also true of a model's words that they agreed to."""
        return self.was_said_by_user or "accepted" in self.data

    @property
    def is_observation(self) -> bool:
        """A language model wrote it, from a turn."""
        return self.origin == "inferred" and self.kind != "summary" and "model" in self.data

    @property
    def has_ended(self) -> bool:
        return self.kind == "triple" and self.valid_until is not None and self.valid_until <= now()

    @property
    def is_in_sight(self) -> bool:
        return self.status in ("active", "superseded") and self.trashed_at is None
