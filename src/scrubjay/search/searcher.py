import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from scrubjay import fence
from scrubjay.errors import ModelMissing
from scrubjay.record import Kind, Record
from scrubjay.search import ranking
from scrubjay.search.corpus import Corpus
from scrubjay.search.embedder import Embedder, chunks
from scrubjay.search.evidence import Evidence, weigh
from scrubjay.search.query import Query
from scrubjay.store import Project, Store
from scrubjay.store.terms import query_terms

MAX_PROJECTS = 16
SNIPPET_CHARS = 400


@dataclass(frozen=True)
class Hit:
    record: Record
    score: float
    """Comparable within one search only."""
    snippet: str

    @property
    def flags(self) -> list[str]:
        return ["superseded"] if self.record.status == "superseded" else []


class Searcher:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._corpora: dict[Project, Corpus] = {}
        self.embedder: Embedder | None = None
        self.problem: str | None = None

    def load_model(self, wanted: bool) -> None:
        """Until this has succeeded, search goes by keyword."""
        try:
            self.embedder, self.problem = (self.embedder or Embedder()) if wanted else None, None
        except ModelMissing as error:
            self.problem = str(error)

    @contextmanager
    def corpus(self, project: Project) -> Iterator[Corpus]:
        with self._lock:
            corpus = self._corpora.pop(project, None)
            self._corpora[project] = corpus = Corpus(self._store, project) if corpus is None else corpus
            if len(self._corpora) > MAX_PROJECTS:
                del self._corpora[next(iter(self._corpora))]
            corpus.refresh()
            yield corpus

    @contextmanager
    def evidence(self, project: Project, query: Query, by_clause: bool = False) -> Iterator[Evidence]:
        with self.corpus(project) as corpus:
            yield weigh(corpus, query, self.embedder, by_clause)

    def search(self, project: Project, query: str, kinds: Collection[Kind], limit: int) -> list[Hit]:
        with self.evidence(project, Query(query)) as evidence:
            corpus, scores, wanted = evidence.corpus, ranking.scores(evidence), ranking.matches(evidence)
            if kinds:
                wanted &= corpus.of_kind(*kinds)
            best = ranking.best_first(scores, wanted, limit)
            numbers = corpus.n[best].tolist()
        records, terms = self._store.records.numbered(numbers), set(query_terms(query))
        return [
            Hit(records[n], round(score, 3), excerpt(records[n].text, terms, SNIPPET_CHARS))
            for n, score in zip(numbers, scores[best].tolist(), strict=True)
        ]


def excerpt(text: str, terms: set[str], limit: int) -> str:
    """The part that has the most of these terms."""
    if len(text) <= limit:
        return text
    pieces = chunks(text, limit // 2)
    found = [terms.intersection(query_terms(piece)) for piece in pieces]
    best = max(range(len(pieces)), key=lambda at: len(found[at]))
    lead = f"{fence.CUT.strip()} " if best else ""
    return fence.shorten(lead + "".join(pieces[best:]), limit)
