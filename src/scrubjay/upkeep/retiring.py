"""A correction retires a statement in every record that makes it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from scrubjay.capture.claims import values_in
from scrubjay.capture.filling import filled
from scrubjay.capture.intake import drawn, whence
from scrubjay.capture.knowledge import overlap
from scrubjay.capture.remember.sentences import sentences_in
from scrubjay.capture.summary import sessions_of, summarise
from scrubjay.privacy import Door
from scrubjay.record import TRUNKS, Record, to_millis
from scrubjay.search import Query, Searcher, ranking
from scrubjay.search.evidence import weigh
from scrubjay.settings import Settings
from scrubjay.store import Project, Store
from scrubjay.store.versions import PART
from scrubjay.upkeep.statement import READ_CHARS, Statement, statements_of, terms_of

# A record whose other sentences have more words of their own than this is superseded only in part.
SPARE_TERMS = 3
MAX_ECHOES = 50
CLAUSE = re.compile(r";|,? (?:and|but) ")


@dataclass(frozen=True)
class Correction:
    store: Store
    searcher: Searcher
    project: Project
    settings: Settings
    earlier: Statement
    later: Statement
    may_lift_guards: bool = True

    @property
    def is_allowed(self) -> bool:
        """A note is not undone by what would never be recalled."""
        new = self.later.record
        is_recalled = not self.settings.approved_only or (new.kind != "prompt" and new.is_users_word)
        return is_recalled and self._outranks(self.earlier.record) and not self._awaits_review()

    def apply(self) -> None:
        if (voice := self._voice()) is None:
            return
        versions = self.store.versions
        source = next(iter(self.store.records.get([self.earlier.record.parent or ""])), self.earlier.record)
        saying = [each for each in self._saying(source) if self._outranks(each)]
        binding = [each for each in saying if "guard" in each.data and not self._lifts(each, source)]
        retired = [each for each in saying if each not in binding]
        weights = {each.id: PART for each in self._echoes()}
        weights |= {each.id: 1 if self._is_all_of(each) else PART for each in retired if each.is_in_sight}
        versions.link(voice, "supersedes", weights)
        versions.link(voice, "conflicts", {each.id: 1 for each in binding if self._names(each)})
        proposals = [each.id for each in retired if each.status == "proposed"]
        versions.withdraw(proposals, to_millis(self.later.record.happened_at))
        summarise(self.store, Door(self.settings), sessions_of(self.store, [self.earlier.record]), only_anew=True)

    def _awaits_review(self) -> bool:
        """A sentence that was made a proposal corrects nothing until that is approved."""
        return any(each.status in ("proposed", "rejected") for each in self._drawn())

    def _outranks(self, old: Record) -> bool:
        """What holds for every project is not undone in one, and a personal taste does not undo a project's rule."""
        new = self.later.record
        reaches = new.scope == old.scope or (new.scope == "user" and old.kind == "preference")
        return reaches and (new.was_said_by_user or not (old.was_settled_by_user or old.shared))

    def _lifts(self, guard: Record, source: Record) -> bool:
        """A guard binds on every branch, so what is said on just one does not lift it."""
        is_shared = self.later.record.branch in (None, source.branch, *TRUNKS)
        return self.may_lift_guards and is_shared and self._names(guard)

    def _names(self, guard: Record) -> bool:
        return not self.later.terms.isdisjoint(terms_of(json.dumps([*guard.data["guard"].values()])))

    def _is_all_of(self, record: Record) -> bool:
        clauses = [terms_of(each) for each in CLAUSE.split(self.earlier.claim.text)]
        touched = self.later.terms | max(clauses, key=lambda terms: len(terms & self.later.terms))
        untouched = {term for terms in clauses if len(terms - touched) > 1 for term in terms - touched}
        return "guard" in record.data or (is_all_of(record, self.earlier) and not untouched & terms_of(record.text))

    def _voice(self) -> str | None:
        """A note, since a prompt expires and says other things too."""
        record, text = self.later.record, self.later.claim.text
        if record.kind != "prompt":
            return record.id
        if not (notes := self._notes()):
            note = filled(drawn(record, kind="fact", text=text, origin="inferred", data={"by": "user"}), None)
            where = str(record.text.find(text))
            self.store.records.add(self.project, [Door(self.settings).admit(note, "claim", *whence(record), where)])
        return next((note.id for note in notes or self._notes()), None)

    def _notes(self) -> list[Record]:
        return [each for each in self._drawn() if each.is_in_sight and each.was_said_by_user]

    def _drawn(self) -> list[Record]:
        notes = [each for each in self.store.sessions.children(self.later.record.id) if "guard" not in each.data]
        return [each for each in notes if overlap(each.text, self.later.claim.text)]

    def _saying(self, source: Record) -> Iterator[Record]:
        """With its source, what else was drawn from that, and a reply that only repeats it or agrees."""
        sessions, earlier = self.store.sessions, self.earlier
        children = sessions.children(source.id)
        family = [source, *children, *(guard for each in children for guard in sessions.children(each.id))]
        yield earlier.record
        yield from (each for each in family if each.text and overlap(each.text, earlier.claim.text))
        outdated = earlier.terms - self.later.terms
        for observation in self.store.records.observing(source.id):
            if 2 * len(outdated & terms_of(observation.text)) > len(outdated):
                yield observation
        for reply in sessions.turn_of(self.project, source) if source.kind == "prompt" else []:
            terms = terms_of(reply.text[:READ_CHARS])
            only_agrees = len(terms) < 2 and is_all_of(source, earlier)
            if reply.kind == "reply" and (only_agrees or 2 * len(outdated & terms) > len(outdated)):
                yield reply

    def _echoes(self) -> Iterator[Record]:
        """Replies in between that give the old value on the same subject, as a model does once it is recalled."""
        earlier, later = self.earlier, self.later
        subject = earlier.terms & later.terms
        if not (value := terms_of(" ".join(values_in(earlier.claim.text))) - later.terms):
            return
        with self.searcher.corpus(self.project) as corpus:
            scores = weigh(corpus, Query(earlier.claim.text), None, None).bm25
            among = corpus.visible & corpus.of_kind("reply") & (scores > 0)
            numbers = corpus.n[ranking.best_first(scores, among, MAX_ECHOES)].tolist()
        for reply in self.store.records.numbered(numbers).values():
            if earlier.record.happened_at <= reply.happened_at < later.record.happened_at and self._outranks(reply):
                sentences = sentence_terms(reply)
                if any(value <= terms and 2 * len(subject & terms) >= len(subject) for terms in sentences):
                    yield reply


def sentence_terms(record: Record) -> list[set[str]]:
    text = record.text[:READ_CHARS]
    return [terms_of(text[each.start : each.end]) for each in sentences_in(text)]


def is_all_of(record: Record, said: Statement) -> bool:
    own = said.terms
    others = (each for each in statements_of(record) if not overlap(each.claim.text, said.claim.text))
    if record.kind != "reply" and any(each.terms - own for each in others):
        return False
    return sum(len(terms - own) for terms in sentence_terms(record) if 2 * len(terms & own) <= len(own)) <= SPARE_TERMS
