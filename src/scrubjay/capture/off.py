"""When memory was switched off, and where. It has a file of its own, so that it outlasts a damaged database."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from scrubjay.errors import StoreFailed
from scrubjay.home import write_atomically
from scrubjay.record import now, to_millis
from scrubjay.repository import Place
from scrubjay.store import Store
from scrubjay.store.connection import translated

SECOND = 1000


class Span(BaseModel):
    """For one session, or else for a project and the checkout that it was switched off in."""

    session: str | None = None
    project: str | None = None
    former_names: list[str] = []
    """A restore may give the project one of them back."""
    top: str | None = None
    start: int
    end: int | None = None

    def overlaps(self, start: int, end: int) -> bool:
        return self.start <= end and (self.end is None or start < self.end)


class Switches(BaseModel):
    off: list[Span] = []
    withheld: dict[str, tuple[int, int]] = {}
    """For each session, its first and last turn that a window's settings limited. Back-fill leaves those alone."""


@dataclass(frozen=True)
class Pauses:
    """Those that bear on one project."""

    spans: list[Span]

    def cover(self, session: str | None, start: int, end: int | None = None) -> bool:
        return any(span.session in (None, session) and span.overlaps(start, end or start) for span in self.spans)

    def hold(self, session: str | None = None) -> bool:
        return any(span.session in (None, session) and span.end is None for span in self.spans)


class OffFile:
    def __init__(self, path: Path, store: Store) -> None:
        self._path, self._projects = path, store.projects
        self._last = b"{}", Switches()

    def read(self) -> Switches:
        with translated(self._path):
            raw = self._path.read_bytes() if self._path.exists() else b"{}"
        if raw != (last := self._last)[0]:
            try:
                last = self._last = raw, Switches.model_validate_json(raw)
            except ValidationError as error:
                raise StoreFailed(
                    f"{self._path} is damaged. Delete it, and run `scrubjay off` again wherever memory should be off."
                ) from error
        return last[1]

    def pauses(self, place: Place) -> Pauses:
        return Pauses([span for span in self.read().off if span.session or self._is_for(span, place)])

    def switch(self, target: Place | str, off: bool) -> bool:
        """For a project or a session. Returns whether that changed anything."""
        if isinstance(target, str):
            new = Span(session=target, start=to_millis(now()))
        else:
            # Git's times are whole seconds. From the next one on, a commit is plainly before the switch or after it.
            start = (to_millis(now()) // SECOND + 1) * SECOND
            name, *former = self._projects.names(target.project.id)
            new = Span(project=name, former_names=former, top=str(target.top) if target.top else None, start=start)
        with self._changing() as switches:
            lasting = [span for span in switches.off if span.end is None and self._is_for(span, target)]
            for span in [] if off else lasting:
                span.end = new.start
            switches.off += [new] if off and not lasting else []
        time.sleep(max(new.start - to_millis(now()) + 20, 0) / SECOND)
        return off != bool(lasting)

    def withhold(self, session: str, at: int) -> None:
        first, last = self.read().withheld.get(session, (at + 1, at))
        if not first <= at <= last:
            self.add(Switches(withheld={session: (at, at)}))

    def add(self, others: Switches) -> None:
        with self._changing() as switches:
            for span in others.off:
                same = [each for each in switches.off if each.model_copy(update={"end": span.end}) == span]
                switches.off += [] if same else [span]
                for each in same:
                    each.end = each.end or span.end
            for session, times in others.withheld.items():
                every = (*times, *switches.withheld.get(session, ()))
                switches.withheld[session] = min(every), max(every)

    def _is_for(self, span: Span, target: Place | str) -> bool:
        if isinstance(target, str) or span.project is None:
            return span.session == target
        return span.top == str(target.top) or target.project in map(
            self._projects.find, (span.project, *span.former_names)
        )

    @contextmanager
    def _changing(self) -> Iterator[Switches]:
        with translated(self._path), FileLock(f"{self._path}.lock", mode=0o600):
            yield (switches := self.read().model_copy(deep=True))
            if switches != self.read():
                write_atomically(self._path, switches.model_dump_json(exclude_none=True))
