from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from scrubjay.capture.intake import take_in
from scrubjay.capture.lines import read_lines
from scrubjay.capture.loader import Loader, batches
from scrubjay.privacy import Clean, Door
from scrubjay.privacy.private import Echoes
from scrubjay.privacy.secrets import screen
from scrubjay.record import Draft, Kind, Origin
from scrubjay.settings import Settings
from scrubjay.store import Project, Store

YEARS = range(1971, 2200)
ROLES: dict[str, tuple[Kind, Origin]] = {
    "user": ("prompt", "user"),
    "assistant": ("reply", "agent"),
    "tool": ("run", "tool"),
    "commit": ("commit", "commit"),
}


def folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def plausible(time: datetime) -> datetime:
    """A date written as digits alone, such as 20250304, would pass for a count of seconds since 1970."""
    if time.year not in YEARS:
        raise ValueError(f"reads as the year {time.year}. Write it as 2025-03-04T10:00:00Z")
    return time


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Name
    project: Name
    session: Name
    time: Annotated[datetime, AfterValidator(plausible)]
    role: Annotated[Literal["user", "assistant", "tool", "commit"], BeforeValidator(folded)]
    text: str
    files: list[str] | None = Field(None, max_length=100_000)

    def draft(self, ref: str, session: str) -> Draft:
        kind, origin = ROLES[self.role]
        return Draft(
            kind=kind,
            origin=origin,
            text=self.text,
            source="import",
            ref=ref,
            session=session,
            files=tuple(self.files or ()),
            happened_at=self.time if self.time.tzinfo else self.time.replace(tzinfo=UTC),
        )


def import_jsonl(loader: Loader, path: Path) -> None:
    doors = Doors(loader.store, loader.settings)
    for batch in batches(read_lines(path, Line.model_validate_json, loader.result.faults), lambda line: len(line.text)):
        for project, entries, offered in doors.take_in(batch):
            loader.add(project, entries, offered)


class Doors:
    """Keeps the echoes of only those sessions that have any: a file may hold a million sessions."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._settings = settings
        self._project = cache(lambda name: store.projects.named(Door(settings).name(name)))
        self._echoes: dict[tuple[str, str], Echoes] = {}

    def take_in(self, lines: list[Line]) -> Iterator[tuple[Project, list[Clean], int]]:
        screened = screen([text for line in lines for text in (line.text, *(line.files or ()))])
        names = Door(self._settings).names({name for line in lines for name in (line.id, line.session)})
        for session, run in groupby(lines, lambda line: (line.project, line.session)):
            door = Door(self._settings, self._echoes.get(session), screened)
            taken = [
                take_in(door, line.draft(names[line.id], names[line.session]), "import", *session, line.id)
                for line in run
            ]
            if door.echoes:
                self._echoes[session] = door.echoes
            yield self._project(session[0]), [clean for each in taken for clean in each], len(taken)
