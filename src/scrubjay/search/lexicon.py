from collections import Counter
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from scrubjay.embedding import Vector
from scrubjay.search.vectors import Positions
from scrubjay.store import Project
from scrubjay.store.index import Index

Postings = tuple[Positions, Vector]

# The few terms that are in many records are what a query costs, so those are kept in memory.
COMMON, MAX_KEPT = 200, 1_500_000
MAX_LEARNED = 2000


class Lexicon:
    """A project's terms, and which records use them."""

    def __init__(self, index: Index, project: Project) -> None:
        self._index, self._project = index, project
        self._kept: dict[str, Postings] = {}
        self._words: set[str] | None = None

    def postings(self, terms: Collection[str], numbers: NDArray[np.int64]) -> dict[str, Postings]:
        """For each term, where in `numbers` the records that use it are, in order, and how often each does."""
        found = {term: self._kept.pop(term) for term in terms if term in self._kept}
        missing = [term for term in terms if term not in found]
        for term, listed in zip(missing, self._index.postings(self._project, missing), strict=True):
            holders = np.fromstring(listed, np.int64, sep=",")
            # Those stored since the last refresh are learned at the next.
            holders, uses = np.unique(holders[holders <= numbers[-1:].max(initial=0)], return_counts=True)
            found[term] = numbers.searchsorted(holders), uses.astype(np.float32)
        self._kept.update({term: each for term, each in found.items() if len(each[0]) >= COMMON})
        kept = sum(len(positions) for positions, _ in self._kept.values()) if missing else 0
        while kept > MAX_KEPT:
            kept -= len(self._kept.pop(next(iter(self._kept)))[0])
        return found

    @property
    def words(self) -> set[str]:
        """The terms that are all letters."""
        if self._words is None:
            self._words = set(self._index.words(self._project))
        return self._words

    def learn(self, numbers: NDArray[np.int64], first: int) -> None:
        """These records are new, and take the positions from `first` on."""
        if len(numbers) > MAX_LEARNED:
            self._kept, self._words = {}, None
        if not self._kept and self._words is None:
            return
        added: dict[str, list[tuple[int, int]]] = {}
        for number, terms in self._index.terms(numbers.tolist()):
            if self._words is not None:
                self._words.update(filter(str.isalpha, terms))
            for term, uses in Counter(terms).items():
                if term in self._kept:
                    added.setdefault(term, []).append((first + int(numbers.searchsorted(number)), uses))
        for term, rows in added.items():
            (positions, old_uses), new = self._kept[term], np.array(rows)
            self._kept[term] = np.append(positions, new[:, 0]), np.append(old_uses, new[:, 1].astype(np.float32))
