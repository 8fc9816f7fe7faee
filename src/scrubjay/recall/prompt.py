"""What to add to a prompt: one or two passages that hold a conclusion, or nothing."""

from dataclasses import dataclass

import numpy as np

from scrubjay.recall import gate
from scrubjay.recall.context import Context, InView
from scrubjay.recall.filler import is_chat, is_filler
from scrubjay.recall.packing import pack
from scrubjay.recall.passage import Passage, passage_at
from scrubjay.record import KNOWLEDGE_KINDS, to_millis
from scrubjay.search import Searcher, ranking
from scrubjay.search.corpus import Corpus, Mask
from scrubjay.search.evidence import Evidence
from scrubjay.search.query import Query
from scrubjay.settings import Settings
from scrubjay.store import Project, Store

CANDIDATES = 8
# Beside the best thread, another is given if it passes the gate and comes this near to the best,
RIVAL = 0.8
# or if it comes later, is on the same subject, and comes this near: it may change what the best one says.
AMENDMENT, SAME_SUBJECT = 0.55, 0.6
# A direct question may be answered by a single remark in some other session.
REMARKS, REMARK = 8, 0.6


def recall(
    store: Store, searcher: Searcher, project: Project, prompt: str, view: InView, settings: Settings
) -> Context:
    query = Query(prompt)
    if is_chat(query):
        return Context()
    with searcher.evidence(project, query, by_clause=True) as evidence:
        passages = choose(store, evidence, unseen(store, evidence.corpus, view))
    return pack(passages[: settings.max_injected_items], query, settings.max_context_chars)


def unseen(store: Store, corpus: Corpus, view: InView) -> Mask:
    mask = corpus.visible & ~np.isin(corpus.time, list(view.times))
    if view.session in corpus.sessions:
        since = to_millis(view.since) if view.since else corpus.time.min()
        mask &= (corpus.session != corpus.sessions[view.session]) | (corpus.time < since)
    if view.ids:
        mask[corpus.positions(store.records.numbers_shown(view.ids))] = False
    return mask


def choose(store: Store, evidence: Evidence, unseen: Mask) -> list[Passage]:
    corpus, query = evidence.corpus, evidence.query
    eligible = unseen & (corpus.of_kind(*KNOWLEDGE_KINDS) if is_filler(query) else ~corpus.of_kind("run"))
    strength = gate.strengths(evidence, eligible)
    threads = ranking.best_first(strength.threads, np.isfinite(strength.threads), CANDIDATES)
    if not len(threads) or (top := strength.threads[threads[0]]) < gate.GATE:
        return []
    def anchor(thread):
        return int(np.argmax(np.where(corpus.thread == thread, strength.records, -np.inf)))
    best = passage_at(store, corpus, anchor(threads[0]), unseen)
    passages = [best]; anchors={anchor(threads[0])}
    for thread in threads[1:]:
        score = strength.threads[thread]
        if score < AMENDMENT * top or len(passages) > 2:
            break
        other = passage_at(store, corpus, anchor(thread), unseen)
        later = other.records[0].happened_at > best.records[0].happened_at
        if score >= max(gate.GATE, RIVAL * top) or (later and other.subject @ best.subject >= SAME_SUBJECT):
            passages.append(other)
    if query.is_question:
        scores = ranking.scores(evidence)
        for position in ranking.best_first(scores, eligible & corpus.of_kind("prompt", "reply") & (strength.records >= REMARK*gate.GATE), REMARKS):
            passages.append(passage_at(store, corpus, int(position), unseen))
    return passages
