import copy
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, get_args

from scrubjay import fence
from scrubjay.capture import guards
from scrubjay.capture.off import OffFile
from scrubjay.capture.opencode.sync import Sync
from scrubjay.capture.summary import sessions_of, summarise
from scrubjay.embedding import Keeper
from scrubjay.errors import BadInput, BadSettings, NotAllowed, NotFound
from scrubjay.home import Home
from scrubjay.llm.asking import Asker
from scrubjay.llm.call import CallFailed
from scrubjay.llm.gateway import Gateway
from scrubjay.privacy import MAX_CHARS, Clean, Door, well_formed
from scrubjay.privacy.private import Echoes
from scrubjay.recall.context import InView
from scrubjay.recall.currency import Currency
from scrubjay.record import STANDING_KINDS, Draft, Kind, Origin, Record, Scope, Space, Status
from scrubjay.registry import activation
from scrubjay.repository import Locator, Place
from scrubjay.repository.worktrees import Inquiry, Worktrees
from scrubjay.sandbox.shelf import Sandboxes
from scrubjay.search import Searcher
from scrubjay.settings import PROJECT_VARIABLE, SESSION_VARIABLE, VARIABLES, Settings, SettingsFile, pick
from scrubjay.store import Project, Store
from scrubjay.store.errands import Setting
from scrubjay.upkeep.scrub import Scrubber

StrPath = str | os.PathLike[str]

GIT_SECONDS, CONVERSATIONS = 5, 1000
# Clients give up on a request after a minute.
MODEL_SECONDS = 45


@dataclass(frozen=True)
class Caller:
    """Who is asking. Set by the door that a request came through, never by its arguments."""

    origin: Origin = "user"
    session: str | None = None
    turn: str | None = None
    door: Door | None = None
    project: str | None = None
    """If set, other projects' records do not exist, even by id."""
    may_save: bool = True
    view: InView | None = None


