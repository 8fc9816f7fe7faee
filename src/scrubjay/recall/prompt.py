"""What to add to a prompt: one or two passages that hold a conclusion, or nothing."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from scrubjay.recall.choice import Choice, choose
from scrubjay.recall.companions import accompanied
from scrubjay.recall.context import Context, InView
from scrubjay.recall.currency import Currency
from scrubjay.recall.gate import GATE
from scrubjay.recall.packing import pack
from scrubjay.recall.passage import Passage
from scrubjay.record import KNOWLEDGE_KINDS, STANDING_KINDS, UNRECALLED_KINDS, Kind, Record, to_millis
from scrubjay.search import Query, Searcher
from scrubjay.search.corpus import Corpus, Mask
from scrubjay.search.evidence import Evidence
from scrubjay.search.filler import FILLER, has_subject, is_chat
from scrubjay.settings import Settings
from scrubjay.store import Filter, Project, Store
from scrubjay.store.traces import Trace

FOLLOW_UP = re.compile(
    r"\b(?:the same|same (?:for|with|thing)|likewise|similarly|as well|too\W*$|(?:what|how) about"
    r"|(?:that|this|it) (?:for|to|on|in))"
    r"|^\W*(?:and|also|now) for\b",
    re.IGNORECASE,
)
FOLLOW_UP_TERMS, PROMPTS_BACK, CONTEXT_CHARS = 5, 4, 300
NEAR_MISS, PASTED_LINES = 0.12, 5
DISABLED, SMALL_TALK = "Silent: retrievalEnabled is false.", "Silent: the prompt is small talk."
SAVED_KINDS: tuple[Kind, ...] = (*KNOWLEDGE_KINDS, "triple", "diary")
Relevant = Callable[[Evidence], Mask]


@dataclass(frozen=True)
class Recaller:
    store: Store
    searcher: Searcher
    project: Project
    view: InView
    settings: Settings
    currency: Currency

    def recall(self, query: Query) -> tuple[Context, Trace]:
        if not self.settings.retrieval_enabled:
            choice = Choice(DISABLED)
        elif is_chat(query.terms):
            choice = Choice(SMALL_TALK)
        else:
            choice = self._as_follow_up(query) or self._choose(query, None)
        return self._packed(query, choice)

    def recall_among(self, query: Query, numbers: list[int]) -> tuple[Context, Trace]:
        """Only these records can be the reason to speak."""
        return self._packed(query, self._choose(query, lambda evidence: evidence.corpus.mask(numbers)))

    def _packed(self, query: Query, choice: Choice) -> tuple[Context, Trace]:
        self.currency.marked([record for passage in choice.passages for record in passage.records])
        passages = [passage for passage in map(self._as_of_now, choice.passages) if passage.needed]
        passages = sorted(passages, key=lambda passage: passage.is_flagged)[: self.settings.max_memories]
        passages = [accompanied(passage, query, self.currency, self._may_give) for passage in passages]
        context = pack(passages, query, self.settings.max_context_chars, self.settings.max_injected_items)
        if choice.passages and not passages:
            choice.reason = "Silent: what matches is superseded, and its correction is in view or not to be given."
        elif passages and not context.text:
            choice.reason = "Silent: the best match does not fit in maxContextChars and maxInjectedItems."
        return context, Trace(
            self.view.session, "recall", choice.reason, context.tokens, context.ids, choice.candidates
        )

    def _may_give(self, record: Record) -> bool:
        is_here = record.scope == "user" or record.project == self.project.name
        return is_here and is_allowed(record, self.settings) and not self.view.holds(record)

    def _as_of_now(self, passage: Passage) -> Passage:
        needed, helpful = (self.currency.current(each, self._may_give) for each in (passage.needed, passage.helpful))
        corrections = [each.id for each in (*needed, *helpful) if each.id not in passage.order]
        return Passage(needed, helpful, [*corrections, *passage.order])

    def _as_follow_up(self, query: Query) -> Choice | None:
        """As in "do the same for refunds": the turn before says what, and what is recalled must be about refunds."""
        own = set(query.terms) - FILLER
        if not (self.view.session and 0 < len(own) <= FOLLOW_UP_TERMS and FOLLOW_UP.search(query.text)):
            return None
        for earlier in self.store.records.newest(Filter(self.project, ["prompt"], self.view.session), PROMPTS_BACK):
            text = earlier.text[:CONTEXT_CHARS]
            if has_subject(Query(text).terms) and text != query.text and not FOLLOW_UP.search(text[:80]):
                choice = self._choose(Query(f"{text.rstrip('.!?')}, {query.text}"), partial(having_any, terms=own))
                choice.reason += " The prompt was read as following on from an earlier one."
                return choice if choice.passages else None
        return None

    def _choose(self, query: Query, about: Relevant | None) -> Choice:
        """Clauses double a local model's work, so they wait for a paste or a near miss. An endpoint is asked once."""
        at_once = self.settings.embedding_url is not None or query.text.count("\n") >= PASTED_LINES
        choice = self._weigh(query, about, by_clause=at_once)
        is_near_miss = not choice.passages and any(each.score >= GATE - NEAR_MISS for each in choice.candidates)
        return self._weigh(query, about, by_clause=True) if is_near_miss and query.clauses and not at_once else choice

    def _weigh(self, query: Query, about: Relevant | None, by_clause: bool) -> Choice:
        with self.searcher.evidence(self.project, query, for_prompt=True, by_clause=by_clause) as evidence:
            relevant = None if about is None else about(evidence)
            corpus = evidence.corpus
            given = corpus.mask(self.store.records.numbers_shown(self.view.ids)) & corpus.visible
            unseen = self._allowed(corpus, self._unsaid(corpus) & ~given & ~given[corpus.observed])
            return choose(evidence, unseen, given, relevant, self.settings.recency_window_days)

    def _allowed(self, corpus: Corpus, mask: Mask) -> Mask:
        settings = self.settings
        # A sentence that was noticed is given as part of its source, with the talk around it. A correction is a note.
        is_note = corpus.source == np.arange(len(corpus))
        # What is superseded leads to its correction, but a prompt that an updated rule came from would not.
        if outdated := self.store.versions.superseded(self.project):
            ids, earlier, later = zip(*outdated, strict=True)
            mask &= ~corpus.mask(self.store.records.numbers_shown(ids)) | corpus.mask(earlier)
            is_note |= corpus.mask(later)
        mask &= is_note & ~corpus.of_kind(*UNRECALLED_KINDS) & ~corpus.mask(self.store.graph.out_of_time(self.project))
        if settings.approved_only:
            mask &= corpus.mask(self.store.records.numbers(Filter(self.project, SAVED_KINDS, by_user=True)))
        if not settings.gives_user_scope:
            mask &= ~corpus.mask(self.store.records.numbers(Filter(self.project, SAVED_KINDS, scope="user")))
        if not settings.gives_rules:
            mask &= ~corpus.of_kind(*STANDING_KINDS)
        return mask

    def _unsaid(self, corpus: Corpus) -> Mask:
        """All but the session's own words that are still in view."""
        view = self.view
        mask: Mask = corpus.visible & ~np.isin(corpus.time, list(view.times))
        if view.session in corpus.sessions:
            since = to_millis(view.since) if view.since else corpus.time.min()
            mask &= (corpus.session != corpus.sessions[view.session]) | (corpus.time < since)
        return mask


def is_allowed(record: Record, settings: Settings) -> bool:
    return (
        record.is_in_sight
        and record.kind not in UNRECALLED_KINDS
        and not record.has_ended
        and (not settings.approved_only or record.is_users_word)
        and (settings.gives_user_scope or record.scope == "project")
        and (settings.gives_rules or record.kind not in STANDING_KINDS)
    )


def having_any(evidence: Evidence, terms: set[str]) -> Mask:
    mask = np.zeros(len(evidence.corpus), bool)
    for term in terms.intersection(evidence.uses):
        mask[evidence.uses[term][0]] = True
    return mask
