"""An export is JSON Lines, and each line stands alone: a project, a record, a link, or a choice of the user's."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, TypeAdapter

from scrubjay.capture.loader import Loader
from scrubjay.capture.off import OffFile, Switches
from scrubjay.privacy import Door, screen_records
from scrubjay.record import ID_LENGTH, Kind, Record, Space
from scrubjay.store import Store

FORMAT = 1
SIGN = '"scrubjay_export"'
TURNS_ON_A_LINE = 1000


def known_format(format: int) -> int:
    if format > FORMAT:
        raise ValueError("is from a newer scrubjay. Upgrade scrubjay to import it")
    return format


def storable(record: Record) -> Record:
    if not (record.project and len(record.id) == ID_LENGTH and record.id.isascii() and record.id.isalnum()):
        raise ValueError(f"should have a project, and an id of {ID_LENGTH} letters and digits")
    if any(not getattr(value, "tzinfo", True) for value in vars(record).values()):
        raise ValueError("should give each time with its zone")
    if record.status == "erased":
        return replace(record, text="", name=None, title=None, tags=(), files=(), anchors=(), data={})
    return record


class Exported(BaseModel):
    scrubjay_export: Annotated[int, AfterValidator(known_format)] = FORMAT


class Checkout(BaseModel):
    path: str
    remote: str | None = None
    root: str | None = None


class ProjectLine(Exported):
    type: Literal["project"] = "project"
    name: str = Field(min_length=1)
    checkouts: list[Checkout] = []
    former_names: list[str] = []
    remotes: list[str] = []


class RecordLine(Exported):
    type: Literal["record"] = "record"
    key: Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]
    record: Annotated[Record, AfterValidator(storable)]


class LinkLine(Exported):
    type: Literal["link"] = "link"
    src: str
    relation: str
    dst: str
    weight: float = Field(1, allow_inf_nan=False)


class TurnsLine(Exported):
    type: Literal["turns"] = "turns"
    ids: list[str]


class ChoiceLine(Exported):
    type: Literal["choice"] = "choice"
    project: str | None
    kinds: list[Kind]
    space: Space


class OffLine(Exported, Switches):
    type: Literal["off"] = "off"


ExportLine = ProjectLine | RecordLine | LinkLine | TurnsLine | ChoiceLine | OffLine
LINE: TypeAdapter[ExportLine] = TypeAdapter(Annotated[ExportLine, Field(discriminator="type")])


def export_lines(store: Store, off: OffFile) -> Iterator[ExportLine]:
    """Oldest first, so that a record comes before those drawn from it."""
    with store.whole.snapshot():
        yield from project_lines(store)
        if (switches := off.read()) != Switches():
            yield OffLine(off=switches.off, withheld=switches.withheld)
        after = 0
        while page := store.whole.page(after):
            yield from (RecordLine.model_construct(key=key.hex(), record=record) for _, key, record in page)
            after = page[-1][0]
        yield from link_and_turn_lines(store)


def project_lines(store: Store) -> Iterator[ExportLine]:
    for name, aliases, former_names, remotes in store.whole.projects():
        checkouts = [Checkout(**each) for each in aliases]
        yield ProjectLine(name=name, checkouts=checkouts, former_names=former_names, remotes=remotes)
    yield from (ChoiceLine(**vars(each)) for each in store.sharing.choices())


def link_and_turn_lines(store: Store) -> Iterator[ExportLine]:
    for src, relation, dst, weight in store.whole.links():
        yield LinkLine(src=src, relation=relation, dst=dst, weight=weight)
    turns = list(store.marks.under("turn"))
    yield from (TurnsLine(ids=turns[at : at + TURNS_ON_A_LINE]) for at in range(0, len(turns), TURNS_ON_A_LINE))


def restore(loader: Loader, lines: list[ExportLine]) -> None:
    """It only adds. What is here already keeps its state, and what was erased here stays so."""
    screened = screen_records([line.record for line in lines if isinstance(line, RecordLine)])
    names, links = Door(loader.settings), []
    for line in lines:
        match line:
            case ProjectLine():
                checkouts = [(each.path, each.remote, each.root) for each in line.checkouts]
                loader.store.whole.add_project(loader.project(line.name).id, checkouts, line.former_names, line.remotes)
            case RecordLine():
                clean = Door(loader.settings, screened=screened).readmit(line.record, bytes.fromhex(line.key))
                loader.add(loader.project(line.record.project or ""), [clean])
            case LinkLine():
                links.append((line.src, names.name(line.relation), line.dst, line.weight))
            case TurnsLine():
                loader.store.marks.put({f"turn/{id}": "" for id in line.ids})
            # Or another's export would send off what is here already.
            case ChoiceLine() if not loader.store.whole.last():
                project = loader.project(line.project) if line.project else None
                loader.store.sharing.choose(project, line.kinds, line.space)
            case OffLine():
                loader.off.add(line)
    if links:
        loader.flush()
        loader.store.whole.add_links(links)
