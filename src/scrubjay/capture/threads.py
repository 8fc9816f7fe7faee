"""Knowledge from a thread's messages, drawn as from a turn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from scrubjay.capture.brief import MAX_CHARS, MAX_ENTRIES, Brief
from scrubjay.capture.filling import filled
from scrubjay.capture.intake import drawn
from scrubjay.capture.knowledge import overlap
from scrubjay.capture.noticing import in_prompt, in_reply
from scrubjay.capture.observing import MAX_TOKENS, TASK, Digest, Observer
from scrubjay.capture.remember import requests_in
from scrubjay.llm.asking import Asker
from scrubjay.llm.gateway import model_of
from scrubjay.privacy import Door
from scrubjay.record import Draft, Kind, Record

KINDS: dict[str, Kind] = {"user": "prompt", "assistant": "reply"}


def noticed(message: Record, before: Record | None) -> Iterator[Draft]:
    """A model can pass off its own words as the user's, so only a person's message counts as theirs."""
    role, earlier = message.data["role"], before.text if before and before.data["role"] != message.data["role"] else ""
    requests = requests_in(message.text) if role == "user" else []
    by = "user" if message.origin == "user" else "agent"
    for request in requests:
        yield filled(drawn(message, **vars(request), origin="inferred", data={"by": by}), None)
    notices = in_prompt(message.text, earlier) if role == "user" else in_reply(message.text, earlier, None)
    for notice in notices if role in KINDS else ():
        if not any(overlap(request.text, notice.text) for request in requests):
            data: dict[str, Any] = {"by": "agent" if notice.accepted else by}
            data |= {name: value for name in ("reason", "rejected") if (value := getattr(notice, name))}
            kind = "fact" if notice.kind == "correction" else notice.kind
            yield filled(drawn(message, kind=kind, text=notice.text, origin="inferred", data=data), None)


def one_call(messages: Sequence[Record]) -> list[Record]:
    """The first, and as many more as a model is shown whole."""
    room, taken = MAX_CHARS, list[Record]()
    for message in messages[:MAX_ENTRIES]:
        if (room := room - len(message.text)) < 0 and taken:
            break
        taken.append(message)
    return taken


def observed(messages: Sequence[Record], asker: Asker, door: Door) -> list[Draft]:
    if (brief := Brief.of(list(map(as_talk, messages)), door)).is_trivial:
        return []
    observer = Observer(brief, "")
    return list(observer.notes(asker.ask(Digest, TASK, observer.data, MAX_TOKENS), model_of(door.settings), None))


def as_talk(message: Record) -> Record:
    role = message.data["role"]
    return replace(message, kind=KINDS.get(role, "run"), origin="user" if role == "user" else message.origin)
