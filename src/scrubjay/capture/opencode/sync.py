import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scrubjay.capture import commits
from scrubjay.capture.off import OffFile
from scrubjay.capture.opencode.database import Address, SessionMissing, open_session
from scrubjay.capture.opencode.ledger import Ledgers
from scrubjay.capture.opencode.markers import Marker, marker_files, read_marker
from scrubjay.capture.opencode.outcome import Capture, Outcomes
from scrubjay.capture.opencode.transcript import Reader
from scrubjay.capture.opencode.turns import SOURCE, Turn, follow_undo, notice_turn, turn_name
from scrubjay.capture.scribe import Scribe, is_private_turn
from scrubjay.capture.summary import summarise
from scrubjay.errors import ScrubjayError, Unreadable
from scrubjay.privacy import Door
from scrubjay.record import now, to_millis
from scrubjay.repository import Locator, Place
from scrubjay.settings import PROJECT_VARIABLE, Settings, SettingsFile, usable
from scrubjay.store import Store

log = logging.getLogger(__name__)


class Present(NamedTuple):
    """The turn under way. For a subagent, it is that of the session which started it."""

    door: Door
    session: str
    turn: str | None
    private: bool


class Sync:
    """Turns markers into records. A marker is removed only once all of its turn is stored: late, never lost."""

    def __init__(self, folder: Path, store: Store, locator: Locator, settings: SettingsFile, off: OffFile) -> None:
        self._off = off
        self._folder, self._store, self._locator, self._settings = folder, store, locator, settings
        self._ledgers = Ledgers()
        self._stuck: dict[Path, str] = {}
        self.outcomes = Outcomes(store)
        self.on_turn: Callable[[Turn, Reader, Capture], None] = lambda *_: None
        """Called once a turn is over and dealt with."""
        self.on_stored: Callable[[Place, str, str, str | None], None] = lambda *_: None
        """With a whole turn's session, name and model, while its marker is still there."""

    @property
    def problems(self) -> list[str]:
        return [f"Capture is waiting. {reason}" for reason in dict.fromkeys(self._stuck.copy().values())]

    def pending(self) -> int:
        """Turns that are over and about to be stored."""
        return sum(path not in self._stuck and is_due(path) for path in marker_files(self._folder))

    def run(self) -> None:
        stuck = {}
        for path in marker_files(self._folder):
            try:
                self._follow(path)
            except ScrubjayError as error:
                stuck[path] = str(error)
            # One turn that cannot be stored must not hold up those behind it.
            except Exception as error:
                stuck[path] = f"{path} fails with {type(error).__name__}. See `scrubjay logs`, and report it."
                if stuck[path] != self._stuck.get(path):
                    log.exception("Following %s failed", path.name)
        if stuck != self._stuck:
            self.outcomes.failure = next((Capture("failed", reason) for reason in stuck.values()), None)
        self._stuck = stuck

    def stuck_sessions(self) -> list[str | None]:
        """One for each turn that cannot be stored. None, where even its marker cannot be read."""
        return [marker.session if marker else None for marker in map(readable, self._stuck)]

    def under_way(self) -> list[Marker]:
        return [marker for marker in map(readable, marker_files(self._folder)) if marker and not marker.is_over()]

    def present(self, address: Address, settings: Settings) -> Present:
        with open_session(address) as (reader, session):
            root = self._ledgers.read(reader, session, settings)[0]
            turn = root.turn_at(to_millis(now()))
            private = bool(turn and is_private_turn(reader.message(turn)))
        return Present(
            Door(settings, root.ledger.echoes), root.session.id, turn and turn_name(address.host, turn), private
        )

    def _follow(self, path: Path) -> None:
        if (marker := read_marker(path)) is None:
            return
        # Asked before the database is read, or the turn's last part could slip in between.
        over = marker.is_over()
        try:
            self._capture(marker, over)
        except SessionMissing as missing:
            # If OpenCode has written there since, we are looking in the right place, and the session was deleted.
            if missing.active_at < marker.time:
                raise
        if over:
            path.unlink(missing_ok=True)

    def _capture(self, marker: Marker, over: bool) -> None:
        settings = self._settings.load(usable(marker.overrides))
        with open_session(marker) as (reader, session), self._ledgers.lock:
            if over and is_out_of_sight(marker, reader):
                raise Unreadable(f"A turn is not in {marker.database}. If this lasts, upgrade scrubjay.")
            lineage = self._ledgers.read(reader, session, settings)
            root, turn = lineage[0], Turn(marker, lineage)
            if turn.prompt and (marker.overrides or not settings.autosave_enabled):
                self._off.withhold(root.session.id, root.timeline[turn.prompt])
            place, capture = None, Capture("skipped", "autosaveEnabled is false.")
            door, ended = Door(settings, root.ledger.echoes), None
            if settings.autosave_enabled:
                place = self._place(marker, root.session.id)
                scribe = Scribe(SOURCE, root.session.id, place, marker.directory, door)
                capture = turn.store_in(self._store, reader, scribe, pauses := self._off.pauses(place), over)
                if over and capture.outcome == "stored" and len(lineage) == 1 and turn.prompt:
                    notice_turn(self._store, scribe, ended := turn_name(marker.host, turn.prompt))
                if place.top and not marker.overrides and not pauses.hold(root.session.id):
                    commits.follow(self._store, place.top, marker.time)
            follow_undo(self._store, marker.host, reader, root.session)
            if over and (project := self._store.projects.of_session(root.session.id)):
                project = place.project if place and ended else project
                summarise(self._store, door, [(project, root.session.id)], only_anew=not ended)
            if place and ended:
                self.on_stored(place, root.session.id, ended, marker.model)
            if over and turn.prompt:
                self._store.marks.put(
                    {f"turn/{turn.prompt}": "", **self.outcomes.mark(place.project if place else None, capture)}
                )
                self.on_turn(turn, reader, capture)

    def _place(self, marker: Marker, session: str) -> Place:
        # A worktree may be removed before its last turn has been captured.
        if not marker.directory.exists() and (project := self._store.projects.of_session(session)):
            return Place(project, marker.directory)
        return self._locator.locate(marker.directory, marker.overrides.get(PROJECT_VARIABLE))


def is_out_of_sight(marker: Marker, reader: Reader) -> bool:
    """A prompt may be cancelled or deleted. But if no later one is there either, OpenCode may keep them elsewhere."""
    return bool(marker.message and not reader.message(marker.message) and not reader.has_messages_since(marker.time))


def readable(path: Path) -> Marker | None:
    with suppress(Unreadable):
        return read_marker(path)
    return None


def is_due(path: Path) -> bool:
    return (marker := readable(path)) is not None and marker.is_over()
