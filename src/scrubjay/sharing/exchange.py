"""One sync: pull, merge, push. Each page is one transaction at each end, so it can be cut off anywhere."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from scrubjay.errors import BadInput, HistoryUnknown
from scrubjay.hub.wire import MAX_CHANGES, MAX_CONTENT_CHARS, Change, Entry, Member, Pull, Push, State
from scrubjay.privacy import Clean, Door, key_of, screen_records
from scrubjay.record import Record, now
from scrubjay.settings import Settings
from scrubjay.sharing.client import Client
from scrubjay.sharing.content import packed, unpacked
from scrubjay.store import Project, Store
from scrubjay.store.outbox import Changed, Outgoing
from scrubjay.store.sharing import SOURCE, Position
from scrubjay.version import __version__

# A character may take four bytes, or be escaped twice.
PUSH_CHARS = 1_000_000
# Each is needed only if another machine changed the same record during the one before.
ROUNDS = 5
MAX_UNREAD = 1000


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
                self.result.pulled += self._store.inbox.take(page.entries, new, page.member, self._at)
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
                    self._at.unread |= {entry.id} if len(self._at.unread) < MAX_UNREAD else set()
            if entry.state is None or entry.trashed_at:
                self._at.unread.discard(entry.id)
        screened = screen_records([record for _, records in read for record in records])
        new = {}
        for entry, records in read:
            door = Door(self._settings, screened=screened)
            cleans = [door.readmit(each, key_of(SOURCE, each.id)) for each in records]
            if cleans[0].draft.text:
                new[entry.id] = self._project_of(entry), cleans
        return new

    def _project_of(self, entry: Entry) -> Project:
        """An edit goes where its earlier version is."""
        ids = [link.dst for link in entry.state.links if link.relation == "revises"] if entry.state else []
        for earlier in self._store.records.get(ids) if ids else []:
            if earlier.shared and earlier.project and earlier.scope == entry.scope:
                return self._store.projects.named(earlier.project)
        return self._project_for(entry.project, entry.remote)

    def _push(self, member: Member) -> None:
        after: int | None = 0
        while after is not None:
            outgoing, after = self._store.outbox.take(member, after, MAX_CHANGES)
            for batch in self._batches(outgoing):
                pushed = self._client.push(Push(seen=self._at.seen, changes=[change for _, change in batch]))
                self._at = self._at.model_copy(update={"seen": pushed.head})
                self._store.outbox.settle(batch, pushed.outcomes, self._at)
                self.result.pushed += sum(each.seq is not None for each in pushed.outcomes)
                self._on_page(self.result)

    def _batches(self, outgoing: Sequence[Outgoing]) -> Iterator[list[tuple[Changed, Change]]]:
        records = {each.id: each for each in self._store.records.get([row.id for row, _ in outgoing])}
        screened = screen_records([records[row.id] for row, _ in outgoing if not row.seq])
        batch, chars = list[tuple[Changed, Change]](), 0
        for row, state in outgoing:
            # It was erased a moment ago, which the next round will say.
            if state and records[row.id].status == "erased":
                continue
            try:
                change = self._change(row, state, records[row.id], Door(self._settings, screened=screened))
            except ValueError:
                self._store.outbox.refuse(row, f"It is over {MAX_CONTENT_CHARS:,} characters, or is malformed.")
                continue
            batch.append((row, change))
            if (chars := chars + len(change.model_dump_json())) > PUSH_CHARS:
                yield batch
                batch, chars = [], 0
        yield from filter(None, [batch])

    def _change(self, row: Changed, state: State | None, record: Record, door: Door) -> Change:
        """Through the door again, since a secret pattern may be newer than the record."""
        content = None
        if state and not row.seq:
            files = self._store.registry.all_files(record.id) if record.kind == "skill" else []
            whole, *parts = (replace(one, **vars(door.admit(one).draft)) for one in (record, *files))
            content = packed(whole, parts)
        project, remote = json.loads(row.place) if row.place else (record.project, self._remote_of(record.project))
        place: dict[str, Any] = {"space": row.space, "scope": record.scope, "project": project, "remote": remote}
        return Change(id=row.id, base=row.seq, edition=row.edition, state=state, content=content, **place)
