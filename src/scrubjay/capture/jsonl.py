import io
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal, TextIO

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from scrubjay.capture.intake import take_in
from scrubjay.capture.loader import Loader, batches
from scrubjay.errors import BadInput
from scrubjay.privacy import Clean, Door, well_formed
from scrubjay.privacy.private import Echoes
from scrubjay.privacy.secrets import screen
from scrubjay.record import Draft, Kind, Origin
from scrubjay.settings import Settings, explain
from scrubjay.store import Project, Store

MAX_LINE_CHARS = 32_000_000
MAX_FAULTS = 1000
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
    for batch in batches(read_lines(path, loader.result.faults), lambda line: len(line.text)):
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


def read_lines(path: Path, faults: list[str]) -> Iterator[Line]:
    try:
        with path.open("rb") as raw:
            encoding = json.detect_encoding(raw.peek(4)[:4])
            # Bytes that are not text are kept as they are, so that only their own line fails.
            file = io.TextIOWrapper(raw, encoding, errors="surrogateescape")
            yield from parse_lines(file, path, faults)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or "it is not UTF-8 text"
        raise BadInput(f"Cannot read {path}: {reason}. Give a file with one JSON object on each line.") from error


def parse_lines(file: TextIO, path: Path, faults: list[str]) -> Iterator[Line]:
    for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS + 1), ""), 1):
        if len(text) > MAX_LINE_CHARS:
            faults.append(f"{path}:{number}: over the limit of {MAX_LINE_CHARS:,} characters. Stopped here.")
            return
        # Joining two files leaves the second one's byte order mark on a line, and old editors end with Ctrl-Z.
        if text := text.strip().strip("\ufeff\x1a"):
            try:
                yield parse_line(text)
            except BadInput as error:
                faults.append(f"{path}:{number}: {error}")
        if len(faults) >= MAX_FAULTS:
            faults.append(f"{path}:{number}: stopped here, after {MAX_FAULTS:,} bad lines. Is this JSON Lines?")
            return


def parse_line(text: str) -> Line:
    if not text.startswith("{"):
        raise BadInput("not a JSON object. Put one on each line, with no list or other text around them.")
    with suppress(ValidationError):
        return Line.model_validate_json(text)
    try:
        # Text cut in the middle of an emoji is valid JSON, though not valid Unicode.
        return Line.model_validate_json(well_formed(json.dumps(json.loads(text.encode()), ensure_ascii=False)))
    except UnicodeError as error:
        raise BadInput("not UTF-8 text. Save the file as UTF-8.") from error
    except ValidationError as error:
        raise BadInput(explain(error)) from error
    except (ValueError, RecursionError) as error:
        reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        raise BadInput(f"not a whole JSON object ({reason})") from error
