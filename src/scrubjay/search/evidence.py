"""How well each record of a project matches a query, by its words and by its meaning."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scrubjay.embedding import Vector
from scrubjay.embedding.calibration import Calibration
from scrubjay.record import to_millis
from scrubjay.search.corpus import Corpus, Mask
from scrubjay.search.dates import span_of
from scrubjay.search.query import Query
from scrubjay.search.spelling import corrections, may_be_slip
from scrubjay.search.vectors import Positions
from scrubjay.store.terms import stem

K1, B = 1.2, 0.75
DAY = 86_400_000
MAX_SLIPS = 4


@dataclass(frozen=True)
class Evidence:
    corpus: Corpus
    query: Query
    uses: dict[str, tuple[Positions, Vector]]
    """For each term, the records that have it and how often."""
    cosine: Vector
    """On the default model's scale. NaN where the model has no opinion."""
    best_cosine: Vector
    """With the whole query or any clause of it."""
    calibration: Calibration | None
    """None when the query was not embedded."""

    @cached_property
    def bm25(self) -> Vector:
        """Rarity is counted within the project, so another project's size and words change nothing."""
        corpus, bm25 = self.corpus, np.zeros(len(self.corpus), np.float32)
        for positions, uses in self.uses.values():
            holders = corpus.count_of(positions)
            rarity = math.log(1 + (corpus.unlike - holders + 0.5) / (holders + 0.5))
            length = corpus.words[positions] / corpus.typical_words
            bm25[positions] += rarity * uses * (K1 + 1) / (uses + K1 * (1 - B + B * length))
        return bm25

    def dated(self, days_before: int = 0, days_after: int = 0) -> Mask:
        """The records from a period that the query names."""
        time, mask = self.corpus.time, np.zeros(len(self.corpus), bool)
        for period in self.query.periods:
            start, end = (to_millis(span_of(day)[0]) for day in period)
            mask |= (time >= start - days_before * DAY) & (time < end + days_after * DAY)
        return mask


def weigh(corpus: Corpus, query: Query, vectors: Vector | None, calibration: Calibration | None) -> Evidence:
    uses = corpus.occurrences(query.terms)
    if vectors is None or calibration is None:
        unknown = np.full(len(corpus), np.nan, np.float32)
        return Evidence(corpus, query, uses, unknown, unknown, None)
    cosines = calibration(corpus.vectors.cosines(vectors, len(corpus)))
    return Evidence(corpus, query, uses, cosines[0], cosines.max(axis=0), calibration)


def forgive_slips(evidence: Evidence) -> set[str]:
    """Reads each word that no record has as any that is one slip away. Returns the terms that it read them as."""
    corpus, uses, read_as = evidence.corpus, evidence.uses, set()
    unknown = [word for word in evidence.query.words if stem(word) in uses and not len(uses[stem(word)][0])]
    for word in list(filter(may_be_slip, unknown))[:MAX_SLIPS]:
        if spellings := corrections(word, corpus.lexicon.words):
            holders, counts = map(np.concatenate, zip(*corpus.occurrences(spellings).values(), strict=True))
            positions, first = np.unique(holders, return_index=True)
            uses[stem(word)] = positions, counts[first]
            read_as.update(spellings)
    return read_as
