"""Which records still hold for the one who is asking."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scrubjay.record import KNOWLEDGE_KINDS, Drift, Flag, Record
from scrubjay.repository.worktrees import Inquiry
from scrubjay.search import Hit
from scrubjay.store import Store

MAX_CHAIN = 50
# A flagged hit falls behind those that match this nearly as well.
NEARLY = 0.7


class Successors(NamedTuple):
    records: list[Record]
    """The last words that hold here, newest first."""
    are_whole: bool
    """Whether they take the place of all that it says."""


NONE = Successors([], False)


@dataclass(frozen=True)
class Currency:
    store: Store
    inquiry: Inquiry

    def marked(self, records: Sequence[Record]) -> list[Record]:
        """Talk takes the flag of a note from its turn, which knows the files."""
        notes = self.store.records.anchored_in_turns([each for each in records if each.kind in ("prompt", "reply")])
        drift = self.inquiry.drift([*records, *notes])
        of_turn = {(note.session, note.turn): drift[note.id] for note in notes if drift[note.id]}

        def drift_of(record: Record) -> Drift | None:
            is_talk = record.kind in ("prompt", "reply")
            return drift[record.id] or (of_turn.get((record.session, record.turn)) if is_talk else None)

        return [self._flagged(record, drift_of(record)) for record in records]

    def current(self, records: Sequence[Record], may_give: Callable[[Record], bool]) -> list[Record]:
        """Marked. A correction takes the place of what it superseded, which follows it if it says other things too."""
        found = (each for record in self.marked(records) for each in self._instead(record, may_give))
        return list({record.id: record for record in found}.values())

    def ranked(self, hits: Sequence[Hit], may_give: Callable[[Record], bool]) -> list[Hit]:
        records = self.marked([hit.record for hit in hits])
        hits = lowered([replace(hit, record=record) for hit, record in zip(hits, records, strict=True)])
        by_id, ordered = {hit.record.id: hit for hit in hits}, dict[str, Hit]()
        for hit in hits:
            later = self.successors(hit.record)
            # Talk whose correction does not match the query has most likely been found for some other part.
            leads_on = hit.record.kind in KNOWLEDGE_KINDS or (later.are_whole and hit is hits[0])
            for record in later.records:
                if first := by_id.get(record.id) or (Hit.of(record) if leads_on and may_give(record) else None):
                    ordered.setdefault(record.id, replace(first, score=max(first.score, hit.score)))
            ordered.setdefault(hit.record.id, hit)
        return list(ordered.values())

    def successors(self, record: Record) -> Successors:
        """A correction that was made on another branch, or was reverted, does not hold here."""
        return self._following(record, {})

    def _following(self, record: Record, known: dict[str, Successors]) -> Successors:
        if record.status != "superseded" or record.id in known or len(known) >= MAX_CHAIN:
            return known.get(record.id, NONE)
        found = known[record.id] = NONE
        for id, is_whole in self.store.versions.successors(record.id):
            if not (is_whole and found.are_whole) and (last := self._last_words(id, known)):
                found = Successors([*found.records, *last], found.are_whole or is_whole)
        known[record.id] = Successors(list({each.id: each for each in found.records}.values()), found.are_whole)
        return known[record.id]

    def _last_words(self, id: str, known: dict[str, Successors]) -> list[Record]:
        """A correction may itself have been corrected, perhaps only in some other thing that it says."""
        [record] = self.store.records.get([id])
        further = self._following(record, known)
        if further.are_whole or not self._holds(record, drift := self.inquiry.drift([record])[id]):
            return further.records
        return [*further.records, replace(record, flags=flags_of(drift, bool(further.records)))]

    def _holds(self, correction: Record, drift: Drift | None) -> bool:
        """With no file to go by, `reverted` rests on words alone, which is too little to bring back what was wrong."""
        is_undone = drift == "reverted" and correction.anchors
        return not (drift == "unmerged" or is_undone or self.inquiry.may_be_unmerged(correction))

    def _flagged(self, record: Record, drift: Drift | None) -> Record:
        is_superseded = record.status == "superseded" and (
            bool(self.successors(record).records) or not self.store.versions.successors(record.id)
        )
        return replace(record, flags=flags_of(drift, is_superseded or record.has_ended))

    def _instead(self, record: Record, may_give: Callable[[Record], bool]) -> Iterator[Record]:
        if "superseded" not in record.flags:
            yield record
        elif (later := self.successors(record)).records:
            yield from (each for each in later.records if each.is_in_sight and may_give(each))
            yield from [record] * (not later.are_whole)


def flags_of(drift: Drift | None, is_superseded: bool) -> tuple[Flag, ...]:
    return (*filter(None, [drift]), *(("superseded",) if is_superseded else ()))


def lowered(hits: list[Hit]) -> list[Hit]:
    def place(rank: int) -> tuple[int, bool]:
        hit = hits[rank]
        # What is superseded keeps its place, for its correction to take.
        rivals = range(rank, len(hits)) if set(hit.flags) - {"superseded"} else ()
        behind = (at for at in rivals if not hits[at].flags and hits[at].closeness >= NEARLY * hit.closeness)
        return max(behind, default=rank), bool(hit.flags)

    places = sorted((place(rank), rank) for rank in range(len(hits)))
    return [replace(hits[rank], score=hits[behind].score) for (behind, _), rank in places]


def first(hits: list[Hit], limit: int) -> list[Hit]:
    """Where there are too many, a sentence that was noticed in a better hit is the first to go."""
    ranks = {hit.record.id: rank for rank, hit in enumerate(hits)}
    noticed = [hit.record for hit in reversed(hits) if "by" in hit.record.data]
    repeating = [each.id for each in noticed if ranks.get(each.parent or "", len(hits)) < ranks[each.id]]
    dropped = repeating[: max(len(hits) - limit, 0)]
    return [hit for hit in hits if hit.record.id not in dropped][:limit]
