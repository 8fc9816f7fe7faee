"""Which threads to speak of, and why."""

import re
from dataclasses import dataclass, field

import numpy as np

from scrubjay.recall.gate import GATE, Strengths, about_the_same, is_routine, strengths
from scrubjay.recall.passage import Passage, passage_of
from scrubjay.record import Record
from scrubjay.search import ranking
from scrubjay.search.conversation import Stretch, stretch_at
from scrubjay.search.corpus import Mask
from scrubjay.search.evidence import Evidence
from scrubjay.store.traces import Candidate

CANDIDATES, MAX_THREADS = 12, 3
# Beside the best thread, another is given if it passes the gate and comes this near to the best,
RIVAL = 0.8
# or if it is later, is on the same subject, and comes this near: it may change what the best one says.
AMENDMENT, SAME_SUBJECT = 0.45, 0.55
# A question asked again must not get the next best answer, just because the best is in view.
RUNNER_UP = 0.75
# The answer to a direct question may be a single remark in some other session.
REMARKS, REMARK = 10, 0.6
ALREADY_GIVEN = "Silent: the session has already been given what matches."
ERROR_REPORT = re.compile(
    r"\w(?:Error|Exception)\b|\b(?:Traceback|[Ee]rror[: \[]|panic|[Ff]atal|ERR|E[A-Z]{4,}\b|FAILED)"
    r"|: (?i:[\w ]{0,20}(?:not found|no such|denied|refused|failed|cannot))"
)
STACK_FRAME = re.compile(r'^[ \t]+(?:File "|at \S)', re.MULTILINE)
# With the first thing that its message quotes, as in KeyError: 'currency'.
ERROR_NAME = re.compile(r"""\b(\w+(?:Error|Exception))\b(?::[^'"\n]{0,80}['"]([A-Za-z_.]+)['"])?""")


@dataclass
class Choice:
    reason: str
    passages: list[Passage] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)


def choose(evidence: Evidence, unseen: Mask, given: Mask, relevant: Mask | None, recency_days: int) -> Choice:
    """Only a `relevant` record can be the reason to speak, though any that is `unseen` may be given."""
    corpus, query = evidence.corpus, evidence.query
    eligible = unseen if relevant is None else unseen & relevant
    if is_routine(query):
        eligible = eligible & corpus.is_note
    elif not ERROR_REPORT.search(query.text):
        eligible = eligible & ~corpus.of_kind("run")
    strength = strengths(evidence, eligible, given)
    threads = ranking.best_first(strength.threads, np.isfinite(strength.threads), CANDIDATES).tolist()
    if not threads and strength.given >= GATE:
        return Choice(ALREADY_GIVEN)
    if not threads:
        return Choice("Silent: memory holds nothing for such a prompt that the session cannot already see.")
    chooser = Chooser(evidence, unseen, strength)
    chooser.consider(threads)
    if not chooser.taken:
        return Choice(silence(chooser.candidates[0], strength.given), [], chooser.candidates)
    chooser.add_afterthoughts()
    if query.is_question and relevant is None:
        chooser.add_remarks(eligible, recency_days)
    reason = f"Spoke: the best match scores {chooser.top:.2f}, over the gate of {GATE}."
    return Choice(reason, chooser.passages, chooser.candidates)


def silence(best: Candidate, given: float) -> str:
    if given >= GATE:
        return ALREADY_GIVEN
    if best.score < GATE:
        return f"Silent: the best match scores {min(best.score, GATE - 0.01):.2f}, under the gate of {GATE}."
    return f"Silent: the best match is {best.verdict}."


def are_other_errors(*texts: str) -> bool:
    """Any two stack traces from one program look alike, by their words and to the model."""
    first, second = (set(ERROR_NAME.findall(text)) if STACK_FRAME.search(text) else set() for text in texts)
    return bool(first and second) and first.isdisjoint(second)


