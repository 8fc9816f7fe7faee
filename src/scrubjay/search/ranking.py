"""The order of records for a query. docs/recall.md describes the steps."""

import math

import numpy as np

from scrubjay.embedding import Vector
from scrubjay.record import now, to_millis
from scrubjay.search.corpus import Corpus, Mask
from scrubjay.search.evidence import DAY, Evidence
from scrubjay.search.vectors import Positions

MEANING = 0.6
PREVIOUS, NEXT, TWO_AWAY = 0.4, 0.2, 0.15
THREAD, LENGTH = 0.2, 0.3
# Of a longer query, no record is expected to have every word. Where there is no talk, BM25 has said it all.
COVERED, BRIEF_TERMS = 1.0, 8
# People tell of a thing up to a week after it happened.
IN_PERIOD, NEAR_PERIOD, DAYS_BEFORE, DAYS_AFTER = 0.5, 2.0, 1, 7
RECENCY, IMPORTANCE = 0.15, 0.4


def standardised(values: Vector, among: Mask) -> Vector:
    sample = values if among.all() else values[among]
    if len(sample) == 0 or (spread := sample.std()) < 1e-6:
        return np.zeros_like(values)
    result: Vector = (values - sample.mean()) / spread
    return result


def own_scores(evidence: Evidence) -> Vector:
    visible, embedded = evidence.corpus.visible, ~np.isnan(evidence.cosine)
    words = standardised(evidence.bm25, visible)
    meaning = np.where(embedded, standardised(evidence.cosine, visible & embedded), words)
    return MEANING * meaning + (1 - MEANING) * words


def scores(evidence: Evidence, recency_days: int) -> Vector:
    """An answer seldom repeats its question, so a record borrows from its neighbours and from its session."""
    corpus, own = evidence.corpus, own_scores(evidence)
    before, after = own[corpus.previous], own[corpus.next]
    near = own + PREVIOUS * before + NEXT * after + TWO_AWAY * (before[corpus.previous] + after[corpus.next])
    total: Vector = near / (1 + PREVIOUS + NEXT + 2 * TWO_AWAY) + THREAD * corpus.best_of_thread(own)[corpus.thread]
    total += corpus.kept(standing)
    if len(evidence.uses) <= BRIEF_TERMS:
        total += COVERED * corpus.talk_share * covered(evidence)
    if recency_days:
        age = (to_millis(now()) // DAY - corpus.time // DAY).astype(np.float32)
        total += RECENCY * np.clip(1 - age / recency_days, 0, 1)
    if evidence.query.periods:
        total += IN_PERIOD * evidence.dated() + NEAR_PERIOD * evidence.dated(DAYS_BEFORE, DAYS_AFTER)
    return total


def covered(evidence: Evidence) -> Vector:
    """The share of the query's words, by rarity, that a record and the talk around it have between them."""
    corpus, shares, whole = evidence.corpus, np.zeros(len(evidence.corpus), np.float32), 0.0
    for holders, _ in evidence.uses.values():
        if len(holders):
            rarity = math.log(1 + corpus.unlike / max(corpus.count_of(holders), 1))
            before, after = corpus.previous[holders], corpus.next[holders]
            # A position that is listed twice is added to once.
            shares[np.concatenate([holders, before, after, corpus.previous[before], corpus.next[after]])] += rarity
            whole += rarity
    return shares / (whole or 1)


def standing(corpus: Corpus) -> Vector:
    """In talk, what is short says little. A note or a commit may be short and whole."""
    talk = corpus.of_kind("prompt", "reply") & corpus.visible
    length = np.where(talk, standardised(np.log1p(corpus.words), talk), np.float32(0))
    result: Vector = LENGTH * length + IMPORTANCE * (corpus.importance - 0.5)
    return result


def best_first(values: Vector, among: Mask, limit: int) -> Positions:
    """Of equals, the newest."""
    positions = np.flatnonzero(among)
    if len(positions) > limit:
        chosen = values[positions]
        positions = positions[chosen >= np.partition(chosen, -limit)[-limit]]
    return positions[np.lexsort((-positions, -values[positions]))][:limit]
