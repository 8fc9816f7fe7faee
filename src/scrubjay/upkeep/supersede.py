"""Sets each new statement beside those that resemble it. A correction retires what it corrects."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from scrubjay.capture.claims import Claim, Embed, claims_in, compare
from scrubjay.capture.filling import filled
from scrubjay.capture.intake import drawn, whence
from scrubjay.capture.knowledge import overlap
from scrubjay.capture.remember.sentences import sentences_in
from scrubjay.capture.summary import sessions_of, summarise
from scrubjay.embedding import Embedder, Vector
from scrubjay.privacy import Door
from scrubjay.record import KNOWLEDGE_KINDS, Record, to_millis
from scrubjay.search import Query, Searcher, ranking
from scrubjay.search.evidence import weigh
from scrubjay.search.filler import FILLER
from scrubjay.settings import DEFAULT_MODEL, Settings
from scrubjay.store import Job, Project, Store
from scrubjay.store.terms import query_terms

BATCH, BATCH_SECONDS, EMBED_SECONDS = 100, 0.5, 30
CANDIDATES, MAX_CLAIMS, READ_CHARS = 12, 12, 4000
# A note, or a prompt this short, was written to state something. A sentence of longer talk must be close in words.
STATED_CHARS, MIN_SHARED, CLOSE = 240, 2, 0.6
# A record whose other sentences have more words of their own than this is superseded only in part.
SPARE_TERMS, PART = 3, 0.5


def compare_some(store: Store, searcher: Searcher, embedder: Embedder | None, settings: Settings) -> bool:
    jobs, done, began = store.jobs.due("compare", BATCH), list[Job](), time.monotonic()
    records = store.records.numbered([job.record for job in jobs])
    for job in jobs:
        if (record := records[job.record]).is_in_sight and record.project:
            searcher.give_way()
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
    return partial(vectors_of, embedder)


def vectors_of(embedder: Embedder, texts: Sequence[str]) -> Vector:
    return np.stack([vector_of(embedder, text) for text in texts])


@lru_cache(maxsize=4096)
def vector_of(embedder: Embedder, text: str) -> Vector:
    vector: Vector = embedder.model.embed([text], EMBED_SECONDS)[0]
    return vector


@lru_cache(maxsize=1024)
def claims_of(text: str) -> list[Claim]:
    return claims_in(text)


@dataclass(frozen=True)
class Statement:
    record: Record
    claim: Claim


@dataclass(frozen=True)
class Judge:
    store: Store
    searcher: Searcher
    project: Project
    settings: Settings
    embed: Embed | None

    def consider(self, record: Record) -> None:
        """With later records too, since history may be imported after its correction was made."""
        claims = claims_of(record.text[:READ_CHARS]) if takes_part(record) else []
        for own in [Statement(record, each) for each in claims if may_correct(Statement(record, each))][:MAX_CLAIMS]:
            for other, is_earlier in self._resembling(own):
                if is_earlier or may_correct(other):
                    self._judge(*((other, own) if is_earlier else (own, other)))

    def _resembling(self, own: Statement) -> Iterator[tuple[Statement, bool]]:
        query, number = Query(own.claim.text), self.store.records.number(own.record.id)
        with self.searcher.corpus(self.project) as corpus:
            scores = weigh(corpus, query, None, None).bm25
            among = corpus.visible & corpus.of_kind("prompt", "reply", *KNOWLEDGE_KINDS) & (scores > 0)
            # A rule must not be crowded out by all the talk of it.
            kinds = corpus.of_kind(*KNOWLEDGE_KINDS)
            best = [ranking.best_first(scores, among & each, CANDIDATES) for each in (kinds, ~kinds)]
            numbers = corpus.n[np.concatenate(best)].tolist()
        terms = set(query.terms)
        for n, record in self.store.records.numbered(numbers).items():
            if takes_part(record) and (record.parent or record.id) != (own.record.parent or own.record.id):
                is_earlier = (record.happened_at, n) < (own.record.happened_at, number)
                claims = [each for each in claims_of(record.text[:READ_CHARS]) if terms & set(query_terms(each.text))]
                yield from ((Statement(record, each), is_earlier) for each in claims[:MAX_CLAIMS])

    def _judge(self, earlier: Statement, later: Statement) -> None:
        old, new = earlier.record, later.record
        if not may_meet(earlier, later) or (verdict := compare(earlier.claim, later.claim, self.embed)) is None:
            return
        if verdict == "replaces" and self._outranks(new, old):
            self._retire(earlier, later)
        elif verdict != "repeats" and old.kind != "reply":
            self.store.versions.link(new.id, "conflicts", {old.id: 1})
        elif verdict == "repeats" and {old.kind, new.kind} <= set(KNOWLEDGE_KINDS) and is_all_of(earlier):
            self.store.versions.link(new.id, "repeats", {old.id: 1})

    def _outranks(self, new: Record, old: Record) -> bool:
        """What holds for every project is not undone in one. Nor is a note undone by what would never be recalled."""
        is_recalled = not self.settings.approved_only or (new.kind != "prompt" and new.is_users_word)
        return new.scope == old.scope and is_recalled and (new.was_said_by_user or not old.was_said_by_user)

    def _retire(self, earlier: Statement, later: Statement) -> None:
        if (voice := self._voice(later)) is None:
            return
        retired = [each for each in self._saying(earlier, later) if each.record.scope == later.record.scope]
        retired = [each for each in retired if later.record.was_said_by_user or not each.record.was_said_by_user]
        weights = {each.record.id: 1 if is_all_of(each) else PART for each in retired if each.record.is_in_sight}
        self.store.versions.link(voice, "supersedes", weights)
        proposals = [each.record.id for each in retired if each.record.status == "proposed"]
        self.store.versions.withdraw(proposals, to_millis(later.record.happened_at))
        sessions = sessions_of(self.store, [earlier.record])
        summarise(self.store, Door(self.settings), sessions, only_anew=True)

    def _voice(self, later: Statement) -> str | None:
        """A note, since a prompt expires and says other things too."""
        record, text = later.record, later.claim.text
        if record.kind != "prompt":
            return record.id
        if not (notes := self._notes_of(later)):
            note = filled(drawn(record, kind="fact", text=text, origin="inferred", data={"by": "user"}), None)
            where = str(record.text.find(text))
            self.store.records.add(self.project, [Door(self.settings).admit(note, "claim", *whence(record), where)])
        return next((note.id for note in notes or self._notes_of(later)), None)

    def _notes_of(self, said: Statement) -> list[Record]:
        notes = self.store.sessions.children(said.record.id)
        notes = [each for each in notes if each.is_in_sight and each.was_said_by_user and "guard" not in each.data]
        return [each for each in notes if overlap(each.text, said.claim.text)]

    def _saying(self, earlier: Statement, later: Statement) -> Iterator[Statement]:
        """With its source, what else was drawn from that, and the replies that repeat what is no longer so."""
        sessions, claim = self.store.sessions, earlier.claim
        source = next(iter(self.store.records.get([earlier.record.parent or ""])), earlier.record)
        children = sessions.children(source.id)
        family = [source, *children, *(guard for each in children for guard in sessions.children(each.id))]
        yield earlier
        yield from (Statement(each, claim) for each in family if each.text and overlap(each.text, claim.text))
        outdated = set(query_terms(claim.text)) - set(query_terms(later.claim.text)) - FILLER
        for each in sessions.turn_of(self.project, source) if source.kind == "prompt" and outdated else []:
            if each.kind == "reply" and 2 * len(outdated.intersection(query_terms(each.text))) > len(outdated):
                yield Statement(each, claim)


def takes_part(record: Record) -> bool:
    """A subagent's prompt states nothing, and a summary or a mended command only tells what happened."""
    is_prompt = record.kind == "prompt"
    return record.origin == "user" if is_prompt else record.kind != "summary" and "failed" not in record.data


