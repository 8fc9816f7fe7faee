"""Stores the turn that a marker names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scrubjay.capture import runs
from scrubjay.capture.fixes import LOOK_BACK, find_fix
from scrubjay.capture.intake import is_scrap, rules_in, take_in
from scrubjay.capture.messages import Message, Text
from scrubjay.capture.opencode.ledger import Reading
from scrubjay.capture.opencode.markers import Marker
from scrubjay.capture.opencode.transcript import Reader, Session
from scrubjay.privacy import Clean, Door
from scrubjay.privacy.private import split_private
from scrubjay.record import Draft, Origin, from_millis
from scrubjay.repository import Place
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


@dataclass(frozen=True)
class Turn:
    marker: Marker
    lineage: list[Reading]
    place: Place
    door: Door

    def store_in(self, store: Store, reader: Reader, over: bool) -> None:
        """Until the turn is over, only its finished parts. Storing a part again changes nothing."""
        root, own = self.lineage[0], self.lineage[-1]
        if (first := own.ledger.turns.get(self.marker.message or "")) not in own.timeline:
            return
        # A subagent's work belongs to the turn that it was done for, and is undone with it.
        turn = first if own is root else root.turn_at(own.timeline[first])
        if turn is None or is_all_private(reader.message(turn)):
            return
        for id in own.timeline:
            if own.ledger.turns[id] != first or id in own.ledger.stored:
                continue
            message = reader.message(id)
            # Messages older than their session are a fork's copies.
            if message and message.time >= own.session.created:
                for batch in self._batches(message, turn_name(self.marker.host, turn), over):
                    store.records.add(self.place.project, [*batch, *self._fix(store, batch[0].draft)])
            if message and message.done:
                own.ledger.stored.add(id)

    def _batches(self, message: Message, turn: str, over: bool) -> Iterator[list[Clean]]:
        for position, part in enumerate(message.parts):
            if not (part.done or message.done or over) or not (draft := self._draft(message, part)):
                continue
            ref = f"{message.id}:{position}"
            root = self.lineage[0].session.id
            draft = replace(draft, session=root, turn=turn, ref=ref, happened_at=from_millis(message.time))
            for clean in take_in(self.door, draft, SOURCE, ref):
                yield [clean, *rules_in(self.door, clean.draft)]

    def _draft(self, message: Message, part: Text | runs.Call) -> Draft | None:
        if isinstance(part, Text) and message.role == "user":
            by_user = len(self.lineage) == 1 and not self.marker.command
            origin: Origin = "user" if by_user else "agent"
            return Draft(kind="prompt", origin=origin, text=part.text, source=SOURCE, files=self._files(message.files))
        if isinstance(part, Text):
            return Draft(kind="reply", origin="agent", text=part.text, source=SOURCE)
        if not runs.is_kept(part, self.door.settings):
            return None
        return Draft(
            kind="run",
            origin="web" if part.tool in runs.FROM_WEB else "tool",
            text=runs.describe(part, self.door),
            source=SOURCE,
            files=self._files(part.files),
            data=part.data(self.door).model_dump(exclude_defaults=True),
        )

    def _files(self, files: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.place.relative(file, self.marker.directory) for file in files)

    def _fix(self, store: Store, run: Draft) -> Iterator[Clean]:
        if run.kind == "run":
            earlier = store.records.newest(Filter(self.place.project, ["run"], run.session), LOOK_BACK)
            if fix := find_fix(run, earlier[::-1]):
                yield self.door.admit(fix, "fix", str(self.place.project.id), *fix.data.values())


def is_all_private(prompt: Message | None) -> bool:
    """Then the reply would give it away in other words, so none of the turn is kept."""
    if prompt is None or prompt.role != "user":
        return False
    rest, blocks = split_private("\n".join(part.text for part in prompt.parts if isinstance(part, Text)))
    return bool(blocks) and is_scrap(rest)
