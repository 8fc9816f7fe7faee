from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from scrubjay import fence
from scrubjay.operations.finding import MAX_IDS, MODEL_CHARS, showing, warned
from scrubjay.operations.operation import (
    Arguments,
    Fields,
    Name,
    Operation,
    Reply,
)
from scrubjay.operations.records import Tags, saved, trashed

if TYPE_CHECKING:
    from scrubjay.memory import Memory
    from scrubjay.memory.threads import Thread


class Message(Fields):
    role: Literal["user", "assistant", "tool", "system"] = "user"
    text: str


class Create(Arguments):
    title: Name
    messages: list[Message] = Field([], max_length=500)
    tags: Tags = []


class OfThread(Arguments):
    id: Name = Field(description="The thread's.")


class Append(OfThread):
    messages: list[Message] = Field(min_length=1, max_length=500)


class Get(OfThread):
    limit: int = Field(50, ge=1, le=MAX_IDS)
    offset: int = Field(0, description="The messages to skip. A negative one counts from the end.")


class Listing(Arguments):
    limit: int = Field(50, ge=1, le=MAX_IDS)
    offset: int = Field(0, ge=0)


class Decompose(OfThread):
    by: Literal["rules", "model"] | None = Field(None, description="By default the model, if aiProvider is set.")


class Delete(OfThread):
    hard: bool = False


def outline(thread: Thread) -> dict[str, Any]:
    record = thread.record
    counts = {"total": thread.total, "unread": thread.unread}
    return {"id": record.id, "title": record.text, "tags": record.tags, "happened_at": record.happened_at, **counts}


def added(thread: Thread) -> Reply:
    data = {**outline(thread), "ids": [each.id for each in thread.messages]}
    return Reply(data, f"Thread {thread.record.id}. Messages added: {len(thread.messages)}. In all: {thread.total}.")


def thread_create(memory: Memory, given: Create) -> Reply:
    return added(memory.thread_create(**given.own, **given.place))


def thread_append(memory: Memory, given: Append) -> Reply:
    return added(memory.thread_append(**given.own))


def thread_get(memory: Memory, given: Get) -> Reply:
    thread = memory.thread_get(**given.own)
    said = [(each, each.data.get("role")) for each in thread.messages]
    messages = [
        {"id": each.id, "role": role, "text": each.text, "happened_at": each.happened_at} for each, role in said
    ]
    start = given.offset if given.offset >= 0 else max(thread.total + given.offset, 0)
    following = start + len(said) if start + len(said) < thread.total else None
    shown = [(each, f"{role}: {fence.shorten(each.text, MODEL_CHARS // 2)}") for each, role in said]
    reply = showing({**outline(thread), "messages": messages, "next": following}, shown, "It has no messages there.")
    # A model may have been shown fewer.
    end = start + len(reply.found or ())
    return replace(
        reply, text=reply.text + f"\nFor the rest of {thread.total}, give offset: {end}." * (end < thread.total)
    )


def thread_list(memory: Memory, given: Listing) -> Reply:
    threads = memory.thread_list(**given.own, **given.place)
    shown = [(each.record, f"{each.record.text} (messages: {each.total}, unread: {each.unread})") for each in threads]
    return showing({"threads": list(map(outline, threads))}, shown, "There are no threads.")


def thread_decompose(memory: Memory, given: Decompose) -> Reply:
    done = memory.thread_decompose(**given.own)
    records = [{"id": each.id, "kind": each.kind, "text": each.text, "status": each.status} for each in done.records]
    said = f"Messages read: {done.read}. {saved(done.records) if records else 'Nothing was drawn from them.'}"
    return warned(
        Reply({"records": records, "read": done.read, "unread": done.unread, "warning": None}, said), done.warning
    )


def thread_delete(memory: Memory, given: Delete) -> Reply:
    done = memory.thread_delete(**given.own)
    return Reply(vars(done), trashed(done.ids, False))


THREAD = "id, title, tags, happened_at, total, unread"
TABLE: list[Operation[Any]] = [
    Operation("thread_create", "Begin keeping a conversation.", Create, thread_create, f"{{{THREAD}, ids}}", "adds"),
    Operation("thread_append", "Add messages to a thread.", Append, thread_append, f"{{{THREAD}, ids}}", "adds"),
    Operation(
        "thread_get",
        "Read a page of a thread.",
        Get,
        thread_get,
        f"{{{THREAD}, messages: [{{id, role, text, happened_at}}], next}}",
        "reads",
    ),
    Operation("thread_list", "List the threads.", Listing, thread_list, f"{{threads: [{{{THREAD}}}]}}", "reads"),
    Operation(
        "thread_decompose",
        "Draw notes from a thread's unread messages.",
        Decompose,
        thread_decompose,
        "{records: [{id, kind, text, status}], read, unread, warning}",
        "adds",
    ),
    Operation(
        "thread_delete",
        "Move a thread to the trash, with the notes drawn from it.",
        Delete,
        thread_delete,
        "{ids, uncleaned}",
        "removes",
        personal=("hard",),
    ),
]
