"""What a session's model can see, read from OpenCode: our own notes would be misled by a fork, an undo or a delay."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

from scrubjay import fence
from scrubjay.capture.opencode.transcript import Reader, Session
from scrubjay.recall.context import InView
from scrubjay.record import from_millis


@dataclass(frozen=True)
class Sight:
    view: InView
    compacted: bool
    is_subagent: bool


def look(reader: Reader, session: Session, carried: Mapping[str, str], summarised_to: str | None = None) -> Sight:
    """`carried` is what the plugin appends to each summary, where the host keeps that apart from the messages.

    `summarised_to` is the last message of a compaction that is still under way.
    """
    timeline = reader.timeline(session)
    readable = remembering = list(timeline)
    compactions = {each.id: each for each in reader.compactions(session) if each.id in timeline}
    compaction = next(iter(compactions.values()), None)
    if summarised_to in timeline:
        readable = remembering = starting(readable, summarised_to)[1:]
        # OpenCode 1's summariser is not shown earlier compactions, two messages each, but they are dropped too.
        while readable and readable[0] in compactions:
            readable = remembering = readable[2:]
    elif compaction:
        kept_from = compaction.kept_from if compaction.kept_from in timeline else compaction.id
        memory_from = compaction.memory_from if compaction.memory_from in timeline else compaction.id
        readable, remembering = starting(readable, kept_from), starting(readable, memory_from)
    compacted = len(readable) < len(timeline)
    since = min((timeline[id] for id in readable), default=max(timeline.values(), default=0) + 1)
    times = frozenset(timeline[id] for id in readable)
    view = InView(session.id, from_millis(since if compacted else session.created), times)
    texts = [*reader.memory_in(remembering), carried.get(compaction.id, "") if compaction else ""]
    return Sight(reduce(InView.showing, texts, view), compacted, session.parent is not None)


def starting(ids: list[str], first: str) -> list[str]:
    return ids[ids.index(first) :]


def last_recall(reader: Reader, session: Session) -> dict[str, str]:
    """The entries that rode on the prompt of the turn under way, word for word."""
    for id in reversed(reader.timeline(session)):
        if (message := reader.message(id)) and message.role == "user":
            return fence.recalled("\n".join(reader.memory_in([id])))
    return {}