class Chooser:
    def __init__(self, evidence: Evidence, unseen: Mask, strength: Strengths) -> None:
        self._evidence, self._corpus, self._unseen, self._strength = evidence, evidence.corpus, unseen, strength
        self._fitting = about_the_same(evidence)
        self.taken: list[Stretch] = []
        self.top = 0.0
        self.passages: list[Passage] = []
        self.candidates: list[Candidate] = []

    def consider(self, threads: list[int]) -> None:
        """The best first. Then the newest, since only so many are given, and the latest word matters most."""
        left = [(self._anchor(thread), float(self._strength.threads[thread])) for thread in threads]
        while left:
            anchor, score = max(left, key=lambda each: self._corpus.time[each[0]]) if self.taken else left[0]
            left.remove((anchor, score))
            self._note(anchor, score, self._verdict(anchor, score))
        self.candidates.sort(key=lambda each: -each.score)

    def _anchor(self, thread: int) -> int:
        members = np.flatnonzero(self._corpus.thread == thread)
        return int(members[self._strength.records[members].argmax()])

    def add_afterthoughts(self) -> None:
        """A session may turn to other work, and then come back and change what it had settled."""
        corpus, strength = self._corpus, self._strength.records
        for stretch in list(self.taken):
            end = stretch.said[-1].position
            later = (corpus.thread == corpus.thread[end]) & (corpus.time > corpus.time[end])
            for anchor in ranking.best_first(strength, later & (strength >= AMENDMENT * self.top), 1).tolist():
                if self._amends(anchor):
                    score = float(strength[anchor])
                    self._note(anchor, score, self._take(anchor, score, "later, and on the same subject"))

    def add_remarks(self, eligible: Mask, recency_days: int) -> None:
        among = eligible & self._corpus.of_kind("prompt", "reply") & (self._strength.records >= REMARK * GATE)
        among &= self._corpus.thread_words[self._corpus.thread] > self._corpus.words
        by_session: dict[str | None, list[Record]] = {}
        for position in ranking.best_first(ranking.scores(self._evidence, recency_days), among, REMARKS).tolist():
            stretch = stretch_at(self._evidence, position, self._unseen)
            remark = stretch.standing(stretch.at) if stretch.conclusion else stretch.match
            if (
                remark
                and len(remark.terms) > 1
                and not any(remark.record in passage.needed for passage in self.passages)
            ):
                by_session.setdefault(remark.record.session, []).append(remark.record)
                self._note(remark.position, float(self._strength.records[position]), "may answer the question")
        for records in by_session.values():
            as_said = sorted(records, key=lambda record: (record.happened_at, record.seq))
            self.passages.append(Passage(records, [], [record.id for record in as_said]))

    def _verdict(self, anchor: int, score: float) -> str:
        if GATE <= score < RUNNER_UP * self._strength.given and not self.taken:
            return "much weaker than what was given before"
        if score >= GATE and not self.taken and not self._fitting[anchor]:
            return "a like order, about other things"
        thread = self._corpus.thread
        if any(thread[each.match.position] == thread[self._origin(anchor)] for each in self.taken):
            return "from a session that is given already"
        if not self.taken:
            return "under the gate" if score < GATE else self._take(anchor, score, "the best match")
        if len(self.passages) >= MAX_THREADS:
            return "under the gate" if score < GATE else "no room for more"
        if score >= max(GATE, RIVAL * self.top) and self._fitting[anchor]:
            return self._take(anchor, score, "nearly as good as the best")
        if score >= AMENDMENT * self.top and self._amends(anchor):
            return self._take(anchor, score, "later, and on the same subject")
        return "under the gate" if score < GATE else "much weaker than the best"

    def _origin(self, anchor: int) -> int:
        """An observation is given with its talk, since a later turn may have overturned it."""
        source = int(self._corpus.observed[anchor])
        return source if self._unseen[source] else anchor

    def _amends(self, anchor: int) -> bool:
        calibration, time = self._evidence.calibration, self._corpus.time
        earlier = [each.subject for each in self.taken if time[each.match.position] < time[anchor]]
        if calibration is None or not earlier:
            return False
        subject = stretch_at(self._evidence, anchor, self._unseen).subject
        return bool(calibration(np.array(earlier) @ subject).max() >= SAME_SUBJECT)

    def _take(self, anchor: int, score: float, verdict: str) -> str:
        stretch = stretch_at(self._evidence, origin := self._origin(anchor), self._unseen)
        if are_other_errors(self._evidence.query.text, stretch.match.record.text):
            return "the trace of another error"
        passage = passage_of(stretch, self._strength.records)
        if origin != anchor:
            passage = passage.with_observation(*self._corpus.records([anchor]))
        if not passage.needed:
            return "a run that nothing came of"
        is_lone = passage.needed == [stretch.match.record] and stretch.match.record.kind == "prompt"
        if is_lone and set(stretch.match.terms) <= set(self._evidence.query.terms):
            return "the same words, which nothing came of"
        self.passages.append(passage)
        self.taken.append(stretch)
        self.top = max(self.top, score)
        return verdict

    def _note(self, position: int, score: float, verdict: str) -> None:
        cosine, words = float(self._evidence.best_cosine[position]), float(self._strength.words[position])
        meaning = None if np.isnan(cosine) else round(cosine, 3)
        self.candidates.append(
            Candidate(int(self._corpus.n[position]), round(score, 3), meaning, round(words, 3), verdict)
        )
