import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scrubjay.errors import BadInput
from scrubjay.memory.base import Base, Folder, check, listed
from scrubjay.privacy import MAX_CHARS, well_formed
from scrubjay.record import Area, Draft, KnowledgeKind, Record, Scope


@dataclass(frozen=True)
class Forgotten:
    ids: list[str]
    """With all that went along."""
    uncleaned: list[Path] = field(default_factory=list)
    """Files that may still hold what was erased."""


class Keeping(Base):
    def save(
        self,
        text: str,
        *,
        title: str | None = None,
        kind: KnowledgeKind = "fact",
        scope: Scope = "project",
        files: Sequence[str] = (),
        area: Area | None = None,
        tags: Sequence[str] = (),
        importance: float | None = None,
        project: str | None = None,
        directory: Folder | None = None,
    ) -> Record:
        """Returns the record as it was stored, without secrets. It is on the disk and can be found."""
        check(kind=(kind, KnowledgeKind), scope=(scope, Scope), area=(area, Area))
        if importance is not None and not 0 <= importance <= 1:
            raise BadInput("`importance` should be from 0 to 1.")
        if not self._caller.may_save:
            raise BadInput("The user made this turn private, so nothing from it is saved.")
        if len(text) > MAX_CHARS:
            raise BadInput(f"The text is over the limit of {MAX_CHARS:,} characters. Save it in parts.")
        place, caller = self._place(project, directory), self._caller
        draft = Draft(
            kind=kind,
            text=text,
            title=title,
            scope=scope,
            files=tuple(place.relative(file, Path(directory or ".").absolute()) for file in listed(files)),
            area=area,
            tags=tuple(listed(tags)),
            importance=importance,
            source="save",
            origin=caller.origin,
            session=caller.session,
            turn=caller.turn,
        )
        with self._searcher.urgent():
            added = self._store.records.add(place.project, [self._door().admit(draft)])
        if not added:
            raise BadInput("There is nothing to save: the text is empty, or all of it is private. Give some text.")
        return self.get([draft.id])[0]

    def forget(self, ids: Sequence[str], *, hard: bool = False, dry_run: bool = False) -> Forgotten:
        """Move records to the trash for 7 days, or with `hard`, erase them from every file now.

        Erasing takes along what was derived from a record, and for a prompt or a piece of knowledge, its whole turn.
        """
        known = self._known(ids)
        if not hard:
            return self._trash(self._store.records.with_twins(known), dry_run)
        return self._erase(self._store.erasure.reach(list(map(self._store.records.number, known)), True), dry_run)

    def forget_source(
        self,
        source: str | None = None,
        *,
        session: str | None = None,
        hard: bool = False,
        dry_run: bool = True,
        project: str | None = None,
        directory: Folder | None = None,
    ) -> Forgotten:
        """Forget all that came from a source, an imported file or folder, or a session. With no project, in any."""
        if not (source or session):
            raise BadInput("Say what to forget: give `source`, `session` or both.")
        within = self._existing(project) if project else self._place(None, directory).project if directory else None
        if source and os.path.isabs(source := well_formed(source)):  # noqa: PTH117
            source = self._door().name(os.path.realpath(source))
        found = self._store.records.from_source(within, source or None, session and well_formed(session))
        numbers = self._store.erasure.reach(found, turns=False)
        return self._erase(numbers, dry_run) if hard else self._trash(self._store.records.ids(numbers), dry_run)

    def restore(self, ids: Sequence[str]) -> None:
        self._store.records.restore([record.id for record in self._whole(ids)])

    def trash(self, *, limit: int = 100, project: str | None = None, directory: Folder | None = None) -> list[Record]:
        """What can still be restored, most lately trashed first."""
        numbers = self._store.records.in_trash(self._place(project, directory).project)[:limit]
        return list(map(self._store.records.numbered(numbers).__getitem__, numbers))

    def trash_empty(self, *, project: str | None = None, directory: Folder | None = None) -> Forgotten:
        """Erases what is in the trash, and no more."""
        return self._erase(self._store.records.in_trash(self._place(project, directory).project), dry_run=False)

    def _trash(self, ids: list[str], dry_run: bool) -> Forgotten:
        if not dry_run:
            self._store.records.trash(ids)
        return Forgotten(list(dict.fromkeys(ids)))

    def _erase(self, numbers: list[int], dry_run: bool) -> Forgotten:
        ids = self._store.records.ids(numbers)
        if dry_run:
            return Forgotten(ids)
        self._store.erasure.erase(numbers)
        return Forgotten(ids, self._store.erasure.sweep())
