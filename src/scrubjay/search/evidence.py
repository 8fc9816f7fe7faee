"""How well each record of a project matches a query, by its words and by its meaning."""

import math
from dataclasses import dataclass

import numpy as np

from scrubjay.search.corpus import Corpus
from scrubjay.search.embedder import Embedder, Vector
from scrubjay.store.terms import query_terms

K1, B = 1.2, 0.75
MAX_TERMS = 128


@dataclass(frozen=True)
class Evidence:
    corpus: Corpus
    bm25: Vector
    cosine: Vector
    """NaN where the model has no opinion."""
    weight: float
    """How much the query says: the summed rarity of its terms."""
    terms: int


def weigh(corpus: Corpus, query: str, embedder: Embedder | None) -> Evidence:
    """Rarity is counted within the project, so another project's size and words change nothing."""
    count = int(corpus.visible.sum())
    bm25, weight = np.zeros(len(corpus), np.float32), 0.0
    typical = max(float(corpus.words.sum(where=corpus.visible)) / max(count, 1), 1)
    terms = ends(list(dict.fromkeys(query_terms(query))), MAX_TERMS)
    for term in terms:
        positions, uses = corpus.occurrences(term)
        rarity = math.log(1 + (count - len(positions) + 0.5) / (len(positions) + 0.5))
        bm25[positions] += rarity * uses * (K1 + 1) / (uses + K1 * (1 - B + B * corpus.words[positions] / typical))
        weight += rarity
    if embedder and embedder.reads(query):
        cosine = corpus.cosines(embedder.embed(query))
    else:
        cosine = np.full(len(corpus), np.nan, np.float32)
    return Evidence(corpus, bm25, cosine, weight, len(terms))


def ends(terms: list[str], limit: int) -> list[str]:
    """Around a long paste, the question comes first or last."""
    return terms if len(terms) <= limit else terms[: limit // 2] + terms[-limit // 2 :]
