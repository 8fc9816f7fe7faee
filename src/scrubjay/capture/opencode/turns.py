"""Stores the turn that a marker names."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from scrubjay.capture.fixes import LOOK_BACK
from scrubjay.capture.intake import rules_in
from scrubjay.capture.knowledge import Noticer
from scrubjay.capture.off import Pauses
from scrubjay.capture.opencode.ledger import Reading
from scrubjay.capture.opencode.markers import Marker
from scrubjay.capture.opencode.outcome import Capture
from scrubjay.capture.opencode.transcript import Reader, Session
from scrubjay.capture.scribe import Scribe
from scrubjay.privacy import Clean
from scrubjay.record import Draft, now, to_millis
from scrubjay.store import Filter, Store

SOURCE = "opencode"


def turn_name(host: int, message: str) -> str:
    """With the host, because a session that both versions have carried on lacks each one's turns in the other."""
    return f"{host}/{message}"


def follow_undo(store: Store, host: int, reader: Reader, root: Session) -> None:
    present = {turn_name(host, id) for id in reader.timeline(root)}
    stored = {turn for turn in store.records.turns(root.id) if turn.startswith(turn_name(host, ""))}
    store.records.set_undone(root.id, stored - present, undone=True)
    store.records.set_undone(root.id, stored & present, undone=False)
    store.versions.follow_undo(root.id)


@dataclass(frozen=True)
class Turn:
    marker: Marker
    lineage: list[Reading]

    @property
    def first(self) -> str | None:
        """The message that it began with, in the marker's own session."""
        own = self.lineage[-1]
        first = own.ledger.turns.get(self.marker.message or "")
        return first if first in own.timeline else None

    @property
    def prompt(self) -> str | None:
        """A subagent's work belongs to the turn that it was done for, and is undone with it."""
        root, own, first = self.lineage[0], self.lineage[-1], self.first
        return first if first is None or own is root else root.turn_at(own.timeline[first])

    @property
    def messages(self) -> list[str]:
        own, first = self.lineage[-1], self.first
        return [id for id in own.timeline if own.ledger.turns[id] == first]

    def store_in(self, store: Store, reader: Reader, scribe: Scribe, pauses: Pauses, over: bool) -> Capture:
        """Storing a part again changes nothing."""
        own, ids = self.lineage[-1], self.messages
        if not (self.prompt and (prompt := reader.message(self.prompt)) and scribe.keeps(store, prompt)):
            return Capture("skipped", "The turn was private, or has been erased.")
        # A message under way when memory was switched off may hold what came after.
        if pauses.cover(scribe.session, prompt.time, own.timeline[ids[-1]] if over else to_millis(now())):
            return Capture("skipped", "Memory was off.")
        for id in ids:
            if id in own.ledger.stored or not (message := reader.message(id)):
                continue
            # Messages older than their session are a fork's copies.
            if message.time >= own.session.created:
                message = replace(message, templated=self.marker.command, delegated=len(self.lineage) > 1)
                for clean in scribe.parts(message, turn_name(self.marker.host, prompt.id), over):
                    store.records.add(scribe.place.project, [clean, *drawn_from(clean.draft, store, scribe)])
            if message.done:
                own.ledger.stored.add(id)
        return Capture("stored")


def notice_turn(store: Store, scribe: Scribe, turn: str) -> None:
    project = scribe.place.project
    if first := store.sessions.first_of(project, scribe.session, turn):
        store.jobs.finish([], Noticer(store, project, scribe.door, scribe.place.top).notice(first))


def drawn_from(draft: Draft, store: Store, scribe: Scribe) -> Iterable[Clean]:
    if draft.kind != "run":
        return rules_in(scribe.door, draft, scribe.place.top)
    return scribe.fixes(
        draft, store.records.newest(Filter(scribe.place.project, ["run"], draft.session), LOOK_BACK)[::-1]
    )
