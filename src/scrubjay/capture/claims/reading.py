"""Take a statement apart: what it is about, which values it gives, and what it denies or gives up."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby, pairwise, takewhile

from scrubjay.store.terms import stem

from . import cues
from .grammar import is_participle, is_past, verb_in
from .lexicon import AUXILIARIES, OPEN_VERBS, ORDERS, PREPOSITIONS, QUALIFIERS, ROLES, SUBORDINATORS, SYNONYMS, listed
from .rivals import RIVALS
from .words import Word, spelled_out, words_in

BREAKS = frozenset(",;:()—–.!-，、；。")
LIMITS = listed("than exceed over above under below beyond")
VERSIONED = listed("node go ios android kubernetes").union(RIVALS)
CONDITIONS = SUBORDINATORS - listed("that before after")
HELPERS = AUXILIARIES | listed("be been not never")
CUES = [cues.CORRECTION, cues.CHANGE, cues.UNSPACED_CHANGE, cues.REMINDER, cues.REPORTING]


@dataclass(frozen=True, eq=False)
class Term:
    word: Word
    written: str
    clause: int
    cue: bool
    retired: bool  # The X of "we dropped X"
    denied: bool  # The X of "never X"

    @property
    def counts(self) -> bool:
        return bool(self.word.parts) and not self.cue

    @property
    def affirmed(self) -> bool:
        return not (self.retired or self.denied)


@dataclass(frozen=True)
class Frame:
    subject: list[Term]
    verb: str = ""
    inverted: bool = False  # The value comes first: "Dana owns billing"


class Reading:
    def __init__(self, text: str) -> None:
        self.text = spelled_out(text)
        self.tone = cues.Tone.of(self.text)
        self.terms = _terms(self.text)
        self.content = [term for term in self.terms if term.counts]
        self.parts = parts_of(self.content)
        self.keys = {term.word.key for term in self.terms}
        self.main = _main_clause(self.terms)

        frame = Frame([]) if self.tone.foreign else _frame(self.main)
        self.subject, self.verb, self.inverted = frame.subject, frame.verb, frame.inverted
        self.verb_stem = stem(SYNONYMS.get(self.verb, self.verb))
        self.open_ended = self.verb_stem in OPEN_VERBS and not is_participle(self.verb)
        self.slot = _slot(self.main, self.verb)

        self.topic = self.subject or _topic(self.main) or _topic(self.terms)
        self.objects = _objects(self.main)
        self.scope = [term for term, preposition in self.objects.items() if _is_scope(term, preposition)]
        self.successor = _successor(self.main)
        self.rest = [term for term in self.content if term not in self.subject]
        self.values = [term for term in self.content if self._is_value(term)]
        self.negative = any(term.denied for term in _before_conditions(self.main) if term.counts)

    def beside(self, term: Term, step: int) -> Term | None:
        at = self.terms.index(term) + step
        return self.terms[at] if 0 <= at < len(self.terms) and self.terms[at].clause == term.clause else None

    def _is_value(self, term: Term) -> bool:
        if term.word.type in {"", "label"} or term.retired:
            return False
        before = self.beside(term, -1)
        if term.denied:
            # "No longer than 30 lines" sets a value, and "not on Friday" does not.
            return before is not None and before.written in LIMITS
        if term not in self.subject:
            return True
        return term.word.type == "number" and (before.written in VERSIONED if before else term.word.key.isdigit())


def parts_of(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset(part for term in terms for part in term.word.parts)


def _terms(text: str) -> list[Term]:
    cued = _covered(text, CUES, 0)
    retired, denied = _covered(text, cues.RETIRING, "span"), _covered(text, cues.DENYING, "span")
    terms, clause = [], 0
    for at, written, word in words_in(text):
        if written in BREAKS:
            clause += 1
        else:
            terms.append(Term(word, written, clause, at in cued, at in retired, at in denied and at not in retired))
    return terms


def _covered(text: str, patterns: Sequence[re.Pattern[str]], group: int | str) -> set[int]:
    return {at for pattern in patterns for found in pattern.finditer(text) for at in range(*found.span(group))}


def _main_clause(terms: list[Term]) -> list[Term]:
    """The first that says something, with any phrase that leads up to it: "On Windows, the key is F5"."""
    lead: list[Term] = []
    for _, group in groupby(terms, lambda term: term.clause):
        clause = list(group)
        said = [term for term in clause if term.counts]
        if said and clause[0].written in PREPOSITIONS and not lead:
            lead = clause
        elif len(said) > 1 or (said and len(clause) > 2 and (said[0].retired or not any(each.cue for each in clause))):
            return lead + clause
    return terms


def _frame(clause: list[Term]) -> Frame:
    clause = [term for term in clause if not term.cue or is_past(term.written) or term.written in AUXILIARIES]
    written = [term.written for term in clause]
    if (at := verb_in(written)) is None:
        return Frame([])
    before, after = [term for term in clause[:at] if term.counts], clause[at + 1 :]
    bare = 0 < len(before) == at < 3 and before[0].word.type != "number"
    if bare and (written[at] in ROLES or written[at : at + 2] in (["is", "the"], ["is", "our"])):
        return Frame(_topic(after), written[at], inverted=True)
    if before and after and clause[at].cue and written[at] not in HELPERS and after[0].written not in PREPOSITIONS:
        return Frame(_changed_thing(before, after), written[at])
    verb = next((word for word in written[at:] if word not in HELPERS), "")
    return Frame(
        before, verb if is_participle(verb) or written[at] in {"do", "does", "must", "should"} else written[at]
    )


def _changed_thing(actor: list[Term], after: list[Term]) -> list[Term]:
    """In "Legal scrapped the CLA" the actor is beside the point. In "iOS dropped X for Y" it is the subject."""
    if not after[0].retired:
        return actor + _topic(list(takewhile(lambda term: term.written not in PREPOSITIONS, after)))
    return actor if len(actor) > 1 or actor[0].word.named or _successor(after) else []


def _topic(clause: list[Term]) -> list[Term]:
    """What an order, or a statement about "us", concerns."""
    head = _before_conditions(clause)
    return [term for term in head if term.counts and not term.word.type and not (term.word.named and term.retired)]


def _before_conditions(clause: list[Term]) -> list[Term]:
    """Also before a purpose: "to get faster builds"."""
    for at, (term, following) in enumerate(pairwise(clause)):
        if at and (term.written in CONDITIONS or (at > 3 and term.written == "to" and following.written in ORDERS)):
            return clause[:at]
    return clause


def _slot(clause: list[Term], verb: str) -> str:
    """The preposition after the verb, which leads to the value."""
    after = list(dropwhile(lambda term: term.written != verb, clause))[1:]
    following = next((term.written for term in after if not term.cue), "")
    return following if following in PREPOSITIONS else ""


def _objects(clause: list[Term]) -> dict[Term, str]:
    """The words that follow a preposition, and are not values."""
    objects, preposition = {}, ""
    for term in clause:
        if term.written in PREPOSITIONS:
            preposition = term.written
        elif preposition and term.counts and not term.word.type:
            objects[term] = preposition
    return objects


def _is_scope(term: Term, preposition: str) -> bool:
    """What a statement holds for: "for caching", "in staging"."""
    qualifies = preposition in {"in", "on"} and not term.word.parts.isdisjoint(QUALIFIERS)
    return not term.retired and (qualifies or preposition == "for")


def _successor(clause: list[Term]) -> list[Term]:
    """The Y of "dropped X for Y". More words than one after "for" are as likely a scope."""
    for at in range(1, len(clause) - 1):
        if clause[at - 1].retired and clause[at].written in {"for", "with", "to"}:
            phrase = list(takewhile(lambda term: term.written not in PREPOSITIONS, clause[at + 1 :]))
            return phrase if len(phrase) == 1 or clause[at].written != "for" else []
    return []
