import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from scrubjay.embedding import Embedder, Keeper, Vector
from scrubjay.search.corpus import Corpus
from scrubjay.search.evidence import Evidence, weigh
from scrubjay.search.hits import Hit, find_hits
from scrubjay.search.query import Query
from scrubjay.store import Filter, Project, Store

MAX_PROJECTS = 16
# How long an embedding endpoint may take. A prompt is held up for half a second at most.
SEARCH_SECONDS, RECALL_SECONDS = 5, 0.35
LULL_SECONDS, MAX_YIELD_SECONDS = 0.02, 0.2


class Searcher:
    def __init__(self, store: Store, keeper: Keeper) -> None:
        self._store, self._keeper = store, keeper
        self._corpora: dict[Project, tuple[Corpus, threading.Lock]] = {}
        self._threads = ThreadPoolExecutor(MAX_PROJECTS)
        self._lock, self._urgent, self._lull_at = threading.Lock(), 0, 0.0

    def search(self, query: Query, filter: Filter, limit: int, recency_days: int) -> list[Hit]:
        with self.evidence(filter.project, query) as evidence:
            corpus = evidence.corpus
            wanted = corpus.visible & corpus.of_kind(*filter.kinds) if filter.kinds else corpus.visible
            if replace(filter, kinds=()) != Filter(filter.project):
                wanted = wanted & corpus.mask(self._store.records.numbers(filter))
            return find_hits(self._store, evidence, wanted, limit, recency_days)

    @contextmanager
    def evidence(
        self, project: Project, query: Query, for_prompt: bool = False, by_clause: bool = False
    ) -> Iterator[Evidence]:
        with self.urgent():
            embedder = self._keeper.embedder
            embedding = self._threads.submit(self._embed, embedder, query, for_prompt, by_clause)
            # Its words are looked up meanwhile. The corpus is then let go, as an endpoint may take seconds.
            with self._corpus(project, embedder) as corpus:
                corpus.occurrences(query.terms)
            vectors = embedding.result()
            with self._corpus(project, embedder) as corpus:
                yield weigh(corpus, query, vectors, embedder.calibration if embedder else None)

    @contextmanager
    def corpus(self, project: Project) -> Iterator[Corpus]:
        with self._corpus(project, self._keeper.embedder) as corpus:
            yield corpus

    def give_way(self) -> None:
        """For work in the background, between its steps. It waits for a lull in requests, but is never starved."""
        deadline = time.monotonic() + MAX_YIELD_SECONDS
        while (now := time.monotonic()) < deadline and (self._urgent or now < self._lull_at):
            time.sleep(LULL_SECONDS)

    def _embed(self, embedder: Embedder | None, query: Query, for_prompt: bool, by_clause: bool) -> Vector | None:
        if embedder is None or not embedder.reads(query.text):
            return None
        texts = [query.text, *(filter(embedder.reads, query.clauses) if by_clause else [])]
        return self._keeper.embed_query(embedder, texts, RECALL_SECONDS if for_prompt else SEARCH_SECONDS)

    @contextmanager
    def _corpus(self, project: Project, embedder: Embedder | None) -> Iterator[Corpus]:
        with self._lock:
            entry = self._corpora.pop(project, None) or (Corpus(self._store, project), threading.Lock())
            self._corpora[project] = entry
            if len(self._corpora) > MAX_PROJECTS:
                del self._corpora[next(iter(self._corpora))]
        corpus, lock = entry
        with lock:
            corpus.refresh(embedder.model.name if embedder else None)
            yield corpus

    @contextmanager
    def urgent(self) -> Iterator[None]:
        """Someone is waiting for this."""
        with self._lock:
            self._urgent += 1
        try:
            yield
        finally:
            with self._lock:
                self._urgent -= 1
                self._lull_at = time.monotonic() + LULL_SECONDS
