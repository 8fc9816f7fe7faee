from dataclasses import asdict
from datetime import date, datetime
from typing import Any

from pydantic import Field

from scrubjay import fence
from scrubjay.memory import Memory
from scrubjay.operations.operation import Arguments, Name, Operation, Reply
from scrubjay.record import Area, Kind, Record, Scope
from scrubjay.search import Hit
from scrubjay.search.hits import SNIPPET_CHARS

LISTED = ("id", "ref", "kind", "title", "origin", "scope", "session", "happened_at")
NOTHING = "Nothing in memory matches."


class Search(Arguments):
    query: str = Field(min_length=1, description='May hold a "quoted phrase", or a date such as last week.')
    limit: int = Field(10, ge=1, le=1000)
    kind: Kind | None = None
    area: Area | None = None
    scope: Scope | None = None
    tags: list[Name] = Field([], max_length=20)
    file: Name | None = Field(None, description="A file or folder that the record is about.")
    source: Name | None = None
    session: Name | None = None
    since: date | datetime | None = Field(None, description="YYYY-MM-DD")
    until: date | datetime | None = None


class Timeline(Arguments):
    id: Name | None = None
    session: Name | None = None
    time: datetime | None = None
    query: str | None = None
    depth_before: int = Field(5, ge=0, le=500)
    depth_after: int = Field(5, ge=0, le=500)


class Why(Arguments):
    prompt: str | None = None
    session: Name | None = None
    id: Name | None = None
    limit: int = Field(5, ge=1, le=200)


def search(memory: Memory, given: Search) -> Reply:
    hits = memory.search(**{**dict(given), **given.place})
    entries = [fence.entry(hit.record, hit.snippet + f" (run {hit.repeats} times)" * (hit.repeats > 1)) for hit in hits]
    return Reply({"hits": list(map(scored, hits))}, fence.wrap("search", entries) if hits else NOTHING)


def scored(hit: Hit) -> dict[str, Any]:
    return {**listing(hit.record, hit.snippet), "score": hit.score, "flags": hit.flags, "repeats": hit.repeats}


def listing(record: Record, snippet: str) -> dict[str, Any]:
    return {**{name: getattr(record, name) for name in LISTED}, "snippet": snippet}


def timeline(memory: Memory, given: Timeline) -> Reply:
    records = memory.timeline(**{**dict(given), **({} if given.id else given.place)})
    shown = [(record, fence.shorten(record.text, SNIPPET_CHARS)) for record in records]
    text = fence.wrap("search", [fence.entry(*each) for each in shown]) if shown else NOTHING
    return Reply({"records": [listing(*each) for each in shown]}, text)


def why(memory: Memory, given: Why) -> Reply:
    is_placed = given.prompt is not None or not (given.id or given.session)
    found = memory.why(**{**dict(given), **(given.place if is_placed else {})})
    return Reply({"injections": list(map(asdict, found))})


TABLE: list[Operation[Any]] = [
    Operation(
        "search",
        "Search earlier sessions of this project: decisions, fixes, notes and commands. Gives snippets with ids.",
        Search,
        search,
        "{hits: [{id, ref, kind, title, origin, scope, session, happened_at, snippet, score, flags, repeats}]}",
        for_model=True,
    ),
    Operation(
        "timeline",
        "Show what came before and after a record. Give one of id, session, time and query.",
        Timeline,
        timeline,
        "{records: [{id, ref, kind, title, origin, scope, session, happened_at, snippet}]}",
        for_model=True,
    ),
    Operation(
        "why",
        "Explain what a prompt would be given. With none, explain what was given earlier: in the project, "
        "in a session, or where the injection or one of its records has this id.",
        Why,
        why,
        "{injections: [{id, session, purpose, happened_at, reason, tokens, ids, gate, candidates}]}",
    ),
]