def may_correct(said: Statement) -> bool:
    """Not a reply, but for what was noticed in it, nor a document, whose date is only that of its file."""
    record = said.record
    if record.kind == "prompt":
        return said.claim.announces or is_stated(record)
    return record.kind != "reply" and record.source != "markdown" and "guard" not in record.data


def is_stated(record: Record) -> bool:
    if record.kind in KNOWLEDGE_KINDS:
        return record.source != "markdown" and record.data.get("by") != "agent"
    text = record.text
    return (
        record.kind == "prompt" and len(text) <= STATED_CHARS and "?" not in text and len(list(sentences_in(text))) < 3
    )


def may_meet(earlier: Statement, later: Statement) -> bool:
    old, new = (set(query_terms(each.claim.text)) - FILLER for each in (earlier, later))
    if is_stated(earlier.record) and (is_stated(later.record) or earlier.record.kind in KNOWLEDGE_KINDS):
        return bool(old & new)
    return len(old & new) >= max(MIN_SHARED, CLOSE * min(len(old), len(new)), CLOSE * max(len(old), len(new)) / 2)


def is_all_of(said: Statement) -> bool:
    text, own = said.record.text[:READ_CHARS], set(query_terms(said.claim.text))
    others = (set(query_terms(text[each.start : each.end])) for each in sentences_in(text))
    return sum(len(terms - own - FILLER) for terms in others if 2 * len(terms & own) <= len(own)) <= SPARE_TERMS
