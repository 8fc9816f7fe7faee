"""One sync: pull, merge, push. Each page is one transaction at each end, so it can be cut off anywhere."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from scrubjay.errors import BadInput, HistoryUnknown
from scrubjay.hub.wire import MAX_CHANGES, MAX_CONTENT_CHARS, Change, Entry, Member, Outcome, Pull, Push
from scrubjay.privacy import Clean, Door, key_of, screen_records
from scrubjay.record import Record, now
from scrubjay.settings import Settings
from scrubjay.sharing.client import Client
from scrubjay.sharing.content import packed, unpacked
from scrubjay.store import Project, Store
from scrubjay.store.outbox import Outgoing
from scrubjay.store.sharing import SOURCE, Position
from scrubjay.version import __version__

# A character may take four bytes, or be escaped twice.
PUSH_CHARS = 1_000_000
# Each is needed only if another machine changed the same record during the one before.
ROUNDS = 5


@dataclass
class Synced:
    pulled: int = 0
    pushed: int = 0
    problems: list[str] = field(default_factory=list)
    """What the hub refused, and what could not be read."""


class Exchange:
    def __init__(self, store: Store, settings: Settings, client: Client, on_page: Callable[[Synced], None]) -> None:
        self._store, self._settings, self._client, self._on_page = store, settings, client, on_page
        self._at, self.result = store.sharing.position(), Synced()
        self._project_for = cache(lambda name, remote: store.projects.matching(Door(settings).name(name), remote))
        self._remote_of = cache(lambda name: store.projects.remote(store.projects.named(name)))

    def run(self) -> Synced:
        if self._at.door != self._client.door or (self._at.unread and self._at.version != __version__):
            self._at = Position(door=self._client.door, seen=self._at.seen, version=__version__)
            self._store.sharing.try_again()
        try:
            self._rounds()
        except HistoryUnknown:
            self._at = Position(door=self._client.door, version=__version__)
            self._store.sharing.begin_anew(self._at)
            self._rounds()
        self._store.sharing.note(self._at.model_copy(update={"synced_at": now(), "problem": None}))
        return self.result

    def _rounds(self) -> None:
        for _ in range(ROUNDS):
            member = self._pull()
            self._store.sharing.follow_choices()
            self._push(member)
            if not self._store.sharing.has_changes():
                return

    def _pull(self) -> Member:
        while True:
            page = self._client.pull(Pull(seen=self._at.seen, after=self._at.after))
            is_last = page.after >= page.head or page.after <= self._at.after
            self._at = self._at.model_copy(update={"after": page.after, "seen": page.head, "member": page.member})
            if page.entries:
                new = self._admitted(page.entries, page.member.name)
                self.result.pulled += self._store.inbox.take(page.entries, new, page.member.name, self._at)
                self._on_page(self.result)
            if is_last:
                return page.member

    def _admitted(self, entries: Sequence[Entry], me: str) -> dict[str, tuple[Project, list[Clean]]]:
        known, read = self._store.inbox.known([each.id for each in entries]), list[tuple[Entry, list[Record]]]()
        for entry in entries:
            if entry.state and entry.id not in known:
                try:
                    read.append((entry, unpacked(entry, entry.author == me, Door(self._settings))))
                except (ValueError, BadInput):
                    self._at.unread += 1
        screened = screen_records([record for _, records in read for record in records])
        new = {}
        for entry, records in read:
            door = Door(self._settings, screened=screened)
            cleans = [door.readmit(each, key_of(SOURCE, each.id)) for each in records]
            if cleans[0].draft.text:
                new[entry.id] = self._project_for(entry.project, entry.remote), cleans
        return new

    def _push(self, member: Member) -> None:
        after: int | None = 0
        while after is not None:
            outgoing, after = self._store.outbox.take(member, after, MAX_CHANGES)
            for batch in self._batches(outgoing):
                sent, changes = zip(*batch, strict=True)
                pushed = self._client.push(Push(seen=self._at.seen, changes=list(changes)))
                self._at = self._at.model_copy(update={"seen": pushed.head})
                self._store.outbox.settle(sent, pushed.outcomes, self._at)
                self.result.pushed += sum(each.seq is not None for each in pushed.outcomes)
                self._on_page(self.result)

    def _batches(self, outgoing: Sequence[Outgoing]) -> Iterator[list[tuple[Outgoing, Change]]]:
        records = {each.id: each for each in self._store.records.get([each.id for each in outgoing])}
        screened = screen_records([records[each.id] for each in outgoing if not each.base])
        batch, chars = list[tuple[Outgoing, Change]](), 0
        for each in outgoing:
            # It was erased a moment ago, which the next round will say.
            if each.state and records[each.id].status == "erased":
                continue
            try:
                change = self._change(each, records[each.id], Door(self._settings, screened=screened))
            except ValueError:
                refusal = Outcome(refused=f"It is over the limit of {MAX_CONTENT_CHARS:,} characters, or is malformed.")
                self._store.outbox.settle([each], [refusal], self._at)
                continue
            batch.append((each, change))
            if (chars := chars + len(change.model_dump_json())) > PUSH_CHARS:
                yield batch
                batch, chars = [], 0
        yield from filter(None, [batch])

    def _change(self, each: Outgoing, record: Record, door: Door) -> Change:
        """Through the door again, since a secret pattern may be newer than the record."""
        content = None
        if each.state and not each.base:
            files = self._store.registry.all_files(record.id) if record.kind == "skill" else []
            whole, *parts = (replace(one, **vars(door.admit(one).draft)) for one in (record, *files))
            content = packed(whole, parts)
        place = {"scope": record.scope, "project": record.project, "remote": self._remote_of(record.project)}
        return Change.model_validate(
            {"id": each.id, "base": each.base, "space": each.space, "state": each.state, "content": content, **place}
        )
