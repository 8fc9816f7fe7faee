"""Sets each new statement beside those that resemble it. A correction retires what it corrects."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from scrubjay.capture.claims import Embed, compare
from scrubjay.embedding import Embedder
from scrubjay.record import KNOWLEDGE_KINDS, Record
from scrubjay.search import Query, Searcher, ranking
from scrubjay.search.evidence import weigh
from scrubjay.settings import DEFAULT_MODEL, Settings
from scrubjay.store import Job, Project, Store
from scrubjay.upkeep.retiring import Correction, is_all_of
from scrubjay.upkeep.statement import Statement, statements_of

BATCH, BATCH_SECONDS = 100, 0.5
CANDIDATES, MAX_CLAIMS, CLOSEST = 12, 12, 2


def compare_some(store: Store, searcher: Searcher, embedder: Embedder | None, settings: Settings) -> bool:
    jobs, done, began = store.jobs.due("compare", BATCH), list[Job](), time.monotonic()
    records = store.records.numbered([job.record for job in jobs])
    for job in jobs:
        if (record := records[job.record]).is_in_sight and record.project:
            project = store.projects.named(record.project)
            Judge(store, searcher, project, settings, embedding(embedder)).consider(record)
        done.append(job)
        if time.monotonic() - began > BATCH_SECONDS:
            break
    store.jobs.finish(done)
    return bool(jobs)


def embedding(embedder: Embedder | None) -> Embed | None:
    """The comparer's thresholds were fitted on the default model."""
    if embedder is None or embedder.model.name != DEFAULT_MODEL:
        return None
    return embedder.embed_phrases


@dataclass(frozen=True)
class Judge:
    store: Store
    searcher: Searcher
    project: Project
    settings: Settings
    embed: Embed | None

    def consider(self, record: Record) -> None:
        """With later records too, since history may be imported after its correction was made."""
        claims = [each for each in statements_of(record) if each.may_correct or record.is_observation]
        for own in sorted(claims, key=lambda each: not each.claim.announces)[:MAX_CLAIMS]:
            self.searcher.give_way()
            for other, is_earlier in self._resembling(own):
                earlier, later = (other, own) if is_earlier else (own, other)
                if later.may_correct:
                    self._judge(earlier, later)

    def _resembling(self, own: Statement) -> Iterator[tuple[Statement, bool]]:
        query, order = Query(own.claim.text), self._order(own.record)
        with self.searcher.corpus(self.project) as corpus:
            scores = weigh(corpus, query, None, None).bm25
            among = corpus.visible & corpus.of_kind("prompt", "reply", *KNOWLEDGE_KINDS) & (scores > 0)
            # A rule must not be crowded out by all the talk of it.
            kinds = corpus.of_kind(*KNOWLEDGE_KINDS)
            best = [ranking.best_first(scores, among & each, CANDIDATES) for each in (kinds, ~kinds)]
            numbers = corpus.n[np.concatenate(best)].tolist()
        for record in self.store.records.numbered(numbers).values():
            if (record.parent or record.id) != (own.record.parent or own.record.id):
                statements = [each for each in statements_of(record) if each.terms & own.terms]
                statements.sort(key=lambda each: -len(each.terms & own.terms))
                yield from ((each, self._order(record) < order) for each in statements[:CLOSEST])

    def _order(self, record: Record) -> tuple[datetime, int]:
        """A note is stored after its source, but was said with it."""
        return record.happened_at, self.store.records.number_of_source(record.id)

    def _judge(self, earlier: Statement, later: Statement) -> None:
        old, new = earlier.record, later.record
        if not earlier.may_meet(later) or (verdict := compare(earlier.claim, later.claim, self.embed)) is None:
            return
        correction = Correction(self.store, self.searcher, self.project, self.settings, earlier, later)
        if verdict == "replaces" and correction.is_allowed:
            correction.apply()
        elif verdict != "repeats" and old.kind != "reply":
            self.store.versions.link(new.id, "conflicts", {old.id: 1})
        elif verdict == "repeats" and {old.kind, new.kind} <= set(KNOWLEDGE_KINDS) and is_all_of(old, earlier):
            self.store.versions.link(new.id, "repeats", {old.id: 1})
