import numpy as np

from scrubjay.search.corpus import Mask, Positions
from scrubjay.search.embedder import Vector
from scrubjay.search.evidence import Evidence

MEANING = 0.6
# Under this, a record that shares no word with the query is not a hit at all.
MIN_COSINE = 0.25
PREVIOUS, NEXT, TWO_AWAY = 0.4, 0.2, 0.15
THREAD, LENGTH = 0.2, 0.15


def standardised(values: Vector, among: Mask) -> Vector:
    sample = values[among]
    if len(sample) == 0 or (spread := sample.std()) < 1e-6:
        return np.zeros_like(values)
    return (values - sample.mean()) / spread


def own_scores(evidence: Evidence) -> Vector:
    visible = evidence.corpus.visible
    embedded = ~np.isnan(evidence.cosine)
    words = standardised(evidence.bm25, visible)
    meaning = np.where(embedded, standardised(evidence.cosine, visible & embedded), words)
    return MEANING * meaning + (1 - MEANING) * words


def scores(evidence: Evidence) -> Vector:
    """An answer seldom repeats its question, so a record borrows from its neighbours and from its session."""
    corpus, own = evidence.corpus, own_scores(evidence)
    previous, following = corpus.previous, corpus.next
    near = own + PREVIOUS * own[previous] + NEXT * own[following]
    near += TWO_AWAY * (own[previous[previous]] + own[following[following]])
    length = standardised(np.log1p(corpus.words), corpus.visible)
    return near / (1 + PREVIOUS + NEXT + 2 * TWO_AWAY) + THREAD * corpus.best_of_thread(own)[corpus.thread] + LENGTH * length


def best_first(values: Vector, among: Mask, limit: int) -> Positions:
    """Of equals, the newest."""
    positions = np.flatnonzero(among)
    if len(positions) > limit:
        positions = positions[values[positions] >= np.partition(values[positions], -limit)[-limit]]
    return positions[np.lexsort((-positions, -values[positions]))][:limit]


def matches(evidence: Evidence) -> Mask:
    corpus = evidence.corpus
    direct = (evidence.bm25 > 0) | (evidence.cosine >= MIN_COSINE)
    return corpus.visible & (direct | direct[corpus.previous])
