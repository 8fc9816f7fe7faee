from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasGenerator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
)

from scrubjay.capture.export import LINE, SIGN, ExportLine, RecordLine, restore
from scrubjay.capture.filling import filled
from scrubjay.capture.intake import is_all_private, take_in
from scrubjay.capture.lines import read_lines
from scrubjay.capture.loader import Loader, batches
from scrubjay.capture.off import Pauses
from scrubjay.errors import BadInput
from scrubjay.privacy import Door
from scrubjay.privacy.private import Echoes
from scrubjay.privacy.secrets import screen
from scrubjay.record import OTHER_NAMES, Area, Draft, Kind, KnowledgeKind, Origin, Scope, as_scope, now, to_millis
from scrubjay.repository import Place

IDS_COMPARED = 100_000
YEARS = range(1971, 2200)
OBJECT = TypeAdapter(dict[str, Any])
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

    def draft(self, ref: str, session: str, file: str) -> Draft:
        kind, origin = ROLES[self.role]
        return Draft(
            kind=kind,
            origin=origin,
            text=self.text,
            source="import",
            source_file=file,
            ref=ref,
            session=session,
            files=tuple(self.files or ()),
            happened_at=zoned(self.time),
        )


class Note(BaseModel):
    """As another tool may have kept it. A line is one if it has a kind and no role."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(name, *OTHER_NAMES.get(name, ())))
    )

    project: Name
    kind: Annotated[KnowledgeKind, BeforeValidator(folded)]
    text: str
    title: str | None = None
    scope: Annotated[Scope, BeforeValidator(as_scope)] = "project"
    area: Area | None = None
    tags: tuple[Name, ...] = ()
    files: tuple[str, ...] = ()
    time: Annotated[datetime, AfterValidator(plausible)] = Field(default_factory=now)

    def load(self, loader: Loader, file: str) -> None:
        door, project = Door(loader.settings), loader.project(self.project)
        # First, so that nothing is filled in from what is private.
        said = {"title": self.title and door.scrub(self.title, typed=True), "text": door.scrub(self.text, typed=True)}
        fields: dict[str, Any] = self.model_dump(exclude={"project", "time"}) | said
        draft = Draft(**fields, origin="user", source="import", source_file=file, happened_at=zoned(self.time))
        note = door.admit(
            filled(draft, None), "import", self.project, self.scope, self.kind, self.title or "", self.text
        )
        loader.add(project, [] if loader.is_off(Place(project)) else [note])


def zoned(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def import_jsonl(loader: Loader, path: Path) -> None:
    """A history, notes, or an export."""
    history = History(loader, file := Door(loader.settings).name(str(path.resolve())))
    for batch in batches(read_lines(path, partial(validate, seen={}), loader.result.problems), size_of):
        history.load([line for line in batch if isinstance(line, Line)])
        for note in (line for line in batch if isinstance(line, Note)):
            note.load(loader, file)
        restore(loader, [line for line in batch if not isinstance(line, Line | Note)])


def validate(text: str, seen: dict[int, int]) -> Line | Note | ExportLine:
    if SIGN in text:
        return LINE.validate_json(text)
    if ('"kind"' in text or '"type"' in text) and (fields := as_note(text)):
        return Note.model_validate(fields)
    if len(seen) >= IDS_COMPARED:
        seen.clear()
    line = Line.model_validate_json(text)
    if seen.setdefault(hash((line.project, line.session, line.id)), hash(line.text)) != hash(line.text):
        raise BadInput("id: an earlier line of this session has it too, with another text. Give each its own.")
    return line


def as_note(text: str) -> dict[str, Any] | None:
    fields = {name: value for name, value in OBJECT.validate_json(text).items() if value is not None}
    return fields if "role" not in fields and fields.keys() & {"kind", "type"} else None


def size_of(line: Line | Note | ExportLine) -> int:
    return (
        len(line.text)
        if isinstance(line, Line | Note)
        else len(line.record.text)
        if isinstance(line, RecordLine)
        else 0
    )


class History:
    """Keeps the echoes of only those sessions that have any: a file may hold a million sessions."""

    def __init__(self, loader: Loader, file: str) -> None:
        self._loader, self._file = loader, file
        self._echoes: dict[tuple[str, str], Echoes] = {}
        self._in_private: set[tuple[str, str]] = set()

    def load(self, lines: list[Line]) -> None:
        loader = self._loader
        screened = screen([text for line in lines for text in (line.text, *(line.files or ()))])
        names = Door(loader.settings).names({name for line in lines for name in (line.id, line.session)})
        pauses = {name: self._pauses(name) for name in {line.project for line in lines}}
        for session, run in groupby(lines, lambda line: (line.project, line.session)):
            door, entries, offered = Door(loader.settings, self._echoes.get(session), screened), [], 0
            for line in run:
                draft, offered = line.draft(names[line.id], names[line.session], self._file), offered + 1
                taken = take_in(door, draft, "import", *session, line.id)
                if not self._is_private(session, line) and not is_paused(pauses[line.project], draft):
                    entries += taken
            if door.echoes:
                self._echoes[session] = door.echoes
            loader.add(loader.project(session[0]), entries, offered)

    def _pauses(self, project: str) -> Pauses:
        place = Place(self._loader.project(project))
        self._loader.is_off(place)
        return self._loader.off.pauses(place)

    def _is_private(self, session: tuple[str, str], line: Line) -> bool:
        if line.role == "user":
            (self._in_private.add if is_all_private(line.text) else self._in_private.discard)(session)
        return session in self._in_private and line.role != "commit"


def is_paused(pauses: Pauses, draft: Draft) -> bool:
    return bool(pauses.spans) and (
        pauses.hold(draft.session) or pauses.cover(draft.session, to_millis(draft.happened_at))
    )
