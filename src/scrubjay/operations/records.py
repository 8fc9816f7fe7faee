from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from scrubjay import fence
from scrubjay.memory import Memory
from scrubjay.operations.operation import Arguments, Name, Operation, Reply
from scrubjay.record import Kind, KnowledgeKind, Scope
from scrubjay.search import Hit

MAX_IDS = 1000
MODEL_GET_CHARS = 16_000
LISTED = ("id", "ref", "kind", "title", "origin", "scope", "session", "happened_at")


class Save(Arguments):
    text: str = Field(description="Whole and self-contained, with the reason if there is one.")
    title: Name | None = None
    kind: KnowledgeKind = "fact"
    scope: Scope = Field("project", description="`user` is seen from every project.")
    files: list[Annotated[str, Field(min_length=1, max_length=4096)]] = Field([], max_length=200)


class Search(Arguments):
    query: str = Field(min_length=1)
    limit: int = Field(10, ge=1, le=1000)
    kind: Kind | None = None


class Ids(Arguments):
    ids: list[Name] = Field(max_length=MAX_IDS)


def save(memory: Memory, given: Save) -> Reply:
    record = memory.save(
        given.text, title=given.title, kind=given.kind, scope=given.scope, files=given.files, **given.place
    )
    return Reply({"id": record.id, "text": record.text}, f"Saved as {record.id}.")


def search(memory: Memory, given: Search) -> Reply:
    hits = memory.search(given.query, limit=given.limit, kind=given.kind, **given.place)
    text = fence.wrap("search", [fence.entry(hit.record, hit.snippet) for hit in hits])
    return Reply({"hits": [listing(hit) for hit in hits]}, text if hits else "Nothing in memory matches.")


def listing(hit: Hit) -> dict[str, Any]:
    fields = {name: getattr(hit.record, name) for name in LISTED}
    return {**fields, "snippet": hit.snippet, "score": hit.score, "flags": hit.flags}


def get(memory: Memory, given: Ids) -> Reply:
    records = memory.get(given.ids)
    shown = [record for record in records if not record.trashed_at]
    # A host that cut a long result would leave the fence open.
    entries = [fence.entry(record, fence.shorten(record.text, MODEL_GET_CHARS // len(shown))) for record in shown]
    text = fence.wrap("search", entries) if entries else "No record has such an id."
    return Reply({"records": [vars(record) for record in records]}, text)


def forget(memory: Memory, given: Ids) -> Reply:
    memory.forget(given.ids)
    return Reply({"ids": given.ids})


def restore(memory: Memory, given: Ids) -> Reply:
    memory.restore(given.ids)
    return Reply({"ids": given.ids})


def status(memory: Memory, _: Arguments) -> Reply:
    return Reply(asdict(memory.status()))


TABLE: list[Operation[Any]] = [
    Operation(
        "search",
        "Search earlier sessions of this project: decisions, fixes, notes and commands. Gives snippets with ids.",
        Search,
        search,
        for_model=True,
    ),
    Operation("get", "Read whole records by id.", Ids, get, for_model=True),
    Operation(
        "save",
        "Keep a lasting, checked fact or decision for later sessions, if the code does not already show it.",
        Save,
        save,
        for_model=True,
    ),
    Operation("forget", "Move records to the trash.", Ids, forget),
    Operation("restore", "Bring records back from the trash.", Ids, restore),
    Operation("status", "Count records and waiting work, and list any problems.", Arguments, status),
]
