"""From scores to what a search returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from scrubjay.embedding import Vector
from scrubjay.fence import SNIPPET_CHARS, shorten
from scrubjay.record import Flag, Record
from scrubjay.search import ranking
from scrubjay.search.conversation import stretch_at
from scrubjay.search.corpus import Corpus, Mask
from scrubjay.search.evidence import Evidence, forgive_slips
from scrubjay.search.excerpt import excerpt
from scrubjay.search.query import plain
from scrubjay.store import Store
from scrubjay.store.terms import WORD, query_terms

# Under this, a record that shares no word with the query is not a hit at all.
MIN_COSINE = 0.25
PHRASE, PHRASES_CHECKED = 1.0, 2000
# A conclusion takes the place of a guess before it if it scores at least this much of what the guess does.
GUESSES_CHECKED, CONCLUSION = 3, 0.5


@dataclass(frozen=True)
class Hit:
    record: Record
    score: float
    """Comparable within one search only."""
    snippet: str
    repeats: int = 1
    """For a run: how many were just like it."""
    closeness: float = field(default=0, repr=False)
    """Unlike the score, it is in proportion to how well the record matches."""
    terms: frozenset[str] = field(default=frozenset(), repr=False)

    @classmethod
    def of(cls, record: Record) -> "Hit":
        return cls(record, 0, shorten(record.text, SNIPPET_CHARS))

    @property
    def matched(self) -> list[str]:
        """The words of its title and snippet that the query has, as they are written there."""
        words = dict.fromkeys(WORD.findall(f"{self.record.title or ''} {self.snippet}"))
        return [word for word in words if not self.terms.isdisjoint(query_terms(word))]

    @property
    def flags(self) -> tuple[Flag, ...]:
        return self.record.flags


def find_hits(store: Store, evidence: Evidence, wanted: Mask, limit: int, recency_days: int) -> list[Hit]:
    corpus, query = evidence.corpus, evidence.query
    terms = frozenset([*query.terms, *forgive_slips(evidence)])
    scores = ranking.scores(evidence, recency_days)
    wanted = wanted & matches(evidence)
    for phrase in query.phrases:
        having = quoting(store, corpus, phrase, scores, wanted)
        scores += PHRASE * having
        if query.is_exact:
            wanted = having
    positions = best_positions(corpus, scores, wanted, limit)
    positions = conclusions_first(evidence, positions, scores, wanted)[:limit]
    return [
        Hit(
            record,
            round(float(scores[at]), 3),
            excerpt(record.text, terms, SNIPPET_CHARS),
            repeats(corpus, at),
            near,
            terms,
        )
        for at, record, near in zip(positions, corpus.records(positions), closeness(evidence, positions), strict=True)
    ]


def best_positions(corpus: Corpus, scores: Vector, wanted: Mask, limit: int) -> list[int]:
    """A sentence that was noticed says nothing that its source does not. It follows that, where there is room."""
    repeating = wanted & wanted[corpus.source] & (corpus.source != np.arange(len(corpus)))
    best = list(islice(distinct(corpus, scores, wanted & ~repeating, limit), limit))
    spare = ranking.best_first(scores, repeating, limit - len(best)).tolist() if len(best) < limit else []
    return [at for source in best for at in (source, *(each for each in spare if corpus.source[each] == source))]


def closeness(evidence: Evidence, positions: list[int]) -> list[float]:
    held = sum((np.isin(positions, holders) for holders, _ in evidence.uses.values()), np.zeros(len(positions)))
    cosine = evidence.cosine[positions]
    return list(map(float, np.where(np.isnan(cosine), held / max(len(evidence.uses), 1), cosine)))


def matches(evidence: Evidence) -> Mask:
    corpus = evidence.corpus
    if evidence.query.is_only_a_date:
        return evidence.dated()
    direct: Mask = (evidence.bm25 > 0) | (evidence.cosine >= MIN_COSINE)
    if evidence.query.periods and not (direct & corpus.visible).any():
        return evidence.dated()
    answering: Mask = direct[corpus.previous]
    return direct | answering if evidence.query.terms or not evidence.query.phrases else np.ones(len(corpus), bool)


def quoting(store: Store, corpus: Corpus, phrase: str, scores: Vector, among: Mask) -> Mask:
    """The index knows stems and no small words, so what it finds is checked against the text."""
    if terms := query_terms(phrase):
        among = among & corpus.mask(store.index.with_phrase(corpus.project, terms))
    likely = ranking.best_first(scores, among, PHRASES_CHECKED)
    texts, sought = store.records.texts(corpus.n[likely].tolist()), plain(phrase)
    return corpus.mask([number for number, text in texts if sought in plain(text)])


def distinct(corpus: Corpus, scores: Vector, wanted: Mask, page: int) -> Iterator[int]:
    """Best first, and of runs that are alike only the best."""
    left = wanted.copy()
    while len(positions := ranking.best_first(scores, left, page)):
        for position in positions.tolist():
            if left[position]:
                yield position
                left[position] = False
                if digest := corpus.digest[position]:
                    left &= corpus.digest != digest


def repeats(corpus: Corpus, position: int) -> int:
    digest = corpus.digest[position]
    return int(np.count_nonzero((corpus.digest == digest) & corpus.visible)) if digest else 1


def conclusions_first(evidence: Evidence, positions: list[int], scores: Vector, wanted: Mask) -> list[int]:
    corpus, ordered = evidence.corpus, []
    for rank, position in enumerate(positions):
        if rank < GUESSES_CHECKED and corpus.of_kind("reply")[position] and corpus.next[position] != position:
            stretch = stretch_at(evidence, position, corpus.visible)
            is_guess = stretch.standing(stretch.at) is not stretch.match
            last = stretch.conclusion.position if stretch.conclusion else position
            if is_guess and wanted[last] and scores[last] >= min(CONCLUSION * scores[position], scores[position] - 1):
                scores[last] = max(scores[last], scores[position])
                ordered.append(last)
        ordered.append(position)
    return list(dict.fromkeys(ordered))
