"""What the readers of other agents' transcripts share."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, StringConstraints

from scrubjay.capture.messages import Message
from scrubjay.record import EPOCH

Value = TypeVar("Value")

MAX_WAITING = 256
MCP_TOOL = re.compile(r"(?:mcp__)?(?:plugin_[^_]+_)?(.+?)__(.+)")


def plausible(time: datetime) -> datetime:
    if not 1970 < time.year < 3000:
        raise ValueError("should be between 1971 and 2999")
    return time if time.tzinfo else time.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(plausible)]
StrPath = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$", max_length=4096)]


def millis(time: datetime) -> int:
    return (time - EPOCH) // timedelta(milliseconds=1)


def mcp_name(name: str) -> str:
    """OpenCode joins a server's name and its tool's with one underscore."""
    return "_".join(match.groups()) if (match := MCP_TOOL.fullmatch(name)) else name


def text_in(content: object) -> str:
    """Both agents give either a string or a list of blocks, of which only some are text."""
    match content:
        case str():
            return content
        case {"text": str(text)}:
            return text
        case list():
            return "\n".join(filter(None, map(text_in, content)))
    return ""


class Waiting(dict[str, Value], Generic[Value]):
    """Calls that have no result yet. Some never get one, so the oldest make way."""

    def add(self, id: str, value: Value) -> None:
        self[id] = value
        if len(self) > MAX_WAITING:
            del self[next(iter(self))]


@dataclass(frozen=True)
class Subagent:
    start: int
    messages: Iterator[Message]


def merged(own: Iterator[Message], subagents: Iterable[Subagent]) -> Iterator[Message]:
    """What a subagent did for a turn that is not kept is not kept either."""
    copied = False
    for source, message in in_order([Subagent(0, own), *subagents]):
        if source == 0:
            copied = message.copied
        yield replace(message, delegated=True, copied=copied or message.copied) if source else message


def in_order(sources: list[Subagent]) -> Iterator[tuple[int, Message]]:
    """A file is opened only when its time comes: a session can have more subagents than a process may open files."""
    heads: list[tuple[int, int, Message | None]] = [(each.start, n, None) for n, each in enumerate(sources)]
    heapq.heapify(heads)
    while heads:
        _, source, message = heapq.heappop(heads)
        if message:
            yield source, message
        if following := next(sources[source].messages, None):
            heapq.heappush(heads, (following.time, source, following))
