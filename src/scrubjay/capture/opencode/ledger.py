import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from scrubjay.capture.messages import Message
from scrubjay.capture.opencode.transcript import Reader, Session
from scrubjay.capture.scribe import listen
from scrubjay.privacy import Door
from scrubjay.privacy.private import Echoes
from scrubjay.settings import Settings

MAX_SESSIONS = 256


@dataclass
class Ledger:
    """What has been read of one session. It holds private text, so it is never saved, only made anew."""

    echoes: Echoes
    turns: dict[str, str] = field(default_factory=dict)
    """For each message, the first message of its turn."""
    unfinished: set[str] = field(default_factory=set)
    stored: set[str] = field(default_factory=set)

    def read_on(self, reader: Reader, ids: Iterable[str], settings: Settings) -> None:
        door, turn, previous = Door(settings, self.echoes), None, None
        for id in ids:
            if (id not in self.turns or id in self.unfinished) and (message := reader.message(id)):
                listen(door, message)
                replayed = message.role == "user" and is_replay(reader, message, previous, turn)
                self.turns[id] = id if (message.role == "user" and not replayed) or turn is None else turn
                if replayed:
                    self.stored.add(id)
                (self.unfinished.discard if message.done else self.unfinished.add)(id)
            turn, previous = self.turns.get(id, turn), id


def is_replay(reader: Reader, prompt: Message, previous: str | None, turn: str | None) -> bool:
    """When a request overflows, OpenCode 1 compacts and then sends the turn's prompt again, as a new message."""
    before = reader.message(previous) if previous else None
    first = reader.message(turn) if turn and before and before.role == "summary" else None
    return first is not None and first.parts == prompt.parts


@dataclass(frozen=True)
class Reading:
    session: Session
    timeline: dict[str, int]
    """With what has been undone but not yet deleted, since a redo may bring it back."""
    ledger: Ledger

    def turn_at(self, time: int) -> str | None:
        return next((self.ledger.turns[id] for id, at in reversed(self.timeline.items()) if at <= time), None)


def lineage_of(reader: Reader, session: Session) -> list[Session]:
    """The session and those above it, from the top down."""
    lineage = [session]
    while (id := lineage[0].parent) and (parent := reader.session(id)) and parent not in lineage:
        lineage.insert(0, parent)
    return lineage


class Ledgers:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._ledgers: dict[tuple[str, str], Ledger] = {}

    def read(self, reader: Reader, session: Session, settings: Settings) -> list[Reading]:
        """A subagent hears what its parent has heard."""
        lineage = lineage_of(reader, session)
        with self.lock:
            if len(self._ledgers) > MAX_SESSIONS:
                self._ledgers.clear()
            root = lineage[0].id
            echoes = self._ledgers.setdefault((root, root), Ledger(Echoes())).echoes
            readings = [
                Reading(
                    each,
                    reader.timeline(replace(each, undone_from=None)),
                    self._ledgers.setdefault((root, each.id), Ledger(echoes)),
                )
                for each in lineage
            ]
            for reading in readings:
                reading.ledger.read_on(reader, reading.timeline, settings)
            return readings
