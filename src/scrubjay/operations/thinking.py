"""What a language model does, where aiProvider names one."""

from __future__ import annotations

from dataclasses import asdict, replace
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from pydantic import Field

from scrubjay import fence
from scrubjay.operations.finding import listing, warned
from scrubjay.operations.operation import Arguments, Operation, Reply

if TYPE_CHECKING:
    from scrubjay.memory import Memory


class Question(Arguments):
    query: str = Field(min_length=1, description="The question.")


class Compress(Arguments):
    since: date | datetime | None = Field(None, description="YYYY-MM-DD")
    limit: int | None = Field(None, ge=1, le=10**9, description="The most turns, newest first.")
    dry_run: bool = Field(True, description="Only estimate.")


def reflect(memory: Memory, given: Question) -> Reply:
    found, evidence = memory.reflect(given.query, **given.place), []
    lines = [fence.item("A language model's answer, from the records below:", found.answer)] if found.answer else []
    for group in found.evidence:
        evidence.append({"heading": group.heading, "hits": [listing(hit.record, hit.snippet) for hit in group.hits]})
        lines += [f"{group.heading}:", *(fence.entry(hit.record, hit.snippet) for hit in group.hits)]
    data = {"answer": found.answer, "ids": found.ids, "evidence": evidence, "warning": None}
    reply = warned(Reply(data, fence.wrap("search", lines) if lines else "", tuple(found.ids)), found.warning)
    return replace(reply, text=reply.text.strip())


def compress(memory: Memory, given: Compress) -> Reply:
    return Reply(asdict(memory.compress(**given.own, **given.any_place)))


def compress_cancel(memory: Memory, given: Arguments) -> Reply:
    return Reply({"turns": memory.compress_cancel(**given.any_place)})


TABLE: list[Operation[Any]] = [
    Operation(
        "reflect",
        "Answer a question from many records, citing ids. With no language model set, gives the evidence, grouped.",
        Question,
        reflect,
        "{answer, ids, evidence: [{heading, hits: [{id, kind, snippet, flags, ...}]}], warning}",
        for_model="reads",
    ),
    Operation(
        "compress",
        "Estimate, or queue, the compression of earlier turns and the settling of open conflicts. "
        "With no project named, in every project.",
        Compress,
        compress,
        "{provider, model, turns, conflicts, tokens, days_needed, queued}",
    ),
    Operation("compress_cancel", "Empty the language model's queue.", Arguments, compress_cancel, "{turns}"),
]
