from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from scrubjay import fence
from scrubjay.operations.operation import Arguments, Moment, Name, OneOrMore, Operation, Reply
from scrubjay.record import Area, Kind, Record, Scope, Strategy

if TYPE_CHECKING:
    from scrubjay.memory import Memory
    from scrubjay.search import Hit

LISTED = ("id", "ref", "kind", "title", "origin", "author", "scope", "session", "happened_at", "flags")
NOTHING = "Nothing in memory matches."
AGENTIC = "agentic is slow: a language model searches for a few rounds."
MAX_IDS = 1000
# A host that cut a longer result would leave the fence open.
MODEL_CHARS = 16_000


class Search(Arguments):
    query: str = Field(min_length=1, description='May hold a "quoted phrase" or a date.')
    limit: int = Field(10, ge=1, le=MAX_IDS)
    kind: Kind | None = None
    area: Area | None = None
    scope: Scope | None = None
    tags: Annotated[list[Name], OneOrMore] = Field([], max_length=20)
    file: Name | None = None
    source: Name | None = None
    session: Name | None = None
    since: Moment = None
    until: Moment = None
    strategy: Strategy = Field("deterministic", description=AGENTIC)


class Timeline(Arguments):
    id: Name | None = None
    session: Name | None = None
    time: datetime | None = None
    query: str | None = None
    anchor: Name | None = Field(None, description="Any of the four, told apart by its form.")
    depth_before: int = Field(5, ge=0, le=500)
    depth_after: int = Field(5, ge=0, le=500)

    @model_validator(mode="after")
    def _read_anchor(self) -> Self:
        if self.anchor and fence.is_id(self.anchor):
            self.id = self.anchor
        elif self.anchor and self.anchor.startswith("ses_"):
            self.session = self.anchor
        elif self.anchor:
            try:
                self.time = datetime.fromisoformat(self.anchor)
            except ValueError:
                self.query = self.anchor
        return self


class Ids(Arguments):
    ids: Annotated[list[Name], OneOrMore] = Field(max_length=MAX_IDS)


class Get(Ids):
    offset: int = Field(0, ge=0, description="For a model: the character to go on from, in a text that was cut.")


class Task(Arguments):
    query: str = Field("", description="The task at hand.")
    strategy: Strategy = Field("deterministic", description=AGENTIC)


class Why(Arguments):
    prompt: str | None = None
    session: Name | None = None
    id: Name | None = None
    limit: int = Field(5, ge=1, le=200)


def showing(data: dict[str, Any], shown: Sequence[tuple[Record, str]], otherwise: str = NOTHING) -> Reply:
    entries, room = dict[str, str](), MODEL_CHARS
    for record, text in shown:
        if (room := room - len(entry := fence.entry(record, text))) < 0 and entries:
            break
        entries[record.id] = entry
    rest = f"\n{len(shown) - len(entries)} more did not fit. Ask for fewer." if len(shown) > len(entries) else ""
    return Reply(data, fence.wrap("search", entries.values()) + rest if entries else otherwise, tuple(entries))


def quoting(data: dict[str, Any], label: str, text: str, rest: str = "") -> Reply:
    """For text that may hold anything from memory, and is not one whole record."""
    item = fence.item(label, text)
    return Reply(data, fence.wrap("search", [fence.shorten(item, MODEL_CHARS)]) + f"\n{rest}" * bool(rest))


def search(memory: Memory, given: Search) -> Reply:
    hits = memory.search(**given.own, **given.place)
    shown = [(hit.record, hit.snippet + f" (run {hit.repeats} times)" * (hit.repeats > 1)) for hit in hits]
    return warned(showing({"hits": list(map(scored, hits))}, shown), hits.warning)


def warned(reply: Reply, warning: str | None) -> Reply:
    return Reply({**reply.data, "warning": warning}, f"{warning}\n{reply.text}", reply.found) if warning else reply


def scored(hit: Hit) -> dict[str, Any]:
    return {**listing(hit.record, hit.snippet), "score": hit.score, "repeats": hit.repeats, "matched": hit.matched}


def listing(record: Record, snippet: str) -> dict[str, Any]:
    return {**{name: getattr(record, name) for name in LISTED}, "snippet": snippet}


def flagged(memory: Memory, records: list[Record], given: Arguments) -> list[Record]:
    """Ids need no place, but flags do."""
    directory = given.any_place["directory"]
    return memory.flagged(records, directory=directory) if directory else records


def timeline(memory: Memory, given: Timeline) -> Reply:
    own = {name: value for name, value in given.own.items() if name != "anchor"}
    records = flagged(memory, memory.timeline(**own, **({} if given.id else given.place)), given)
    shown = [(record, fence.shorten(record.text, fence.SNIPPET_CHARS)) for record in records]
    return showing({"records": [listing(*each) for each in shown]}, shown)


def get(memory: Memory, given: Get) -> Reply:
    records = flagged(memory, memory.get(given.ids), given)
    visible = [record for record in records if record.is_in_sight]
    share = max(int(0.9 * MODEL_CHARS) // max(len(visible), 1), fence.SNIPPET_CHARS // 2)
    shown = [(record, fence.shorten(record.text[given.offset :], share)) for record in visible]
    reply = showing({"records": list(map(vars, records))}, shown, "No record has such an id. Search gives the ids.")
    if all(len(record.text) <= given.offset + share for record in visible):
        return reply
    rest = (
        "Ask for fewer at a time."
        if visible[1:]
        else f"For the rest, add offset: {given.offset + share - len(fence.CUT)}."
    )
    return replace(reply, text=f"{reply.text}\nText was cut. {rest}")


def context(memory: Memory, given: Task) -> Reply:
    found = memory.context(**given.own, **given.place)
    text = found.text or "Memory has nothing on this that you cannot already see."
    return warned(Reply(found.said, text, found.ids), found.warning)


def why(memory: Memory, given: Why) -> Reply:
    is_placed = given.prompt is not None or not (given.id or given.session)
    found = memory.why(**given.own, **(given.place if is_placed else given.any_place))
    return Reply({"injections": list(map(asdict, found))})


TABLE: list[Operation[Any]] = [
    Operation(
        "search",
        "Search this project's earlier sessions, commits and notes. Gives snippets with ids.",
        Search,
        search,
        "{hits: [{id, ref, kind, title, origin, author, scope, session, happened_at, snippet, matched, score, flags, "
        "repeats}], warning?}",
        for_model="reads",
        common=("query", "limit", "kind", "file"),
    ),
    Operation(
        "timeline",
        "Show what came before and after a record.",
        Timeline,
        timeline,
        "{records: [{id, ref, kind, title, origin, author, scope, session, happened_at, snippet, flags}]}",
        for_model="reads",
        common=("id", "query", "depth_before", "depth_after"),
    ),
    Operation(
        "get",
        "Read whole records by id.",
        Get,
        get,
        "{records: [{id, text, kind, origin, status, trashed_at, flags, ...}]}",
        for_model="reads",
        common=("ids",),
    ),
    Operation(
        "context",
        "Get the user's rules, where work stopped, and what was settled about a task.",
        Task,
        context,
        "{text, ids, warning?}",
        for_model="reads",
        common=("query",),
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
