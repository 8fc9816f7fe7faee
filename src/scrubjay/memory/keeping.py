from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scrubjay.capture.bans import bans_in
from scrubjay.capture.filling import KIND_BY_AREA, filled
from scrubjay.capture.guards import guarding
from scrubjay.capture.noticing import kind_of
from scrubjay.capture.subjects import concepts_in
from scrubjay.errors import BadInput
from scrubjay.memory.base import StrPath, check, check_range, listed
from scrubjay.memory.diary import Diary
from scrubjay.privacy import Clean, well_formed
from scrubjay.record import KNOWLEDGE_KINDS, Area, Draft, KnowledgeKind, Record, Scope
from scrubjay.repository import Place
from scrubjay.repository.head import Head, Position, head_of
from scrubjay.search.sameness import says_the_same
from scrubjay.store.versions import PART
from scrubjay.upkeep.statement import terms_of

NEEDS_APPROVAL = "That change needs the user's approval. Save it as a new note, which they will review."
NOTE_FIELDS = ("text", "title", "kind", "scope", "files", "area", "tags", "importance")


@dataclass(frozen=True)
class Forgotten:
    ids: list[str]
    """With all that went along."""
    uncleaned: list[Path] = field(default_factory=list)
    """Files that may still hold what was erased."""


class Keeping(Diary):
    def save(
        self,
        text: str,
        *,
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
        """Returns the record as it was stored, without secrets. It is on the disk and can be found.

        What is left out is filled in from the text, though it is never made a rule or a preference unasked.
        An agent's rule or preference is only proposed, and so is all that it saves under `saveMode: review-queue`.
        """
        place = self._place(project, directory)
        note = self._note(place, directory, text, title, kind, scope, files, area, tags, importance)
        return self._keep(place, [self._admit(place, stamped(note, head_of(place.top), place.top))])[0]

    def save_batch(
        self,
        records: Sequence[Mapping[str, Any]],
        *,
        diary: str | None = None,
        agent: str | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Record]:
        """Each has the arguments of `save`. All are stored, or none. An entry for the diary comes last."""
        place, notes = self._place(project, directory), []
        head = head_of(place.top)
        for number, fields in enumerate(records):
            try:
                if "text" not in fields or fields.keys() - NOTE_FIELDS:
                    raise BadInput(f"Give `text`, and any of {', '.join(NOTE_FIELDS[1:])}.")
                notes.append(self._admit(place, stamped(self._note(place, directory, **fields), head, place.top)))
            except BadInput as error:
                raise BadInput(f"records.{number}: {error} None was saved.") from error
        if diary is not None:
            notes.append(self._diary_entry(diary, agent, ()))
        return self._keep(place, notes)

    def update(
        self,
        id: str,
        *,
        text: str | None = None,
        title: str | None = None,
        kind: KnowledgeKind | None = None,
        scope: Scope | None = None,
        files: Sequence[str] | None = None,
        area: Area | None = None,
        tags: Sequence[str] | None = None,
        importance: float | None = None,
        directory: StrPath | None = None,
    ) -> Record:
        """Changes what is given, and returns a new record. The old one is kept, as superseded."""
        old = self._whole([id])[0]
        if old.kind not in KNOWLEDGE_KINDS or old.project is None:
            raise BadInput(f"{id} is a {old.kind}, and only a note can be updated. Save a new one instead.")
        if not self.is_for_a_person and old.was_settled_by_user:
            raise BadInput(f"{id} is the user's own word, and only they can change it. Save a note, and tell them.")
        if not self.is_for_a_person and old.shared:
            raise BadInput(f"{id} is shared, so only the user can change it. Save a note, and tell them.")
        if not self.is_for_a_person and old.status == "proposed":
            raise BadInput(NEEDS_APPROVAL)
        given = zip(NOTE_FIELDS, (text, title, kind, scope, files, area, tags, importance), strict=True)
        if not (changes := {name: value for name, value in given if value is not None}):
            raise BadInput(f"Say what to change: give any of {', '.join(NOTE_FIELDS)}.")
        here = self._place(None, directory) if directory else None
        place = here if here and here.project.name == old.project else Place(self._existing(old.project))
        later = self._currency(place).successors(old)
        if later.are_whole or (later.records and "text" not in changes):
            raise BadInput(f"{id} is superseded. Search gives the current record.")
        note = self._admit(place, self._revised(old, changes, place, directory))
        if not self.is_for_a_person and note.draft.status == "proposed":
            raise BadInput(NEEDS_APPROVAL)
        with self._searcher.urgent():
            self._store.versions.revise(place.project, old.id, note, self._space_after(old, note.draft.scope))
        if terms_of(note.draft.text).isdisjoint(terms_of(old.text)):
            self._store.versions.release(self._store.versions.with_earlier([old.id]))
        if old.parent and "by" in old.data and note.draft.text != old.text:
            self._store.versions.link(note.draft.id, "supersedes", {old.parent: PART})
        if old.status == "proposed":
            self._store.proposals.settle([note.draft.id], [])
        self._follow([old.id])
        return self.get([note.draft.id])[0]

    def forget(self, ids: Sequence[str], *, hard: bool = False, dry_run: bool = False) -> Forgotten:
        """Move records to the trash for 7 days, or with `hard`, erase them from every file now.

        Erasing takes along what was derived from a record, and for a prompt or a piece of knowledge, its whole turn.
        """
        known = self._store.versions.with_earlier(self._known(ids))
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
        directory: StrPath | None = None,
    ) -> Forgotten:
        """Forget all that came from a source, an imported file or folder, or a session. With no project, in any."""
        if not (source or session):
            raise BadInput("Say what to forget: give `source`, `session` or both.")
        within = self._existing(project) if project else self._place(None, directory).project if directory else None
        found = self._store.records.from_source(
            within, self._source(source) if source else None, session and well_formed(session)
        )
        if not self.is_for_a_person:
            found = sorted(set(found) - self._store.working.numbers())
        numbers = self._store.erasure.reach(found, turns=False)
        if not dry_run and self.is_for_a_person:
            self._store.sharing.let_go(numbers)
        return self._erase(numbers, dry_run) if hard else self._trash(self._store.records.ids(numbers), dry_run)

    def restore(self, ids: Sequence[str]) -> None:
        """From the trash. One that is not there, but was superseded by a correction, holds again beside that."""
        records = self._whole(ids)
        if any(record.shared for record in records):
            self._for_a_person("restore what is shared")
        if any(record.was_said_by_user for record in records):
            self._for_a_person("restore the user's own words, since that would make them hold again")
        if superseded := [each.id for each in records if each.status == "superseded" and not each.trashed_at]:
            self._for_a_person("undo a correction")
            if revised := [id for id in superseded if self._store.versions.is_revised(id)]:
                raise BadInput(f"{revised[0]} is an old version. To go back to it, put its text in the new one.")
            self._store.versions.reinstate(superseded)
        self._store.records.restore(known := self._store.versions.with_earlier([record.id for record in records]))
        self._follow(self._store.records.with_twins(known))

    def trash(self, *, limit: int = 100, project: str | None = None, directory: StrPath | None = None) -> list[Record]:
        """What can still be restored, most lately trashed first."""
        numbers = self._store.records.in_trash(self._place(project, directory).project)[:limit]
        return list(map(self._store.records.numbered(numbers).__getitem__, numbers))

    def trash_empty(self, *, project: str | None = None, directory: StrPath | None = None) -> Forgotten:
        """Erases what is in the trash, and no more."""
        return self._erase(self._store.records.in_trash(self._place(project, directory).project), dry_run=False)

    def _note(
        self,
        place: Place,
        directory: StrPath | None,
        text: str,
        title: str | None = None,
        kind: KnowledgeKind | None = None,
        scope: Scope = "project",
        files: Sequence[str] = (),
        area: Area | None = None,
        tags: Sequence[str] = (),
        importance: float | None = None,
    ) -> Draft:
        check(kind=(kind, KnowledgeKind), scope=(scope, Scope), area=(area, Area))
        check_range(importance=(importance or 0, 0, 1))
        kind = kind or KIND_BY_AREA.get(area)
        note, door = self._draft("fact", text, source="save", status=self._status_of(kind)), self._door()
        # First, so that nothing is filled in from what is private. A private block in the title may be echoed.
        title = title and door.scrub(title, typed=self.is_for_a_person)
        text = door.scrub(text, typed=self.is_for_a_person)
        return replace(
            note,
            kind=kind or kind_of(text),
            text=text,
            title=title,
            scope=scope,
            files=tuple(place.relative(file, Path(directory or ".").absolute()) for file in listed(files)),
            area=area,
            tags=tuple(listed(tags)),
            importance=importance,
        )

    def _revised(self, old: Record, changes: dict[str, Any], place: Place, directory: StrPath | None) -> Draft:
        """In its own checkout new words are taken to hold for the code as that is now."""
        kept = {name: getattr(old, name) for name in NOTE_FIELDS}
        if "text" in changes and old.tags == concepts_in(old.text):
            kept["tags"] = ()
        # The old paths are from the project's top.
        note = self._note(place, directory if "files" in changes else place.top, **kept | changes)
        if "guard" in old.data:
            if not (bans := bans_in(note.text)):
                raise BadInput("No guard can check that, so nothing was changed. Save it as a rule instead.")
            return guarding(note, bans[0])
        if place.top and (note.text, note.files) != (old.text, old.files):
            return stamped(note, head_of(place.top), place.top)
        anchors = tuple(each for each in old.anchors if each.path in note.files)
        return replace(filled(note, None), anchors=anchors, branch=old.branch, revision=old.revision)

    def _admit(self, place: Place, draft: Draft) -> Clean:
        note = self._admitted(draft)
        if not self.is_for_a_person:
            self._refuse_repeat(note.draft, place)
        return note

    def _refuse_repeat(self, note: Draft, place: Place) -> None:
        """Whatever kind it is now given, or a model could get past the user by saving a rule as a fact."""
        within, proposals = None if note.scope == "user" else place.project, self._store.proposals
        for record in self._store.records.get([*proposals.ids("rejected", within), *proposals.ids("proposed", within)]):
            if says_the_same(note.text, record.text):
                fate = "has rejected this before" if record.status == "rejected" else "has still to review this"
                raise BadInput(f"The user {fate}. Do not save it again.")

    def _keep(self, place: Place, notes: list[Clean]) -> list[Record]:
        with self._searcher.urgent():
            self._store.records.add(place.project, notes, notice_later=True)
            # Those of a turn are settled when it ends, all in one call.
            if self._settings().ai_provider and self._caller.turn is None:
                self._store.errands.add("settle", [self._store.records.number(note.draft.id) for note in notes])
        return self.get([note.draft.id for note in notes])

    def _trash(self, ids: list[str], dry_run: bool) -> Forgotten:
        if not self.is_for_a_person:
            # To forget a rejected proposal is to lift the rejection.
            ids = [record.id for record in self._store.records.get(ids) if record.status != "rejected"]
            self._refuse_undoing(self._store.records.with_twins(ids))
        if not dry_run:
            self._store.records.trash(ids)
            self._follow(self._store.records.with_twins(ids))
        return Forgotten(list(dict.fromkeys(ids)))

    def _refuse_undoing(self, ids: list[str]) -> None:
        records = self._store.records
        if any(
            each.shared
            for each in records.get([*ids, *(each.parent or "" for each in records.get(ids) if each.kind == "file")])
        ):
            raise BadInput("That would forget what is shared, which only the user can do. Nothing was forgotten.")
        guards = records.get(self._store.proposals.guards(None, "active"))
        if {id for each in guards for id in (each.id, each.parent)} & set(ids):
            raise BadInput("That would lift a guard, which only the user can do. Nothing was forgotten.")
        if {each.id for each in self._store.registry.activated()} & {
            id for each in records.get(ids) for id in (each.id, each.parent)
        }:
            raise BadInput(
                "That would change what the user has activated, which only they can do. Nothing was forgotten."
            )
        if any(each.was_said_by_user and records.corrects(each.id) for each in records.get(ids)):
            raise BadInput("That would undo the user's correction, which only they can do. Nothing was forgotten.")

    def _erase(self, numbers: list[int], dry_run: bool) -> Forgotten:
        self._for_a_person("erase, only move to the trash")
        ids = self._store.records.ids(numbers)
        if dry_run:
            return Forgotten(ids)
        self._store.versions.release(ids)
        self._store.erasure.erase(numbers)
        uncleaned = self._store.erasure.sweep()
        self._publish()
        return Forgotten(ids, uncleaned)


def stamped(note: Draft, head: Head | None, top: Path | None) -> Draft:
    position = head.at() if head and note.scope == "project" else Position()
    return replace(filled(note, top), branch=position.branch, revision=position.revision)