class Base:
    """What every part of `Memory` stands on."""

    def __init__(self, home: Home, environ: Mapping[str, str]) -> None:
        """Use `Memory.open`. This leaves the embedding model unloaded."""
        home.create()
        self._home = home
        self._file = SettingsFile(home.settings)
        self._environ = pick(environ, (PROJECT_VARIABLE, *VARIABLES))
        self._caller = Caller("agent" if environ.get(SESSION_VARIABLE) else "user")
        self._store = Store(home.database)
        self._locator = Locator(self._store)
        self._worktrees = Worktrees(self._store)
        self._keeper = Keeper(home.embedding_key)
        self._searcher = Searcher(self._store, self._keeper)
        self._off = OffFile(home.off, self._store)
        self._sync = Sync(home.markers, self._store, self._locator, self._file, self._off)
        self._scrubber = Scrubber(self._store)
        self._gateway = Gateway(self._store, home)
        self._sandboxes = Sandboxes(self._store)
        self._echoes_of = lru_cache(CONVERSATIONS)(lambda _: Echoes())
        self._sync.on_stored = self._queue_turn
        with suppress(BadSettings):
            self._scrubber.begin(self._settings())

    def get(self, ids: Sequence[str]) -> list[Record]:
        """From any project, and from the trash. An erased one is blank, and unknown ids are left out."""
        records, only = self._store.records.get(listed(ids)), self._caller.project
        return [record for record in records if only in (None, record.project) or record.scope == "user"]

    @property
    def is_for_a_person(self) -> bool:
        """If not, an agent is asking: what it saves is its own word, and it cannot erase."""
        return self._caller.origin == "user"

    def _for_a_person(self, act: str) -> None:
        if not self.is_for_a_person:
            raise NotAllowed.to(act)

    def _settings(self) -> Settings:
        return self._file.load(self._environ)

    def _door(self) -> Door:
        return self._caller.door or Door(self._settings())

    def _in_conversation(self, id: str) -> Self:
        """For a thread or a working session, whose private text may be echoed in a later call."""
        door, echoes = self._door(), self._echoes_of(id)
        echoes.add_all(door.echoes)
        return self._as(replace(self._caller, door=Door(door.settings, echoes)))

    def _as(self, caller: Caller) -> Self:
        other = copy.copy(self)
        other._caller = caller
        return other

    def _currency(self, place: Place, seconds: float = GIT_SECONDS) -> Currency:
        return Currency(self._store, Inquiry(self._worktrees, place, seconds))

    def _asker(self, place: Place) -> Asker:
        """For a caller who waits. Raises a `CallFailed` if nothing may be sent."""
        if not (settings := self._settings()).ai_provider:
            raise CallFailed("No aiProvider is set, so no language model was asked. Set one in settings.json.")
        if not self._caller.may_save or self._is_off(place, self._caller.session):
            raise CallFailed("This turn is private, or memory is off here, so no language model was asked.")
        usual = self._store.errands.setting_of(place.project, None).model
        return Asker(self._gateway, settings, place.project.id, usual, time.monotonic() + MODEL_SECONDS)

    def _queue_turn(self, place: Place, session: str, turn: str, model: str | None) -> None:
        if self._settings().ai_provider and (first := self._store.sessions.first_of(place.project, session, turn)):
            self._store.errands.add_turn(place.project, first.id, Setting(str(place.top or ""), model))
            self._gateway.lenders.unbar(place.project.id)

    def _publish(self) -> None:
        """What the plugin reads from files."""
        guards.publish(self._store, self._home.guards)
        self._store.registry.settle()
        activation.publish(self._store, self._home)

    def _follow(self, ids: Sequence[str]) -> None:
        """After these were trashed, restored, approved or rejected."""
        self._store.versions.follow(ids)
        summarise(self._store, self._door(), sessions_of(self._store, self._store.records.get(ids)), only_anew=True)
        self._publish()

    def _place(self, project: str | None, directory: StrPath | None) -> Place:
        place = self._locate(project, directory)
        if not self.is_for_a_person and self._is_off(place, self._caller.session):
            raise BadInput("The user has switched memory off here. Go on without it.")
        return place

    def _locate(self, project: str | None, directory: StrPath | None) -> Place:
        if project is not None and directory is not None:
            raise BadInput("Give `project` or `directory`, not both.")
        if project is not None:
            if not project.strip():
                raise BadInput("`project` is empty. Give the project's name.")
            return Place(self._store.projects.named(well_formed(project.strip())))
        if not os.path.isdir(folder := Path(directory or ".").absolute()):  # noqa: PTH112 - Path's raises on long names
            raise BadInput(f"{fence.shorten(str(folder), 300)!r} is not a folder. Give a folder of the project.")
        return self._locator.locate(folder, self._environ.get(PROJECT_VARIABLE))

    def _named(self, project: str | None, directory: StrPath | None) -> Project | None:
        return None if project is None and directory is None else self._place(project, directory).project

    def _source(self, source: str) -> str:
        """A source's name, or an imported file as it was noted."""
        source = well_formed(source)
        return self._door().name(os.path.realpath(source)) if Path(source).is_absolute() else source

    def _known(self, ids: Sequence[str]) -> list[str]:
        known = [record.id for record in self.get(ids)]
        if unknown := [id for id in listed(ids) if id not in known]:
            raise NotFound(f"No record has the id {unknown[0][:40]!r}, so nothing was done. Search gives the ids.")
        return known

    def _whole(self, ids: Sequence[str]) -> list[Record]:
        records = self.get(self._known(ids))
        if erased := [record.id for record in records if record.status == "erased"]:
            raise NotFound(f"{erased[0]} has been erased, and nothing is left of it.")
        return records

    def _in_sight(self, id: str, kind: str | None = None) -> Record:
        [record] = self._whole([id])
        if kind not in (None, record.kind):
            raise BadInput(f"{id} is a {record.kind}, and not a {kind}. Give the id of a {kind}.")
        if not record.is_in_sight:
            raise NotFound(f"{id} is in the trash, or is not in use. Restore, approve or commit it first.")
        return record

    def _draft(self, kind: Kind, text: str, **fields: Any) -> Draft:
        """The caller's own word, from its turn."""
        self._check_may_save()
        if len(text) > MAX_CHARS:
            raise BadInput(f"The text is over the limit of {MAX_CHARS:,} characters. Save it in parts.")
        caller = self._caller
        usual: dict[str, Any] = {
            "source": kind,
            "origin": caller.origin,
            "session": caller.session,
            "turn": caller.turn,
        }
        return Draft(kind=kind, text=text, **usual | fields)

    def _admitted(self, draft: Draft, door: Door | None = None) -> Clean:
        if not (clean := (door or self._door()).admit(draft)).draft.text:
            raise BadInput("There is nothing to save: the text is empty, or all of it is private. Give some text.")
        return clean

    def _check_may_save(self) -> None:
        if not self._caller.may_save:
            raise BadInput("This turn is private, or kept out of memory, so nothing from it is saved.")

    def _status_of(self, kind: Kind | None) -> Status:
        """For what the caller saves."""
        waits = not self.is_for_a_person and (kind in STANDING_KINDS or self._settings().approved_only)
        return "proposed" if waits else "active"

    def _space_after(self, old: Record | None, scope: Scope) -> Space | None:
        """An edit goes where the record went. One to a teammate's stays here, unless an admin makes it."""
        if old is None or old.scope != scope:
            return None
        member = self._store.sharing.position().member if old.author else None
        return old.shared if old.author is None or (member and member.admin) else None

    def _is_off(self, place: Place, session: str | None) -> bool:
        return self._off.pauses(place).hold(session)

    def _existing(self, name: str) -> Project:
        if project := self._store.projects.find(well_formed(name.strip())):
            return project
        raise NotFound(f"There is no project {name[:100]!r}. `scrubjay projects` lists them.")


def check(**given: tuple[str | None, Any]) -> None:
    for name, (value, literal) in given.items():
        if value is not None and value not in get_args(literal):
            raise BadInput(f"`{name}` should be one of {', '.join(get_args(literal))}.")


def listed(texts: Sequence[str]) -> list[str]:
    """One text is a list of one, not of its letters."""
    return [well_formed(text) for text in ([texts] if isinstance(texts, str) else texts)]


def check_range(**given: tuple[float, float, float]) -> None:
    """Each is a value, and its least and most."""
    for name, (value, least, most) in given.items():
        if not least <= value <= most:
            raise BadInput(f"`{name}` should be from {least:,} to {most:,}.")
