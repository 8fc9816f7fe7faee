"""How well each record of a project matches a query, by its words and by its meaning."""

import math
from dataclasses import dataclass

import numpy as np

from scrubjay.search.corpus import Corpus, Positions
from scrubjay.search.embedder import Embedder, Vector
from scrubjay.search.query import Query

K1, B = 1.2, 0.75


@dataclass(frozen=True)
class Evidence:
    corpus: Corpus
    query: Query
    holders: dict[str, Positions]
    """The records that have each term."""
    bm25: Vector
    cosine: Vector
    """NaN where the model has no opinion."""
    best_cosine: Vector
    """With the whole query or any clause of it."""


def weigh(corpus: Corpus, query: Query, embedder: Embedder | None, by_clause: bool) -> Evidence:
    """Rarity is counted within the project, so another project's size and words change nothing."""
    bm25, holders = np.zeros(len(corpus), np.float32), {}
    for term in query.terms:
        positions, uses = corpus.occurrences(term)
        rarity = math.log(1 + (corpus.count - len(positions) + 0.5) / (len(positions) + 0.5))
        length = corpus.words[positions] / corpus.typical_words
        bm25[positions] += rarity * uses * (K1 + 1) / (uses + K1 * (1 - B + B * length))
        holders[term] = positions
    if embedder is None or not embedder.reads(query.text):
        cosines = np.full((1, len(corpus)), np.nan, np.float32)
    else:
        texts = [query.text, *(filter(embedder.reads, query.clauses) if by_clause else [])]
        cosines = corpus.vectors.cosines(np.array([embedder.embed(text) for text in texts]), len(corpus))
    return Evidence(corpus, query, holders, bm25, cosines[0], cosines.max(axis=0))
