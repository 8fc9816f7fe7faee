"""Which records of a thread to give. What matches a prompt is most often the question; what helps is the conclusion."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scrubjay.recall.filler import is_filler
from scrubjay.record import Record
from scrubjay.search.corpus import Corpus, Mask
from scrubjay.search.embedder import Vector
from scrubjay.search.query import Query
from scrubjay.search.vectors import unit
from scrubjay.store import Store

BEFORE, AFTER = 12, 60
# A turn this unlike the talk so far has changed the subject.
SAME_SUBJECT = 0.3
MIN_SHARED_TERMS = 2
MIN_CONCLUSION_TERMS = 5


@dataclass(frozen=True)
class Passage:
    records: list[Record]
    """Most needed first."""
    needed: int
    """The first so many hold the point. The others only help."""
    order: list[str]
    """The ids as they were said."""
    subject: Vector


@dataclass(frozen=True)
class Turn:
    records: list[Record]
    vector: Vector

    @property
    def terms(self) -> set[str]:
        return {term for record in self.records for term in Query(record.text[:2000]).terms}


def passage_at(store: Store, corpus: Corpus, anchor: int, unseen: Mask) -> Passage:
    positions = np.array(corpus.around(anchor, BEFORE, AFTER, among=unseen & ~corpus.of_kind("run")))
    found = store.records.numbered(corpus.n[positions].tolist())
    records, vectors = [found[n] for n in corpus.n[positions].tolist()], corpus.vectors.of(positions)
    match = found[int(corpus.n[anchor])]
    if not any(record.kind == "reply" for record in records):
        # With no replies there are no conclusions, only what was said next.
        at = records.index(match)
        return Passage(records[at : at + 2], 1, [record.id for record in records], vectors[at])
    turns = stretch(turns_of(records, vectors), match)
    ranked, needed = by_need([record for turn in turns for record in turn.records], match)
    return Passage(ranked, needed, [record.id for record in records], subject_of(turns))


def turns_of(records: list[Record], vectors: Vector) -> list[Turn]:
    starts = [at for at, record in enumerate(records) if at == 0 or is_users(record)]
    return [Turn(records[a:b], unit(vectors[a:b].sum(axis=0))) for a, b in pairwise([*starts, len(records)])]


def stretch(turns: list[Turn], match: Record) -> list[Turn]:
    """The match's turn, and those on either side of it that keep to its subject."""
    first = last = next(at for at, turn in enumerate(turns) if match in turn.records)
    while last + 1 < len(turns) and continues(turns[last + 1], turns[first : last + 1]):
        last += 1
    while first > 0 and continues(turns[first - 1], turns[first : last + 1]):
        first -= 1
    return turns[first : last + 1]


def continues(turn: Turn, talk: list[Turn]) -> bool:
    if all(is_filler(Query(record.text)) for record in turn.records):
        return True
    if turn.vector.any():
        return float(turn.vector @ subject_of(talk)) >= SAME_SUBJECT
    return len(turn.terms & set().union(*(each.terms for each in talk))) >= MIN_SHARED_TERMS


def subject_of(turns: list[Turn]) -> Vector:
    return unit(np.sum([turn.vector for turn in turns], axis=0))


def by_need(records: list[Record], match: Record) -> tuple[list[Record], int]:
    """The conclusion and any last word from the user; then the match, the user's other words, and the rest."""
    said = [record for record in records if record is match or not is_filler(Query(record.text))]
    replies = [record for record in said if record.kind == "reply"]
    full = [reply for reply in replies if len(Query(reply.text).terms) >= MIN_CONCLUSION_TERMS]
    closing = said[said.index((full or replies or said)[-1]) :]
    needed = [*closing, match]
    answers = [later for earlier, later in pairwise(said) if earlier is match and match.kind != "reply"]
    rest = [*filter(is_users, reversed(said)), *answers, *reversed(said)]
    unique = {record.id: record for record in [*needed, *rest]}
    return list(unique.values()), len({record.id for record in needed})


def is_users(record: Record) -> bool:
    return record.kind == "prompt" and record.origin == "user"
