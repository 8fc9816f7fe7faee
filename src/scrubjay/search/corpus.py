import numpy as np
from numpy.typing import NDArray

from scrubjay.record import KINDS, Kind
from scrubjay.search.embedder import Embedder, Vector
from scrubjay.search.vectors import Vectors
from scrubjay.store import Project, Store
from scrubjay.store.index import Outline

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]

CODES: dict[str, int] = {kind: code for code, kind in enumerate(KINDS)}
SPOKEN: tuple[Kind, ...] = ("prompt", "reply", "run")
COLUMNS = np.dtype([("n", "i8"), ("visible", "?"), ("kind", "i1"), ("session", "i4"), ("time", "i8"), ("words", "f4")])
NO_SESSION = -1


class Corpus:
    """One project's records, with the user's own, as arrays. A position in them stands for a record."""

    def __init__(self, store: Store, project: Project) -> None:
        self._index, self.project = store.index, project
        self._rev = self._last_vector = 0
        self.vectors = Vectors()
        self._rows = np.empty(0, COLUMNS)
        self.sessions: dict[str, int] = {}
        self._derive()

    def __len__(self) -> int:
        return len(self.n)

    def refresh(self) -> None:
        """Reads only what has changed, whichever process changed it."""
        with self._index.snapshot():
            rev, last_vector = self._index.marks()
            if rev != self._rev and (outlines := self._index.outlines(self.project, self._rev)):
                self._merge(np.array([self._row(outline) for outline in outlines], COLUMNS))
            if last_vector != self._last_vector:
                for records, values in self._index.vectors(self.project, Embedder.name, self._last_vector):
                    self.vectors.add(np.searchsorted(self.n, records), values)
            self._rev, self._last_vector = rev, last_vector

    def positions(self, numbers: list[int] | NDArray[np.int64]) -> Positions:
        """Leaves out records of other projects, and those stored since the last refresh."""
        at: Positions = np.searchsorted(self.n, numbers)
        inside = at < len(self)
        return at[inside][self.n[at[inside]] == np.asarray(numbers)[inside]]

    def of_kind(self, *kinds: Kind) -> Mask:
        wanted: Mask = np.array([kind in kinds for kind in KINDS])[self.kind]
        return wanted

    def occurrences(self, term: str) -> tuple[Positions, Positions]:
        """The visible records that use the term, and how often each does."""
        numbers = np.fromstring(self._index.postings(self.project, term), np.int64, sep=",")
        positions, counts = np.unique(self.positions(numbers), return_counts=True)
        visible = self.visible[positions]
        return positions[visible], counts[visible]

    def best_of_thread(self, values: Vector) -> Vector:
        best = np.full(len(self.thread_words), -np.inf, values.dtype)
        np.maximum.at(best, self.thread, values)
        return best

    def around(self, position: int, before: int, after: int, among: Mask) -> list[int]:
        """The record, with up to so many from its thread on either side, in order."""
        thread = np.flatnonzero(self.thread == self.thread[position])
        thread = thread[among[thread] | (thread == position)]
        ordered: list[int] = thread[np.argsort(self.time[thread], kind="stable")].tolist()
        at = ordered.index(position)
        return ordered[max(at - before, 0) : at + after + 1]

    def _row(self, outline: Outline) -> tuple[int, ...]:
        n, visible, kind, session, time, words = outline
        code = NO_SESSION if session is None else self.sessions.setdefault(session, len(self.sessions))
        return n, visible, CODES[kind], code, time, words

    def _merge(self, rows: NDArray[np.void]) -> None:
        known = rows["n"] <= (self.n[-1] if len(self) else 0)
        self._rows[np.searchsorted(self.n, rows["n"][known])] = rows[known]
        self._rows = np.concatenate([self._rows, rows[~known]])
        self._derive()

    def _derive(self) -> None:
        self.n, self.visible, self.kind, self.session, self.time, self.words = (
            np.ascontiguousarray(self._rows[name]) for name in ("n", "visible", "kind", "session", "time", "words")
        )
        # What was said and done in one session is a thread. Any other record stands alone.
        threaded = self.of_kind(*SPOKEN) & (self.session != NO_SESSION) & self.visible
        self.thread = np.where(threaded, self.session, len(self.sessions) + np.arange(len(self)))
        self.thread_words = np.bincount(self.thread, self.words * ~self.of_kind("run")).astype(np.float32)
        self.count = int(self.visible.sum())
        self.typical_words = max(float(self.words.sum(where=self.visible)) / max(self.count, 1), 1)
        order = np.lexsort((self.time, self.thread))
        linked = self.thread[order[1:]] == self.thread[order[:-1]]
        earlier, later = order[:-1][linked], order[1:][linked]
        # A record with no neighbour is its own.
        self.previous, self.next = np.arange(len(self)), np.arange(len(self))
        self.previous[later], self.next[earlier] = earlier, later
