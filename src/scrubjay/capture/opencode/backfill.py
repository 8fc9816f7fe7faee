"""OpenCode's sessions from before the plugin was there, or from while it was broken."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from scrubjay.capture.history import Placed, import_sessions
from scrubjay.capture.loader import Loader
from scrubjay.capture.messages import Message, Text, Transcript
from scrubjay.capture.off import OffFile
from scrubjay.capture.opencode.database import Listing, listings, open_reader
from scrubjay.capture.opencode.ledger import is_replay
from scrubjay.capture.opencode.markers import marked_messages
from scrubjay.capture.opencode.templates import Templates
from scrubjay.capture.opencode.transcript import Reader, Session
from scrubjay.capture.opencode.turns import SOURCE, turn_name
from scrubjay.errors import Unreadable
from scrubjay.repository import Place
from scrubjay.store import Store


@dataclass(frozen=True)
class Backfill:
    loader: Loader
    markers: Path
    place_of: Callable[[Listing], Place | None]
    """None leaves the session out."""

    def run(self, databases: list[Path], since: int = 0) -> None:
        found: list[Listing] = []
        for path in databases:
            try:
                found += [listing for listing in listings(path) if listing.active_at >= since]
            except Unreadable as error:
                self.loader.result.problems.append(str(error))
        found.sort(key=lambda listing: (listing.active_at, listing.host), reverse=True)
        import_sessions(self.loader, self._placed(found), self._is_left_to_capture)

    def _placed(self, found: list[Listing]) -> Iterator[Placed]:
        for listing in found:
            if place := self.place_of(listing):
                messages, turns = messages_of(listing), turn_name(listing.host, "")
                yield Transcript(SOURCE, listing.id, listing.directory, listing.mark, messages, turns=turns), place

    def _is_left_to_capture(self, transcript: Transcript, prompt: Message) -> bool:
        return is_left_to_capture(self.loader.store, self.loader.off, self.markers, transcript.session, prompt)


def is_left_to_capture(store: Store, off: OffFile, markers: Path, session: str, prompt: Message) -> bool:
    """Only its marker knows a turn's settings. The marker is looked for first, as it goes once the turn is noted."""
    first, last = off.read().withheld.get(session, (1, 0))
    return (
        first <= prompt.time <= last
        or prompt.id in marked_messages(markers)
        or store.marks.get(f"turn/{prompt.id}") is not None
    )


def messages_of(listing: Listing) -> Iterator[Message]:
    """With those of its subagents, since each may echo what the other has seen."""
    with open_reader(listing.database, listing.host) as reader:
        family = filter(None, map(reader.session, listing.family))
        templates = Templates(listing.directory)
        each = [own_messages(reader, session, session.id != listing.id, templates) for session in family]
        yield from heapq.merge(*each, key=lambda message: message.time)


def own_messages(reader: Reader, session: Session, delegated: bool, templates: Templates) -> Iterator[Message]:
    previous = turn = None
    for id in reader.timeline(session):
        if (message := reader.message(id)) is None:
            continue
        if message.role == "user" and is_replay(reader, message, previous, turn):
            message = replace(message, role="other", parts=())
        elif message.role == "user":
            text, turn = "\n".join(part.text for part in message.parts if isinstance(part, Text)), id
            message = replace(message, templated=not delegated and templates.gave(text))
        previous = id
        yield replace(message, delegated=delegated, copied=message.time < session.created)
