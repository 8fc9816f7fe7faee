"""The stretch of a session that a record is part of, and what it came to."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np

from scrubjay.embedding import Vector, unit
from scrubjay.record import Record
from scrubjay.search.corpus import Mask
from scrubjay.search.evidence import Evidence
from scrubjay.search.filler import has_subject
from scrubjay.store.terms import query_terms

BEFORE, AFTER, LAST_REPLIES = 12, 60, 3
# A turn this unlike the talk so far has changed the subject.
SAME_SUBJECT, MIN_SHARED_TERMS = 0.3, 2
MIN_CONCLUSION_TERMS = 3
READ_CHARS = 1500
REJECTION = re.compile(
    r"\bstill (?:fail|brok|get|see|happen|the same|not|doesn|crash|time)"
    r"|\b(?:did|does|is|was|that)(?:n['’]?t|['’]?s not| not) (?:work|help|fix|it\b|right|the)|\bsame error",
    re.IGNORECASE,
)
# These may as well open a new task, so they count only in a turn that keeps to the subject.
OBJECTION = re.compile(r"\W*(?:no|nope|nah|wrong|but|wait|actually)\b[^?]*$", re.IGNORECASE)
FINDING = re.compile(
    r"\b(?:root cause|the cause|caused by|because|turn(?:s|ed) out|culprit|decided|settled)\b", re.IGNORECASE
)
HEDGE = re.compile(
    r"\b(?:probably|maybe|perhaps|might|likely|suspect|guess|could be|looks like|let me|I think)\b", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Said:
    record: Record
    position: int
    vector: Vector

    @cached_property
    def terms(self) -> set[str]:
        return set(query_terms(self.record.text[:READ_CHARS]))

    @cached_property
    def says_much(self) -> bool:
        return sum(has_subject([term]) for term in self.terms) >= MIN_CONCLUSION_TERMS

    @property
    def by_user(self) -> bool:
        return self.record.kind == "prompt" and self.record.origin == "user"


@dataclass(frozen=True)
class Turn:
    said: list[Said]

    @cached_property
    def vector(self) -> Vector:
        return unit(np.sum([each.vector for each in self.said], axis=0))

    @cached_property
    def terms(self) -> set[str]:
        return {term for each in self.said for term in each.terms}

    @cached_property
    def answer(self) -> Said | None:
        """The last reply that says something. Those before it are guesses, and notes on what the agent will try."""
        replies = [each for each in reversed(self.said) if each.record.kind == "reply" and has_subject(each.terms)]
        return next((each for each in replies if each.says_much), next(iter(replies), None))

    @cached_property
    def finding(self) -> Said | None:
        """The last reply that gives a cause and is sure of it. The answer may only report that the work is done."""
        replies = (each for each in reversed(self.said) if each.record.kind == "reply")
        return next((each for each in replies if is_finding(each.record.text[:READ_CHARS])), None)

    @property
    def rejects(self) -> bool:
        return self.said[0].by_user and bool(REJECTION.search(self.said[0].record.text[:200]))

    @property
    def objects(self) -> bool:
        return self.rejects or (self.said[0].by_user and bool(OBJECTION.match(self.said[0].record.text[:200])))


def is_finding(text: str) -> bool:
    return bool(FINDING.search(text)) and not HEDGE.search(text)


@dataclass(frozen=True)
class Stretch:
    turns: list[Turn]
    match: Said
    at: int
    """Which turn has the match."""

    @property
    def said(self) -> list[Said]:
        return [each for turn in self.turns for each in turn.said]

    @property
    def subject(self) -> Vector:
        return subject_of(self.turns)

    @cached_property
    def conclusion(self) -> Said | None:
        answers = [turn.answer for turn in reversed(self.turns[self.at :]) if turn.answer]
        return next((each for each in answers if each.says_much), next(iter(answers), None))

    def standing(self, at: int) -> Said | None:
        """That turn's answer, unless the user turned it down and got another."""
        return (
            None if any(turn.objects and turn.answer for turn in self.turns[at + 1 : at + 2]) else self.turns[at].answer
        )


def stretch_at(evidence: Evidence, position: int, among: Mask) -> Stretch:
    """The record's turn, and those on either side of it that keep to its subject."""
    corpus = evidence.corpus
    positions = corpus.around(position, BEFORE, len(corpus), among & ~corpus.of_kind("run"))
    index = positions.index(position)
    # A turn may run on far beyond what is read, and its answer comes last.
    unread = list(takewhile(corpus.of_kind("reply").__getitem__, positions[index + AFTER + 1 :]))
    positions = positions[: index + AFTER + 1] + unread[-LAST_REPLIES:]
    said = list(map(Said, corpus.records(positions), positions, corpus.vectors.of(positions)))
    starts = [at for at, each in enumerate(said) if at == 0 or each.by_user]
    turns = [Turn(said[start:end]) for start, end in pairwise([*starts, len(said)])]
    at = first = last = sum(start <= index for start in starts) - 1
    # Where nobody replies, as in a log of notes, there is no talk to follow.
    if any(each.record.kind == "reply" for each in said):
        while last + 1 < len(turns) and (
            turns[last + 1].rejects or continues(evidence, turns[last + 1], turns[first : last + 1])
        ):
            last += 1
        while first > 0 and continues(evidence, turns[first - 1], turns[first : last + 1]):
            first -= 1
    return Stretch(turns[first : last + 1], said[index], at - first)


def continues(evidence: Evidence, turn: Turn, talk: list[Turn]) -> bool:
    if not has_subject(turn.terms):
        return True
    if evidence.calibration and turn.vector.any():
        return bool(evidence.calibration(turn.vector @ subject_of(talk)) >= SAME_SUBJECT)
    return len(turn.terms & {term for each in talk for term in each.terms}) >= MIN_SHARED_TERMS


def subject_of(turns: list[Turn]) -> Vector:
    return unit(np.sum([turn.vector for turn in turns], axis=0))
