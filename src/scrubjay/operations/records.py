from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from scrubjay import fence
from scrubjay.memory import Memory
from scrubjay.operations.operation import Arguments, Name, Operation, Reply
from scrubjay.record import Area, KnowledgeKind, Scope

MAX_IDS = 1000
MODEL_GET_CHARS = 16_000


class Save(Arguments):
    text: str = Field(description="Whole and self-contained, with the reason if there is one.")
    title: Name | None = None
    kind: KnowledgeKind = "fact"
    scope: Scope = Field("project", description="`user` is seen from every project.")
    files: list[Annotated[str, Field(min_length=1, max_length=4096)]] = Field([], max_length=200)
    area: Area | None = None
    tags: list[Name] = Field([], max_length=20)
    importance: float | None = Field(None, ge=0, le=1, description="From 0 to 1.")


class Ids(Arguments):
    ids: list[Name] = Field(max_length=MAX_IDS)


class Forget(Ids):
    hard: bool = Field(False, description="Erase now, from every file, with what was derived from it and its turn.")
    dry_run: bool = Field(False, description="Only say what would go.")


class ForgetSource(Arguments):
    source: Annotated[str, Field(min_length=1, max_length=4096)] | None = Field(
        None, description="A source's name, or the absolute path of an imported file or of a folder above it."
    )
    session: Name | None = None
    hard: bool = False
    dry_run: bool = True


class Trash(Arguments):
    limit: int = Field(100, ge=1, le=MAX_IDS)


def save(memory: Memory, given: Save) -> Reply:
    record = memory.save(**{**dict(given), **given.place})
    return Reply({"id": record.id, "text": record.text}, f"Saved as {record.id}.")


def get(memory: Memory, given: Ids) -> Reply:
    records = memory.get(given.ids)
    shown = [record for record in records if record.is_in_sight]
    # A host that cut a long result would leave the fence open.
    entries = [fence.entry(record, fence.shorten(record.text, MODEL_GET_CHARS // len(shown))) for record in shown]
    text = fence.wrap("search", entries) if entries else "No record has such an id."
    return Reply({"records": [vars(record) for record in records]}, text)


def forget(memory: Memory, given: Forget) -> Reply:
    return Reply(vars(memory.forget(given.ids, hard=given.hard, dry_run=given.dry_run)))


def forget_source(memory: Memory, given: ForgetSource) -> Reply:
    is_placed = given.project is not None or given.directory is not None
    done = memory.forget_source(**{**dict(given), **(given.place if is_placed else {})})
    return Reply({**vars(done), "count": len(done.ids), "dry_run": given.dry_run})


def trash(memory: Memory, given: Trash) -> Reply:
    return Reply({"records": [vars(record) for record in memory.trash(limit=given.limit, **given.place)]})


def trash_empty(memory: Memory, given: Arguments) -> Reply:
    return Reply(vars(memory.trash_empty(**given.place)))


def restore(memory: Memory, given: Ids) -> Reply:
    memory.restore(given.ids)
    return Reply({"ids": given.ids})


def status(memory: Memory, _: Arguments) -> Reply:
    return Reply(asdict(memory.status()))


TABLE: list[Operation[Any]] = [
    Operation(
        "get",
        "Read whole records by id.",
        Ids,
        get,
        "{records: [{id, text, kind, origin, status, trashed_at, ...}]}",
        for_model=True,
    ),
    Operation(
        "save",
        "Keep a lasting, checked fact or decision for later sessions, if the code does not already show it.",
        Save,
        save,
        "{id, text}",
        for_model=True,
    ),
    Operation("forget", "Move records to the trash for 7 days, or erase them.", Forget, forget, "{ids, uncleaned}"),
    Operation(
        "forget_source",
        "Forget all that came from a source, a file or a session. With no project named, in every project.",
        ForgetSource,
        forget_source,
        "{ids, count, dry_run, uncleaned}",
    ),
    Operation("trash", "List what is in the trash.", Trash, trash, "{records}"),
    Operation("trash_empty", "Erase what is in the trash.", Arguments, trash_empty, "{ids, uncleaned}"),
    Operation("restore", "Bring records back from the trash.", Ids, restore, "{ids}"),
    Operation(
        "status",
        "Count records and waiting work, and list any problems.",
        Arguments,
        status,
        "{records, pending, semantic, problems}",
    ),
]
