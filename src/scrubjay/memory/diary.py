from collections.abc import Sequence
from datetime import date

from scrubjay.errors import BadInput
from scrubjay.memory.base import Base, StrPath, check_range, listed
from scrubjay.privacy import Clean, well_formed
from scrubjay.record import Record
from scrubjay.search.dates import span_of

MAX_ENTRY_CHARS, MAX_READ = 4000, 1000


class Diary(Base):
    def diary_write(
        self,
        text: str,
        *,
        agent: str | None = None,
        tags: Sequence[str] = (),
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Record:
        """A short note of work done. `agent` is any name to read it back by."""
        place, entry = self._place(project, directory), self._diary_entry(text, agent, tags)
        self._store.records.add(place.project, [entry])
        return self.get([entry.draft.id])[0]

    def diary_read(
        self,
        *,
        agent: str | None = None,
        since: date | None = None,
        until: date | None = None,
        limit: int = 20,
        offset: int = 0,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Record]:
        """Newest first. With no project named, a person reads them all."""
        check_range(limit=(limit, 1, MAX_READ), offset=(offset, 0, 10**9))
        within = self._named(project, directory) if self.is_for_a_person else self._place(project, directory).project
        span = span_of(since)[0] if since else None, span_of(until)[1] if until else None
        return self._store.journal.diary(within, well_formed(agent.strip()) if agent else None, *span, limit, offset)

    def _diary_entry(self, text: str, agent: str | None, tags: Sequence[str]) -> Clean:
        if len(text) > MAX_ENTRY_CHARS:
            raise BadInput(f"A diary entry is up to {MAX_ENTRY_CHARS:,} characters. Shorten it, or save a note.")
        data = {"agent": agent.strip()} if agent else {}
        return self._admitted(
            self._draft("diary", text, data=data, tags=tuple(listed(tags)), status=self._status_of("diary"))
        )
