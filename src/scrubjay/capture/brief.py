"""What a language model is shown of a turn. Its size is bounded, however long the turn was."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrubjay.capture.runs import EDITING, LOOKING
from scrubjay.privacy import Door
from scrubjay.privacy.door import cut_middle
from scrubjay.record import Record
from scrubjay.search.filler import FILLER
from scrubjay.store.terms import query_terms

MAX_CHARS, MAX_ENTRIES, MAX_FILES = 12_000, 30, 30
# The first prompt and the last reply have this many times the room of any other entry.
MAIN_WEIGHT = 8
# With fewer, it is a greeting or a word of thanks, and not worth a call.
MIN_TERMS = 4


@dataclass(frozen=True)
class Entry:
    record: Record
    text: str

    @property
    def speaker(self) -> str:
        record = self.record
        return "tool" if record.kind == "run" else "user" if record.origin == "user" else "agent"


@dataclass(frozen=True)
class Brief:
    entries: list[Entry]
    files: list[str]

    @classmethod
    def of(cls, turn: Sequence[Record], door: Door) -> "Brief":
        """A page from the web is left out: it is the likeliest to hold orders, and is not the project's knowledge."""
        standing = [each for each in turn if each.status == "active" and each.text and each.origin != "web"]
        main = [each for each in standing if each.kind == "prompt"][:1]
        main += [each for each in standing if each.kind == "reply"][-1:]
        others = [each for each in reversed(standing) if each.data.get("tool") not in LOOKING and each not in main]
        chosen = {each.id for each in [*main, *sorted(others, key=rank)][:MAX_ENTRIES]}
        # Again, for a pattern that is newer than the record.
        entries = [Entry(each, door.scrub(each.text)) for each in standing if each.id in chosen]
        files = list(dict.fromkeys(file for each in reversed(standing) for file in each.files))[:MAX_FILES]
        return cls(fitted(entries, main), [file for file in files if len(file) < 200 and door.scrub(file) == file])

    @property
    def is_trivial(self) -> bool:
        return len({term for each in self.entries for term in query_terms(each.text)} - FILLER) < MIN_TERMS

    def texts(self, *speakers: str) -> list[str]:
        return [each.text for each in self.entries if each.speaker in speakers]


def rank(record: Record) -> tuple[bool, ...]:
    """The user's words, then what failed, then edits, then the rest of the talk."""
    data = record.data
    return record.origin != "user", not data.get("failed"), data.get("tool") not in EDITING, record.kind == "run"


def fitted(entries: list[Entry], main: list[Record]) -> list[Entry]:
    """What a short entry does not need is shared among the longer."""
    weights = {each.record.id: MAIN_WEIGHT if each.record in main else 1 for each in entries}
    room, cut = MAX_CHARS, {}
    for each in sorted(entries, key=lambda each: len(each.text) / weights[each.record.id]):
        share = room * weights[each.record.id] // sum(weights.values())
        cut[each.record.id] = cut_middle(each.text, share)
        room -= len(cut[each.record.id])
        del weights[each.record.id]
    return [Entry(each.record, cut[each.record.id]) for each in entries]
