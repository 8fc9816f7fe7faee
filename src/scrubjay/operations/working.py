from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from scrubjay.operations.finding import MAX_IDS, showing
from scrubjay.operations.operation import (
    Arguments,
    Name,
    OneOrMore,
    Operation,
    Reply,
)
from scrubjay.operations.records import Importance, Note, saved

if TYPE_CHECKING:
    from scrubjay.memory import Memory
    from scrubjay.memory.working import WorkingSession


class Start(Arguments):
    title: Name | None = None
    hours: float = Field(24, ge=0.001, le=720, description="After the last note, until what is uncommitted is erased.")


class InSession(Arguments):
    session: Name | None = Field(None, description="From session_start. Not needed in OpenCode.")


class SessionNote(InSession, Note):
    pass


class Commit(InSession):
    ids: Annotated[list[Name], OneOrMore] = Field([], max_length=MAX_IDS, description="With none, all.")
    min_importance: Importance = 0


class End(InSession):
    commit: bool = Field(False, description="Commit what is left, which is otherwise erased.")


def told(state: WorkingSession) -> Reply:
    notes = [
        {"id": each.id, "kind": each.kind, "text": each.text, "importance": each.importance} for each in state.notes
    ]
    reply = showing({**vars(state), "notes": notes}, [(each, each.text) for each in state.notes], "It has no notes.")
    fate = "are committed before a compaction, and at exit" if state.commits_itself else "expire unless committed"
    return Reply(reply.data, f"Session {state.session} is open. Its notes {fate}.\n{reply.text}")


def session_start(memory: Memory, given: Start) -> Reply:
    return told(memory.session_start(**given.own, **given.place))


def session_note(memory: Memory, given: SessionNote) -> Reply:
    note = memory.session_note(**given.own, **given.place)
    return Reply(
        {"id": note.id, "text": note.text}, f"Noted as {note.id}, for this session only until it is committed."
    )


def session_status(memory: Memory, given: InSession) -> Reply:
    return told(memory.session_status(**given.own, **given.place))


def session_commit(memory: Memory, given: Commit) -> Reply:
    notes = memory.session_commit(**given.own, **given.place)
    return Reply({"ids": [note.id for note in notes]}, saved(notes) if notes else "There was nothing to commit.")


def session_end(memory: Memory, given: End) -> Reply:
    ended = memory.session_end(**given.own, **given.place)
    said = saved(ended.committed) if ended.committed else f"Notes erased: {len(ended.erased)}."
    return Reply({**vars(ended), "committed": [note.id for note in ended.committed]}, f"Ended. {said}")


STATE = "{session, title, expires_at, commits_itself, notes: [{id, kind, text, importance}]}"
TABLE: list[Operation[Any]] = [
    Operation("session_start", "Begin working memory: notes that only you see.", Start, session_start, STATE, "adds"),
    Operation("session_note", "Keep a note in working memory.", SessionNote, session_note, "{id, text}", "adds"),
    Operation("session_status", "Read the uncommitted notes.", InSession, session_status, STATE, "reads"),
    Operation(
        "session_commit", "Make working notes part of long-term memory.", Commit, session_commit, "{ids}", "adds"
    ),
    Operation("session_end", "End working memory.", End, session_end, "{committed, erased, uncleaned}", "removes"),
]
