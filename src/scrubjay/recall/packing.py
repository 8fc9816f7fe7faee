"""Fits passages into the room there is."""

import re

from scrubjay import fence
from scrubjay.recall.context import Context
from scrubjay.recall.passage import Passage
from scrubjay.record import Record
from scrubjay.search import Query
from scrubjay.search.excerpt import excerpt

# Of the room: the most that one record may take, and how far a passage is filled with what only helps.
RECORD_SHARE, FIRST_SHARE, OTHER_SHARE = 0.6, 0.35, 0.15
MIN_CHARS, ENDING_SHARE = 200, 0.3
BROKEN_START = re.compile(r"^[^\n]{0,150}?(?:[.!?]\s|[\n。])(?=\s*\S)")


def pack(passages: list[Passage], query: Query, limit: int, items: int) -> Context:
    """First what each passage needs, then what helps. Budgets are ceilings: the room is not there to be filled."""
    sheet, passages = Sheet(query, limit), passages[:items]
    for passage in passages:
        for record in passage.needed:
            if not sheet.add(record, may_cut=True):
                break
    for rank, passage in enumerate(passages):
        share = limit * (OTHER_SHARE if rank else FIRST_SHARE)
        for record in passage.helpful:
            if not sheet.size_of(passage) or sheet.size_of(passage) + len(record.text) > share:
                break
            sheet.add(record, may_cut=False)
    oldest_first = sorted(passages, key=lambda passage: (passage.is_flagged, passage.needed[0].happened_at))
    outdated = {each.id for passage in passages for each in passage.records if "superseded" in each.flags}
    given = dict.fromkeys(id for passage in oldest_first for id in passage.order if id in sheet.entries)
    ids = tuple(sorted(given, key=outdated.__contains__))
    return Context(fence.wrap("recall", [sheet.entries[id] for id in ids]), ids) if ids else Context()


def cut(record: Record, terms: set[str], size: int) -> str:
    """A reply comes to its point at the end, whichever part of it matches."""
    if record.kind != "reply":
        return excerpt(record.text, terms, size)
    ending = BROKEN_START.sub("", record.text[-int(size * ENDING_SHARE) - 1 :])
    part = excerpt(record.text.removesuffix(ending), terms, size - len(ending) - len(fence.CUT) - 1)
    return f"{part.removesuffix(fence.CUT).rstrip()}{fence.CUT} {ending.lstrip()}"


class Sheet:
    def __init__(self, query: Query, limit: int) -> None:
        self._query, self._limit = query, limit
        self._room = limit - len(fence.wrap("recall", []))
        self._said: list[str] = []
        self.entries: dict[str, str] = {}

    def size_of(self, passage: Passage) -> int:
        return sum(len(self.entries.get(id, "")) for id in passage.order)

    def add(self, record: Record, may_cut: bool) -> bool:
        """A record that says nothing new, such as a rule beside the prompt that it came from, counts as added."""
        if record.id in self.entries or any(record.text in said for said in self._said):
            return True
        text, allowed = record.text, min(self._room - 1, max(int(self._limit * RECORD_SHARE), MIN_CHARS))
        label = len(fence.entry(record, ""))
        while len(entry := fence.entry(record, text)) > allowed:
            if not may_cut or allowed - label < MIN_CHARS // 2:
                return False
            # In proportion, since an entry indents each line and drops the blank ones.
            size = len(text) * (allowed - label) // (len(entry) - label)
            text = cut(record, set(self._query.terms), size)
        self.entries[record.id] = entry
        self._said.append(text)
        self._room -= len(entry) + 1
        return True
