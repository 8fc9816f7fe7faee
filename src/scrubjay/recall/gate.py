"""Whether a thread bears on a prompt at all. Ranking is relative, and always has a winner; this is absolute.

The weights were fitted together: see docs/recall.md before changing one.
"""

import math
import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from scrubjay.embedding import Vector
from scrubjay.privacy.private import common_words
from scrubjay.search.corpus import Corpus, Mask
from scrubjay.search.evidence import Evidence
from scrubjay.search.filler import has_subject
from scrubjay.search.query import Query
from scrubjay.search.ranking import DAYS_AFTER, DAYS_BEFORE
from scrubjay.store.terms import query_terms, stem

GATE = 0.8
WORDS, UNBACKED_WORDS = 0.5, 0.6
# Someone chose to keep a note, so it is more likely to matter than any one stretch of talk. And being short,
# it is asked after in other words.
NOTE, NOTE_WORDS = 0.3, 0.25
# A long prompt has no such excuse for sharing few words with it.
WORDY, SHORT_PROMPT = 0.1, 8
# A commit that gives its reasons is much like a note. One of a single line has little to tell.
COMMIT, EXPLAINED = 0.17, 30
IDENTIFIER = DATED = 0.1
LOOKING_BACK = 0.06
# A long thread has more chances to match by accident, and so has a prompt of very few words.
BREVITY, LONG_THREAD, FEW_TERMS = 0.04, 500, 0.2
# What a record's words suggest of its cosine, where the model has no opinion.
UNREAD = -0.3
# The model gives about this to any two texts in Spanish, German or French.
FOREIGN_COSINE = 0.3
# Five records say nothing about which words are rare, so we start as if we had seen this many ordinary ones.
PRIOR_RECORDS, PRIOR_COMMON, PRIOR_UNCOMMON = 100, 0.02, 0.001
# As an order, these name no subject. In a question they do: "rebase or merge?"
CHORES = frozenset(query_terms("merge conflict resolve rebase squash amend stash stage changelog typo"))
ORDER = re.compile(
    r"\W*(?:(?:please|now|also|and|then) )*(?:add|bump|change|convert|create|delete|document|drop|extract|implement"
    r"|make|move|refactor|remove|rename|replace|rewrite|update|upgrade|write)\b",
    re.IGNORECASE,
)
SHORT_ORDER = 6
IS_GRAMMAR = re.compile("[\u3041-\u3096]+").fullmatch


@dataclass(frozen=True)
class Strengths:
    """`records` has each record's own, `threads` each thread's, made of its best records' meaning and words."""

    records: Vector
    threads: Vector
    words: Vector
    given: float
    """The best among what the session has been given already."""


def strengths(evidence: Evidence, eligible: Mask, given: Mask) -> Strengths:
    corpus, query = evidence.corpus, evidence.query
    covered = coverage(evidence)
    meaning = (evidence.cosine + evidence.best_cosine) / 2
    if evidence.calibration and not evidence.calibration.multilingual and query.is_foreign:
        meaning = (meaning - FOREIGN_COSINE) / (1 - FOREIGN_COSINE)
    meaning = np.where(np.isnan(meaning), covered + UNREAD, meaning)
    # Long texts share many words by chance, so words count only as far as the meaning bears them out.
    backed = np.minimum(covered, np.maximum(2 * meaning, UNBACKED_WORDS))
    words = backed * corpus.kept(worth_of_words)
    words[naming(evidence)] += IDENTIFIER
    meaning += corpus.kept(standing)
    meaning[corpus.is_note] -= WORDY * min(max(len(query.terms) / SHORT_PROMPT - 1, 0), 1)
    if query.is_question and query.periods:
        meaning[evidence.dated(DAYS_BEFORE, DAYS_AFTER)] += DATED
    meaning += LOOKING_BACK * query.looks_back - FEW_TERMS / (1 + len(query.terms))
    best_given = float((meaning[given] + words[given]).max(initial=0))
    meaning[~eligible] = -np.inf
    words *= eligible
    threads = corpus.best_of_thread(meaning) + corpus.best_of_thread(words)
    return Strengths(meaning + words, threads, covered, best_given)


def worth_of_words(corpus: Corpus) -> Vector:
    return np.where(corpus.is_note, NOTE_WORDS, WORDS).astype(np.float32)


def standing(corpus: Corpus) -> Vector:
    """What speaks for a record before any prompt is known."""
    size = np.minimum(corpus.thread_words[corpus.thread] + 1, LONG_THREAD)
    usual = NOTE * corpus.is_note + BREVITY * np.log(LONG_THREAD / size)
    explained = COMMIT * np.minimum(corpus.words / EXPLAINED, 1)
    return np.where(corpus.of_kind("commit"), explained, usual).astype(np.float32)


def coverage(evidence: Evidence) -> Vector:
    """How much of what the prompt says each record has. Unlike BM25, it means the same in a store of any size."""
    corpus, total = evidence.corpus, 0.0
    matched, records = np.zeros(len(corpus), np.float32), corpus.unlike + PRIOR_RECORDS
    for term, (holders, _) in evidence.uses.items():
        if not IS_GRAMMAR(term):
            expected = PRIOR_RECORDS * (PRIOR_COMMON if term in common_terms() else PRIOR_UNCOMMON)
            rarity = math.log(records / (corpus.count_of(holders) + expected))
            np.add.at(matched, holders, np.float32(rarity))
            total += rarity
    rarest = math.log(2 * records)
    # By the root, since a long prompt says much that its match need not repeat.
    return matched / math.sqrt(rarest * (total + 2 * rarest))


def naming(evidence: Evidence) -> Mask:
    """The records that have an identifier from the prompt which few threads have."""
    corpus = evidence.corpus
    named = np.zeros(len(corpus), bool)
    for term in evidence.query.identifiers.intersection(evidence.uses):
        holders, _ = evidence.uses[term]
        named[holders] |= len(np.unique(corpus.thread[holders])) <= max(5, corpus.count // 300)
    return named


def is_routine(query: Query) -> bool:
    """As in "run the tests" or "update the readme": an order with at most one everyday word for a subject."""
    subject = [term for term in query.terms if has_subject([term])]
    if not query.is_question:
        subject = [term for term in subject if term not in CHORES]
    return not subject or (len(subject) == 1 and subject[0] in common_terms() and not query.is_question)


def about_the_same(evidence: Evidence) -> Mask:
    """Short orders are all alike: a test for one parser matches a test for another. Talk must name the same things."""
    corpus, subject = evidence.corpus, [term for term in evidence.query.terms[1:] if has_subject([term])]
    if len(subject) > SHORT_ORDER or not ORDER.match(evidence.query.text):
        return np.ones(len(corpus), bool)
    named = np.zeros(len(corpus.thread_words), int)
    for term in subject:
        named[corpus.thread[evidence.uses[term][0]]] += 1
    enough: Mask = named[corpus.thread] >= len(subject) - len(subject) // 4
    return enough | corpus.is_note


@cache
def common_terms() -> frozenset[str]:
    return frozenset(map(stem, common_words()))
