from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from scrubjay.embedding import Vector
from scrubjay.record import KINDS, KNOWLEDGE_KINDS, Kind, Record
from scrubjay.search.lexicon import Lexicon
from scrubjay.search.vectors import Positions, Vectors
from scrubjay.store import Project, Store
from scrubjay.store.index import Outline

Mask = NDArray[np.bool_]

CODES: dict[str, int] = {kind: code for code, kind in enumerate(KINDS)}
SPOKEN: tuple[Kind, ...] = ("prompt", "reply", "run")
COLUMNS = np.dtype(list(zip(Outline._fields, ["i8", "?", "i1", "i4", "i8", "f4", "f4", "i8", "i8", "i8"], strict=True)))
NO_SESSION = -1


class Corpus:
    """One project's records, with the user's own, as arrays. A position in them stands for a record."""

    def __init__(self, store: Store, project: Project) -> None:
        self._store, self.project = store, project
        self._asked: dict[str, tuple[Positions, Vector]] = {}
        self._begin(0)

    def _begin(self, epoch: int) -> None:
        self._epoch, self._rev = epoch, 0
        self._rows = np.empty(0, COLUMNS)
        self.lexicon = Lexicon(self._store.index, self.project)
        self.vectors = Vectors(None)
        self.sessions: dict[str, int] = {}
        self._derive()

    def __len__(self) -> int:
        return len(self.n)

    def refresh(self, model: str | None) -> None:
        """Reads only what has changed, whichever process changed it."""
        index = self._store.index
        with index.snapshot():
            epoch, rev, last_vector = index.marks()
            if epoch != self._epoch:
                self._begin(epoch)
            if model and model != self.vectors.model:
                self.vectors = Vectors(model)
            if rev != self._rev:
                pages = index.outlines(self.project, self._rev)
                self._merge([np.array([self._row(*outline) for outline in page], COLUMNS) for page in pages])
                self._rev = rev
            if model and last_vector != self.vectors.last:
                for records, values in index.vectors(self.project, model, self.vectors.last):
                    self.vectors.add(np.searchsorted(self.n, records), values)
                self.vectors.last = last_vector

    def positions(self, numbers: Sequence[int] | NDArray[np.int64]) -> Positions:
        """Leaves out records of other projects, and those stored since the last refresh."""
        at: Positions = np.searchsorted(self.n, numbers)
        inside = at < len(self)
        found: Mask = self.n[at[inside]] == np.asarray(numbers)[inside]
        return at[inside][found]

    def mask(self, numbers: Sequence[int] | NDArray[np.int64]) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[self.positions(numbers)] = True
        return mask

    def records(self, positions: list[int]) -> list[Record]:
        numbers = self.n[positions].tolist()
        found = self._store.records.numbered(numbers)
        return [found[n] for n in numbers]

    def of_kind(self, *kinds: Kind) -> Mask:
        if kinds not in self._masks:
            self._masks[kinds] = np.array([kind in kinds for kind in KINDS])[self.kind]
        return self._masks[kinds]

    def kept(self, work: "Callable[[Corpus], Vector]") -> Vector:
        """What depends on no query is worked out once for each change."""
        if work not in self._kept:
            self._kept[work] = work(self)
        return self._kept[work]

    def occurrences(self, terms: Collection[str]) -> dict[str, tuple[Positions, Vector]]:
        """For each term, the visible records that use it, and how often each does."""
        if list(self._asked) != list(terms):
            found = self.lexicon.postings(terms, self.n)
            self._asked = {term: self._visible_of(*found[term]) for term in terms}
        return dict(self._asked)

    def count_of(self, positions: Positions) -> int:
        """Runs that are alike count once, or a command that is retried would make its own words worthless."""
        return len(positions) - (int(np.count_nonzero(self._repeated[positions])) if self.unlike < self.count else 0)

    def best_of_thread(self, values: Vector) -> Vector:
        best = np.full(len(self.thread_words), -np.inf, values.dtype)
        np.maximum.at(best, self.thread, values)
        return best

    def around(self, position: int, before: int, after: int, among: Mask) -> list[int]:
        """The record, with up to so many from its thread on either side, in order."""
        thread = np.flatnonzero(self.thread == self.thread[position])
        ordered = self.in_order(thread[among[thread] | (thread == position)])
        at = ordered.index(position)
        return ordered[max(at - before, 0) : at + after + 1]

    def in_order(self, positions: Positions) -> list[int]:
        ordered: list[int] = positions[np.argsort(self.time[positions], kind="stable")].tolist()
        return ordered

    def _visible_of(self, positions: Positions, uses: Vector) -> tuple[Positions, Vector]:
        if self.count == len(self):
            return positions, uses
        visible = self.visible[positions]
        return positions[visible], uses[visible]

    def _row(self, n: int, visible: int, kind: str, session: str | None, *rest: float) -> tuple[float, ...]:
        code = NO_SESSION if session is None else self.sessions.setdefault(session, len(self.sessions))
        return n, visible, CODES[kind], code, *rest

    def _merge(self, pages: list[NDArray[np.void]]) -> None:
        if not pages:
            return
        rows = np.concatenate(pages)
        rows = rows[np.argsort(rows["n"])]
        known = rows["n"] <= (self.n[-1] if len(self) else 0)
        self._rows[np.searchsorted(self.n, rows["n"][known])] = rows[known]
        self._rows = np.concatenate([self._rows, rows[~known]])
        self.lexicon.learn(rows["n"][~known], len(self))
        self._derive()

    def _sources(self, numbers: NDArray[np.int64]) -> Positions:
        positions, drawn = np.arange(len(self)), np.flatnonzero(numbers)
        found = np.minimum(np.searchsorted(self.n, numbers[drawn]), len(self) - 1)
        positions[drawn] = np.where((self.n[found] == numbers[drawn]) & self.visible[found], found, drawn)
        return positions

    def _derive(self) -> None:
        self._masks: dict[tuple[Kind, ...], Mask] = {}
        self._asked = {}
        self._kept: dict[object, Vector] = {}
        *columns, source, observed = (np.ascontiguousarray(self._rows[name]) for name in Outline._fields)
        self.n, self.visible, self.kind, self.session, self.time, self.words, self.importance, self.digest = columns
        # Where the record is that each was noticed or observed in, while that is in sight. Any other has its own.
        self.source, self.observed = self._sources(source), self._sources(observed)
        # A model writes observations of many turns, so nobody chose to keep them.
        self.is_note: Mask = self.of_kind(*KNOWLEDGE_KINDS) & (observed == 0)
        self.count = int(self.visible.sum())
        runs = np.flatnonzero(self.visible & (self.digest != 0))
        self._repeated = np.zeros(len(self), bool)
        self._repeated[np.delete(runs, np.unique(self.digest[runs], return_index=True)[1])] = True
        self.unlike = self.count - int(self._repeated.sum())
        self.typical_words = max(float(self.words.sum(where=self.visible)) / max(self.count, 1), 1)
        # What was said and done in one session is a thread. Any other record stands alone.
        threaded = self.of_kind(*SPOKEN) & (self.session != NO_SESSION) & self.visible
        self.thread = np.where(threaded, self.session, len(self.sessions) + np.cumsum(~threaded) - 1)
        self.thread_words = np.bincount(self.thread, self.words * ~self.of_kind("run")).astype(np.float32)
        # Prompts and replies are each other's neighbours, however many runs lie between. A record with none is its own.
        talk = np.flatnonzero(threaded & ~self.of_kind("run"))
        order = talk[np.lexsort((self.time[talk], self.thread[talk]))]
        linked = self.thread[order[1:]] == self.thread[order[:-1]]
        earlier, later = order[:-1][linked], order[1:][linked]
        self.previous, self.next = np.arange(len(self)), np.arange(len(self))
        self.previous[later], self.next[earlier] = earlier, later
        self.talk_share = len(later) / max(int((self.visible & ~self.of_kind("run")).sum()), 1)
