from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

from scrubjay import fence
from scrubjay.record import Record
from scrubjay.search.query import plain

CHARS_PER_TOKEN = 4


@dataclass(frozen=True)
class Context:
    """Fenced text for a model, and the records in it. Empty is silence."""

    text: str = ""
    ids: tuple[str, ...] = ()
    warning: str | None = None
    """If an agentic search was asked for and fell short, why."""

    @property
    def said(self) -> dict[str, Any]:
        return {"text": self.text, "ids": self.ids}

    @property
    def tokens(self) -> int:
        """An estimate. Chinese and Japanese take about a token for each character, which is three bytes."""
        return -(-len(self.text.encode()) // CHARS_PER_TOKEN)

    def __add__(self, other: Self) -> "Context":
        return Context("\n".join(filter(None, [self.text, other.text])), self.ids + other.ids, other.warning)


@dataclass(frozen=True)
class InView:
    """What a session's model can already see, and so must not be given."""

    session: str | None = None
    since: datetime | None = None
    """Its own words from this time on. None is all of them."""
    times: frozenset[int] = frozenset()
    """When each message in view was written. A fork's copies have new ids, but keep their times."""
    ids: frozenset[str] = frozenset()
    briefed: bool = False

    def holds(self, record: Record) -> bool:
        is_own = record.session is not None and record.session == self.session
        return record.id in self.ids or (is_own and (self.since is None or record.happened_at >= self.since))

    def showing(self, text: str) -> "InView":
        fences = list(fence.read(text))
        ids = self.ids.union(*(ids for _, ids in fences))
        return replace(self, ids=ids, briefed=self.briefed or any(purpose == "briefing" for purpose, _ in fences))


@dataclass
class Page:
    """Fills a fence up to a size in bytes, by which tokens are estimated."""

    purpose: fence.Purpose
    limit: int
    lines: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    said: list[str] = field(default_factory=list)

    def says(self, text: str) -> bool:
        words = plain(text)
        return any(words in each for each in self.said) if words else False

    @property
    def room(self) -> int:
        return self.limit - len(fence.wrap(self.purpose, self.lines).encode())

    def add(self, record: Record, text: str, heading: str | None = None) -> None:
        lines = [heading] if heading and heading not in self.lines else []
        lines.append(fence.entry(record, text))
        if sum(len(line.encode()) + 1 for line in lines) <= self.room:
            self.lines += lines
            self.ids.append(record.id)
            self.said.append(plain(text))

    def context(self) -> Context:
        return Context(fence.wrap(self.purpose, self.lines), tuple(self.ids)) if self.ids else Context()
