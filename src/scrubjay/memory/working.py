from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from scrubjay.capture.opencode.markers import is_gone
from scrubjay.errors import BadInput, NotFound
from scrubjay.memory.base import StrPath, check_range, listed
from scrubjay.memory.keeping import Keeping, stamped
from scrubjay.privacy import well_formed
from scrubjay.record import STANDING_KINDS, Area, KnowledgeKind, Record, Scope, Status, new_id, now, to_millis
from scrubjay.repository import Place
from scrubjay.repository.head import head_of
from scrubjay.store import Project

USUAL_HOURS, MAX_HOURS, MAX_NOTES = 24, 720, 200
# OpenCode 2's shared service outlives its windows, so there only a pause tells that a session has been left.
HOSTED_HOURS = 1


@dataclass(frozen=True)
class WorkingSession:
    session: str
    title: str | None
    expires_at: datetime
    """Each note puts it off."""
    notes: list[Record]
    """Those that are not committed."""
    commits_itself: bool
    """In OpenCode: before a compaction, and when the session is left."""


@dataclass(frozen=True)
class Ended:
    committed: list[Record]
    erased: list[str]
    uncleaned: list[Path]


class Working(Keeping):
    """Notes that only their own session sees, until it commits them. In OpenCode, `session` can be left out."""

    def session_start(
        self,
        title: str | None = None,
        *,
        hours: float = USUAL_HOURS,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> WorkingSession:
        """What is not committed is erased so many hours after the last note."""
        check_range(hours=(hours, 0.001, MAX_HOURS))
        place, name = self._place(project, directory), self._caller.session or f"work-{new_id()}"
        return self._state(place.project, self._open(place.project, name) or self._begin(place, name, title, hours))

    def session_note(
        self,
        text: str,
        *,
        session: str | None = None,
        title: str | None = None,
        kind: KnowledgeKind | None = None,
        scope: Scope = "project",
        files: Sequence[str] = (),
        area: Area | None = None,
        tags: Sequence[str] = (),
        importance: float | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Record:
        """The note keeps its id when it is committed."""
        place = self._place(project, directory)
        if self._caller.session and session is None:
            self.session_start(project=project, directory=directory)
        opened = self._session(place.project, session)
        if len(self._store.working.notes(place.project, name := opened.name or "")) >= MAX_NOTES:
            raise BadInput(f"A session holds up to {MAX_NOTES} notes. Commit some, or forget them.")
        within = self._in_conversation(opened.id)
        note = stamped(
            within._note(place, directory, text, title, kind, scope, files, area, tags, importance),
            head_of(place.top),
            place.top,
        )
        until = now() + timedelta(hours=opened.data["hours"])
        note = replace(note, status="working", source="session", session=name, valid_until=until)
        self._store.records.add(place.project, [within._admit(place, note)])
        self._store.working.prolong(place.project, name, until)
        return self.get([note.id])[0]

    def session_status(
        self, session: str | None = None, *, project: str | None = None, directory: StrPath | None = None
    ) -> WorkingSession:
        within = self._place(project, directory).project
        return self._state(within, self._session(within, session))

    def session_commit(
        self,
        session: str | None = None,
        *,
        ids: Sequence[str] = (),
        min_importance: float = 0,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Record]:
        """Makes these notes, or all, part of memory. Those that `save` would only have proposed are proposed."""
        notes = self.session_status(session, project=project, directory=directory).notes
        if unknown := set(wanted := listed(ids)).difference(note.id for note in notes):
            raise NotFound(f"{min(unknown)[:40]!r} is no uncommitted note of this session. session_status lists them.")
        chosen = [note for note in notes if note.id in wanted or not wanted]
        return self._commit([note for note in chosen if (note.importance or 0) >= min_importance])

    def session_end(
        self,
        session: str | None = None,
        *,
        commit: bool = False,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Ended:
        within = self._place(project, directory).project
        return self._end(within, self._session(within, session), commit)

    def _begin(self, place: Place, name: str, title: str | None, hours: float) -> Record:
        hosts = [marker.pid for marker in self._sync.under_way() if marker.session == name]
        data = {"hours": HOSTED_HOURS, "pid": hosts[-1]} if hosts else {"hours": hours}
        fields = {"name": name, "session": name, "turn": None, "valid_until": now() + timedelta(hours=data["hours"])}
        draft = self._draft("session", "A working session.", title=title, status="working", data=data, **fields)
        self._store.records.add(place.project, [self._in_conversation(draft.id)._admitted(draft)])
        return self.get([draft.id])[0]

    def _open(self, project: Project, name: str) -> Record | None:
        for opened in self._store.records.get([self._store.working.named(project, "session", name) or ""]):
            if not is_over(opened):
                return opened
            self._end(project, opened, commit="pid" in opened.data)
        return None

    def _session(self, project: Project, name: str | None) -> Record:
        own = self._caller.session
        if not (name := name or own):
            raise BadInput("Say which session is meant: give the `session` that session_start returned.")
        if own not in (None, name) or not (opened := self._open(project, well_formed(name))):
            raise NotFound(f"No session {name[:40]!r} is open to you. It may have expired. Call session_start.")
        return opened

    def _state(self, project: Project, opened: Record) -> WorkingSession:
        notes = self._store.working.notes(project, name := opened.name or "")
        return WorkingSession(name, opened.title, opened.valid_until or now(), notes, "pid" in opened.data)

    def _commit(self, notes: list[Record]) -> list[Record]:
        def status_of(note: Record) -> Status:
            waits = not note.is_users_word and (note.kind in STANDING_KINDS or self._settings().approved_only)
            return "proposed" if waits else "active"

        self._store.working.commit({note.id: status_of(note) for note in notes})
        return self._store.records.get([note.id for note in notes])

    def _end(self, project: Project, opened: Record, commit: bool) -> Ended:
        notes = self._state(project, opened).notes
        committed, dropped = (self._commit(notes), []) if commit else ([], [note.id for note in notes])
        self._store.working.close([opened.id, *dropped])
        self._store.erasure.erase(self._store.working.expired())
        return Ended(committed, dropped, self._store.erasure.sweep() if dropped else [])

    def _end_sessions(self) -> None:
        """Those whose time is up, or whose OpenCode has exited. Then what else has expired."""
        for opened in filter(is_over, self._store.working.sessions()):
            self._end(self._existing(opened.project or ""), opened, commit="pid" in opened.data)
        if expired := self._store.working.expired():
            self._store.erasure.erase(expired)
            self._store.erasure.sweep()


def is_over(opened: Record) -> bool:
    has_exited = "pid" in opened.data and is_gone(opened.data["pid"], to_millis(opened.happened_at))
    return has_exited or (opened.valid_until or now()) <= now()
