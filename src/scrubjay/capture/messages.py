"""One picture of a conversation, whichever agent wrote it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scrubjay.capture.runs import Call

Role = Literal["user", "assistant", "summary", "other"]


@dataclass(frozen=True)
class Text:
    text: str
    done: bool = True


@dataclass(frozen=True)
class Message:
    id: str
    """With a part's position, it is what a record is stored once by. So it is unique across all sessions."""
    time: int
    """In milliseconds since 1970."""
    role: Role
    """A user's message begins a turn. What the agent's program says on the user's behalf is "other"."""
    parts: Sequence[Text | Call] = ()
    files: Sequence[str] = ()
    done: bool = True
    aside: str = ""
    """What the model saw that nobody said, such as an attached file. It is never kept, but it may be echoed."""
    templated: bool = False
    """A prompt that came from a slash command, so its words are not the user's."""
    delegated: bool = False
    """From a subagent. It belongs to the turn that is under way, and its prompt is not the user's."""
    agent: str | None = None
    own_command: bool = False
    """One of our slash commands, which OpenCode 1 makes a turn of. It has done its work, and is not kept."""
    copied: bool = False
    """From the session that this one was forked from. It is not kept again, but it may be echoed."""


@dataclass(frozen=True)
class Transcript:
    """A session that is over, with its subagents."""

    source: str
    session: str
    directory: Path
    mark: str
    """Changes when the session does. One that has not changed is not read again."""
    messages: Iterable[Message]
    """In order, and read only as they are asked for."""
    file: Path | None = None
    turns: str = ""
    """What the name of each turn begins with."""
