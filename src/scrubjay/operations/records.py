from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from scrubjay.operations.finding import MAX_IDS, Ids
from scrubjay.operations.operation import Arguments, Fields, Name, OneOrMore, Operation, PathName, Reply
from scrubjay.record import Area, KnowledgeKind, Record, Scope, as_scope

if TYPE_CHECKING:
    from scrubjay.memory import Memory

MAX_BATCH, IDS_SHOWN = 100, 20
Files = Annotated[list[PathName], Field(max_length=200), OneOrMore]
Tags = Annotated[list[Name], Field(max_length=20), OneOrMore]
Importance = Annotated[float, Field(ge=0, le=1, description="From 0 to 1.")]


class Note(Fields):
    text: str = Field(description="Self-contained, with the reason.")
    title: Name | None = None
    kind: KnowledgeKind | None = None
    scope: Annotated[Scope, BeforeValidator(as_scope)] = Field("project", description="user: for every project.")
    files: Files = []
    area: Area | None = None
    tags: Tags = []
    importance: Importance | None = None


class Save(Arguments, Note):
    pass


class Batch(Arguments):
    records: list[Note] = Field(min_length=1, max_length=MAX_BATCH, description="Each as for `save`.")
    diary: str | None = Field(None, description="An entry for the diary, to be saved with them.")
    agent: Name | None = Field(None, description="As for `diary_write`.")


class Update(Arguments):
    id: Name
    text: str | None = None
    title: Name | None = None
    kind: KnowledgeKind | None = None
    scope: Scope | None = None
    files: Files | None = None
    area: Area | None = None
    tags: Tags | None = None
    importance: Importance | None = None


class Forget(Ids):
    hard: bool = Field(False, description="Erase now, from every file, with what was derived from it and its turn.")
    dry_run: bool = Field(False, description="Only say what would go.")


class ForgetSource(Arguments):
    source: PathName | None = Field(
        None, description="A source's name, or the absolute path of an imported file or of a folder above it."
    )
    session: Name | None = None
    hard: bool = False
    dry_run: bool = Field(True, description="Unless false, only say what would go.")


class Trash(Arguments):
    limit: int = Field(100, ge=1, le=MAX_IDS)


def save(memory: Memory, given: Save) -> Reply:
    record = memory.save(**given.own, **given.place)
    return Reply({"id": record.id, "text": record.text}, saved([record]))


def save_batch(memory: Memory, given: Batch) -> Reply:
    records = memory.save_batch(**given.own, **given.place)
    return Reply({"ids": [record.id for record in records]}, saved(records))


def saved(records: list[Record]) -> str:
    said = f"Saved as {', '.join(record.id for record in records)}."
    waiting = ", ".join(record.id for record in records if record.status == "proposed")
    return f"{said} Not in use until the user approves with /memory-review: {waiting}." if waiting else said


def update(memory: Memory, given: Update) -> Reply:
    record = memory.update(**given.own, directory=given.any_place["directory"])
    return Reply({"id": record.id, "text": record.text}, f"Saved as {record.id}, which supersedes {given.id}.")


def forget(memory: Memory, given: Forget) -> Reply:
    done = memory.forget(**given.own)
    return Reply(vars(done), trashed(done.ids, given.dry_run))


def forget_source(memory: Memory, given: ForgetSource) -> Reply:
    done = memory.forget_source(**given.own, **given.any_place)
    return Reply({**vars(done), "count": len(done.ids), "dry_run": given.dry_run}, trashed(done.ids, given.dry_run))


def trashed(ids: list[str], dry_run: bool) -> str:
    if not ids:
        return "Nothing matches, so nothing was forgotten."
    listed = ", ".join(ids[:IDS_SHOWN]) + (f" and {len(ids) - IDS_SHOWN:,} more" if ids[IDS_SHOWN:] else "")
    if dry_run:
        return f"Nothing was changed. With dry_run false, these would go to the trash: {listed}."
    return f"In the trash for 7 days, from where the user can restore them: {listed}."


def trash(memory: Memory, given: Trash) -> Reply:
    return Reply({"records": [vars(record) for record in memory.trash(limit=given.limit, **given.place)]})


def trash_empty(memory: Memory, given: Arguments) -> Reply:
    return Reply(vars(memory.trash_empty(**given.place)))


def restore(memory: Memory, given: Ids) -> Reply:
    memory.restore(given.ids)
    return Reply({"ids": given.ids}, "Restored.")


TABLE: list[Operation[Any]] = [
    Operation(
        "save",
        "Keep a durable, checked fact or decision that the code does not show. No secrets.",
        Save,
        save,
        "{id, text}",
        for_model="adds",
        common=("text", "kind", "scope", "files"),
    ),
    Operation("save_batch", "Save several notes: all, or none.", Batch, save_batch, "{ids}", for_model="adds"),
    Operation(
        "update",
        "Correct a note. It gets a new id, and the old version is kept as superseded.",
        Update,
        update,
        "{id, text}",
        for_model="removes",
    ),
    Operation(
        "forget",
        "Move records to the trash.",
        Forget,
        forget,
        "{ids, uncleaned}",
        for_model="removes",
        common=("ids",),
        personal=("hard",),
    ),
    Operation(
        "forget_source",
        "Move all that came from a source, a file or a session to the trash.",
        ForgetSource,
        forget_source,
        "{ids, count, dry_run, uncleaned}",
        for_model="removes",
        personal=("hard",),
    ),
    Operation("trash", "List what is in the trash.", Trash, trash, "{records}"),
    Operation("trash_empty", "Erase what is in the trash.", Arguments, trash_empty, "{ids, uncleaned}"),
    Operation(
        "restore",
        "Bring records back from the trash, or undo their superseding.",
        Ids,
        restore,
        "{ids}",
        for_model="adds",
    ),
]
