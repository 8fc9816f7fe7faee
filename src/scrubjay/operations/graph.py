from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from scrubjay import fence
from scrubjay.operations.finding import MAX_IDS, listing, showing
from scrubjay.operations.operation import (
    Arguments,
    Moment,
    Name,
    OneOrMore,
    Operation,
    Reply,
)
from scrubjay.operations.records import saved
from scrubjay.record import Kind, Record, Scope

if TYPE_CHECKING:
    from scrubjay.memory import Memory


class Link(Arguments):
    src: Name = Field(description="A record's id.")
    relation: Name = Field(description="Any word, read as `src solves dst`. Recall follows solves and supersedes.")
    dst: Name
    weight: float = Field(1, ge=0, le=1, description="From 0 to 1.")
    remove: bool = False


class Walk(Arguments):
    id: Name = Field(description="The record to start from.")
    depth: int = Field(2, ge=1, le=10, description="The most hops.")
    relations: Annotated[list[Name], OneOrMore] = Field([], max_length=20, description="Follow only these.")
    direction: Literal["both", "out", "in"] = "both"
    kinds: Annotated[list[Kind], OneOrMore] = Field([], description="Return only these. Others are passed through.")
    min_weight: float = Field(0, ge=0, le=1)
    limit: int = Field(50, ge=1, le=MAX_IDS)


class FactAdd(Arguments):
    subject: Name
    predicate: Name
    object: Name
    since: Moment = None
    until: Moment = None
    scope: Scope = "project"


class FactEnd(Arguments):
    id: Name | None = None
    subject: Name | None = None
    predicate: Name | None = None
    object: Name | None = Field(None, description="With none, every fact of that subject and predicate.")
    at: Moment = None


class FactQuery(Arguments):
    entity: Name = Field(description="A subject or an object, in any case.")
    at: Moment = None
    predicate: Name | None = None
    history: bool = Field(False, description="Those of all times.")
    limit: int = Field(50, ge=1, le=MAX_IDS)


def link(memory: Memory, given: Link) -> Reply:
    relation = memory.link(**given.own)
    said = f"{'Unlinked' if given.remove else 'Linked'}: {given.src} {relation} {given.dst}."
    return Reply({"src": given.src, "relation": relation, "dst": given.dst}, said)


def walk(memory: Memory, given: Walk) -> Reply:
    steps, shown = [], []
    for step in memory.walk(**given.own, **given.any_place):
        snippet = fence.shorten(step.record.text, fence.SNIPPET_CHARS)
        steps.append(
            listing(step.record, snippet) | {name: each for name, each in vars(step).items() if name != "record"}
        )
        ends = (step.via, "this") if step.direction == "out" else ("this", step.via)
        shown.append(
            (step.record, f"(hop {step.depth}: {ends[0]} {step.relation} {ends[1]}, {step.weight:g}) {snippet}")
        )
    return showing({"steps": steps}, shown, "No such link leads from that record.")


def stated(fact: Record) -> dict[str, Any]:
    parts = {name: fact.data.get(name) for name in ("subject", "predicate", "object")}
    times = {"since": fact.happened_at, "until": fact.valid_until}
    return {"id": fact.id, **parts, **times, "scope": fact.scope, "origin": fact.origin, "status": fact.status}


def listed(facts: list[Record]) -> Reply:
    shown = [
        (each, each.text + (f" (until {each.valid_until:%Y-%m-%d})" if each.valid_until else "")) for each in facts
    ]
    return showing({"facts": list(map(stated, facts))}, shown, "No fact names that entity, at that time.")


def fact_add(memory: Memory, given: FactAdd) -> Reply:
    fact = memory.fact_add(**given.own, **given.place)
    return Reply(stated(fact), saved([fact]))


def fact_end(memory: Memory, given: FactEnd) -> Reply:
    facts = memory.fact_end(**given.own, **(given.any_place if given.id else given.place))
    return Reply(listed(facts).data, f"Ended: {', '.join(fact.id for fact in facts)}.")


def fact_query(memory: Memory, given: FactQuery) -> Reply:
    return listed(memory.fact_query(**given.own, **given.place))


FACT = "{id, subject, predicate, object, since, until, scope, origin, status}"
TABLE: list[Operation[Any]] = [
    Operation("link", "Link two records, or remove a link.", Link, link, "{src, relation, dst}", "removes"),
    Operation(
        "walk",
        "Follow links from a record, over several hops.",
        Walk,
        walk,
        "{steps: [{id, kind, snippet, depth, via, relation, direction, weight, ...}]}",
        "reads",
    ),
    Operation(
        "fact_add",
        "Keep a fact (its kind is triple), which holds from now unless dated.",
        FactAdd,
        fact_add,
        FACT,
        "adds",
    ),
    Operation("fact_end", "Say that a fact no longer holds.", FactEnd, fact_end, f"{{facts: [{FACT}]}}", "removes"),
    Operation(
        "fact_query",
        "Find an entity's facts, now or as of a date.",
        FactQuery,
        fact_query,
        f"{{facts: [{FACT}]}}",
        "reads",
    ),
]
