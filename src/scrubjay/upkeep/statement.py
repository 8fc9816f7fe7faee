"""What a record claims, and how much weight its claims have."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from scrubjay.capture.claims import Claim, claims_in, lone_remark
from scrubjay.capture.noticing.prompts import spoken
from scrubjay.capture.remember.sentences import sentences_in
from scrubjay.record import KNOWLEDGE_KINDS, Record
from scrubjay.search.filler import FILLER
from scrubjay.store.terms import query_terms

READ_CHARS = 4000
# A note, or a prompt this short, was written to state something. A sentence of longer talk must be close in words.
STATED_CHARS, MIN_SHARED, CLOSE = 240, 2, 0.6


@dataclass(frozen=True)
class Statement:
    record: Record
    claim: Claim

    @cached_property
    def terms(self) -> set[str]:
        return terms_of(self.claim.text)

    @property
    def may_correct(self) -> bool:
        """Not a reply, but for what was noticed in it, nor a document, whose date is only that of its file.

        Nor a teammate's record, which brings its own corrections with it.
        """
        record = self.record
        if record.author and not record.is_users_word:
            return False
        if record.kind == "prompt":
            return self.claim.announces or is_stated(record)
        # A model's rewording of a turn is no new word on its subject.
        if record.is_observation and not record.is_users_word:
            return False
        return record.kind != "reply" and record.source != "markdown" and "guard" not in record.data

    def may_meet(self, later: "Statement") -> bool:
        old, new = self.terms, later.terms
        if is_stated(self.record) and (is_stated(later.record) or self.record.kind in KNOWLEDGE_KINDS):
            return bool(old & new)
        fewer, more = sorted([len(old), len(new)])
        return len(old & new) >= max(MIN_SHARED, CLOSE * fewer, CLOSE * more / 2)


def statements_of(record: Record) -> list[Statement]:
    """A subagent's prompt states nothing, and a summary or a mended command only tells what happened."""
    is_prompt = record.kind == "prompt"
    takes_part = record.origin == "user" if is_prompt else record.kind != "summary" and "failed" not in record.data
    kind = record.kind if not is_stated(record) else "brief prompt" if is_prompt else "note"
    return [Statement(record, each) for each in claims_of(record.text[:READ_CHARS], kind)] if takes_part else []


@lru_cache(maxsize=1024)
def claims_of(text: str, kind: str) -> list[Claim]:
    said = spoken(text) if kind.endswith("prompt") else text
    return claims_in(said, is_note=kind == "note") or (lone_remark(said) if kind == "brief prompt" else [])


def terms_of(text: str) -> set[str]:
    return set(query_terms(text)) - FILLER


def is_stated(record: Record) -> bool:
    text = record.text
    if record.kind in KNOWLEDGE_KINDS:
        return record.source != "markdown" and record.data.get("by") != "agent"
    is_brief = len(text) <= STATED_CHARS and "?" not in text
    return record.kind == "prompt" and is_brief and len(list(sentences_in(text))) < 3
