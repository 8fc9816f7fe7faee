import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scrubjay.capture import threads
from scrubjay.capture.knowledge import was_put_before
from scrubjay.errors import BadInput
from scrubjay.llm.call import CallFailed
from scrubjay.memory.base import StrPath, check, check_range, listed
from scrubjay.memory.keeping import Forgotten, Keeping
from scrubjay.privacy import Clean, Door
from scrubjay.record import STANDING_KINDS, Draft, Origin, Record
from scrubjay.repository import Place

Role = Literal["user", "assistant", "tool", "system"]
Reader = Literal["rules", "model"]

MAX_APPENDED, MAX_PAGE, PAGE, READING_SECONDS = 500, 1000, 50, 25
# No role makes a message more than its caller's word.
ORIGINS: dict[str, Origin] = {"assistant": "agent", "tool": "tool", "system": "agent"}


@dataclass(frozen=True)
class Thread:
    record: Record
    """Its text is the title."""
    total: int
    unread: int
    """The messages that `thread_decompose` has yet to read."""
    messages: list[Record]
    """Those that were asked for, or just added."""


@dataclass(frozen=True)
class Decomposed:
    records: list[Record]
    read: int
    unread: int
    warning: str | None = None
    """Why some are still unread."""


class Threads(Keeping):
    """A conversation from anywhere. Each message is a mapping with `role` and `text`."""

    def thread_create(
        self,
        title: str,
        *,
        messages: Sequence[Mapping[str, str]] = (),
        tags: Sequence[str] = (),
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Thread:
        place, head = self._place(project, directory), self._draft("thread", title, tags=tuple(listed(tags)))
        door = self._in_conversation(head.id)._door()
        door.scrub(title, typed=self.is_for_a_person)
        said = self._messages(head, messages, door)
        self._store.records.add(place.project, [self._admitted(head, door), *said])
        return self._thread(self.get([head.id])[0], self.get([each.draft.id for each in said]))

    def thread_append(self, id: str, messages: Sequence[Mapping[str, str]]) -> Thread:
        """All are stored, or none. One that is empty, or all private, is left out."""
        head = self._in_sight(id, "thread")
        said = self._messages(head, messages, self._in_conversation(id)._door())
        added = self._store.records.add(self._existing(head.project or ""), said)
        return self._thread(head, self.get([each.draft.id for each in added]))

    def thread_get(self, id: str, *, limit: int = PAGE, offset: int = 0) -> Thread:
        """Oldest first. A negative `offset` counts from the end."""
        check_range(limit=(limit, 1, MAX_PAGE), offset=(offset, -(10**9), 10**9))
        thread = self._thread(self._in_sight(id, "thread"), [])
        start = offset if offset >= 0 else max(thread.total + offset, 0)
        return replace(thread, messages=self._store.journal.messages(id, limit, start))

    def thread_list(
        self, *, limit: int = PAGE, offset: int = 0, project: str | None = None, directory: StrPath | None = None
    ) -> list[Thread]:
        """The one that was last written to comes first."""
        check_range(limit=(limit, 1, MAX_PAGE), offset=(offset, 0, 10**9))
        heads = self._store.journal.threads(self._place(project, directory).project, limit, offset)
        return [self._thread(head, []) for head in heads]

    def thread_decompose(self, id: str, *, by: Reader | None = None) -> Decomposed:
        """Draws notes from the unread messages: by default with the model, if one is set. Rules are only proposed."""
        check(by=(by, Reader))
        self._check_may_save()
        place, journal = Place(self._existing(self._in_sight(id, "thread").project or "")), self._store.journal
        asker = self._asker(place) if by == "model" or (by is None and self._settings().ai_provider) else None
        notes, read, began, note = list[str](), 0, time.monotonic(), None
        while not note and (messages := journal.unread(id, PAGE)):
            try:
                if asker:
                    drafts = threads.observed(messages := threads.one_call(messages), asker, self._door())
                else:
                    pairs = zip(messages, [journal.before(messages[0]), *messages], strict=False)
                    drafts = [draft for pair in pairs for draft in threads.noticed(*pair)]
            except CallFailed as failure:
                note = f'{failure} What is unread stays so. Try again, or with by: "rules".'
                break
            notes += self._keep_drawn(place, messages, drafts)
            read += len(messages)
            if time.monotonic() - began > READING_SECONDS:
                note = "That is as many as one call has time for. Call it again for the rest."
        unread = journal.counts(id)[1]
        return Decomposed(self.get(notes), read, unread, note if unread else None)

    def thread_delete(self, id: str, *, hard: bool = False) -> Forgotten:
        """As `forget` does, with its messages and the notes that were drawn from them."""
        if self._whole([id])[0].kind != "thread":
            raise BadInput(f"{id} is not a thread. thread_list gives their ids.")
        return self.forget([id], hard=hard)

    def _thread(self, head: Record, messages: list[Record]) -> Thread:
        return Thread(head, *self._store.journal.counts(head.id), messages)

    def _messages(self, head: Draft, messages: Sequence[Mapping[str, str]], door: Door) -> list[Clean]:
        """In order and through one door, so that a reply's echo of what was private is caught."""
        if len(messages) > MAX_APPENDED:
            raise BadInput(f"Give up to {MAX_APPENDED} messages at a time.")
        said = []
        for message in messages:
            text = message.get("text", message.get("content")) if isinstance(message, Mapping) else None
            if not isinstance(text, str):
                raise BadInput("Each message should have a `role` and a `text`. None was added.")
            check(role=(role := message.get("role", "user"), Role))
            origin = ORIGINS.get(role, self._caller.origin)
            draft = self._draft("message", text, source="thread", origin=origin, parent=head.id)
            door.scrub(draft.text, typed=role == "user")
            said.append(door.admit(replace(draft, data={"role": role})))
        return [each for each in said if each.draft.text]

    def _keep_drawn(self, place: Place, messages: list[Record], drafts: list[Draft]) -> list[str]:
        settings, door, store, notes = self._settings(), self._door(), self._store, []
        for number, draft in enumerate(drafts):
            waits = draft.kind in STANDING_KINDS or settings.approved_only
            if not (waits and was_put_before(store, place.project, draft.text)):
                draft = replace(draft, status="proposed" if waits else "active")
                notes.append(door.admit(draft, "thread", messages[0].id, str(number)))
        return store.journal.keep_drawn(place.project, [message.id for message in messages], notes)
