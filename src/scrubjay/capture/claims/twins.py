"""The plain case, in any language: one sentence twice, but for a value or a "not"."""

from typing import Literal

from scrubjay.search.sameness import says_the_same

from . import cues
from .grammar import is_participle
from .lexicon import ATTRIBUTES, listed
from .pair import Pair
from .reading import Reading, Term
from .rivals import SHARED_RIVALS

Verdict = Literal["replaces", "conflicts", "repeats"]

FRAMING = listed("the a an our always please do does is are be must should we use uses 是 为 は で す")
NEGATIONS = listed("not never no nicht nie не 不")
# "Stored in", "runs on": of these there is one at a time.
PLACING = listed("in on at from to with by through")
MAX_VALUE_WORDS = 3


def repeats(pair: Pair) -> bool:
    old, new = pair.old, pair.new
    if any(term.retired for term in old.terms + new.terms):
        return says_the_same(old.text, new.text)
    return _keys(_said(old)) == _keys(_said(new))


def twin_verdict(pair: Pair) -> Verdict | None:
    """None, if they differ in more."""
    old, new = _said(pair.old), _said(pair.new)
    start = _common(old, new)
    end = _common(old[start:][::-1], new[start:][::-1])
    was, now = old[start : len(old) - end], new[start : len(new) - end]
    if _keys(was + now) == ["not"] and start + end > 1:
        return "replaces"
    if not (0 < len(was) <= MAX_VALUE_WORDS and 0 < len(now) <= MAX_VALUE_WORDS):
        return None
    if any(term.retired for term in old + new):
        return None
    if pair.old.tone.foreign or pair.new.tone.foreign:
        return _foreign_verdict(pair.old, was, now)
    if any(term in pair.old.subject for term in was) or any(term in pair.new.subject for term in now):
        return None
    if any(one in was and other in now for one, other in pair.rivals):
        return _typed_verdict(pair, was, now)
    return _untyped_verdict(pair, was, now, old[:start], following=end)


def _said(reading: Reading) -> list[Term]:
    terms = (term for term in reading.terms if not term.cue or term.written in NEGATIONS)
    return [term for term in terms if term.written not in FRAMING]


def _keys(terms: list[Term]) -> list[str]:
    return ["not" if term.written in NEGATIONS else term.word.key for term in terms]


def _common(one: list[Term], other: list[Term]) -> int:
    both = zip(_keys(one), _keys(other), strict=False)
    return next((at for at, (left, right) in enumerate(both) if left != right), min(len(one), len(other)))


def _foreign_verdict(old: Reading, was: list[Term], now: list[Term]) -> Verdict | None:
    """With no grammar to go by, the subject is taken to come before the verb, and the value after it."""
    types = {term.word.type for term in was + now}
    if len(types) > 1 or types & {"", "label"} or "not" in _keys(old.terms):
        return None
    before, after = old.terms[: old.terms.index(was[0])], old.terms[old.terms.index(was[-1]) + 1 :]
    lead, tail = (sum(term.counts for term in terms) for terms in (before, after))
    if lead <= tail and not cues.FOREIGN_VERB.search(" ".join(term.written for term in before)):
        return None
    return "conflicts" if types & SHARED_RIVALS and lead < 3 else "replaces"


def _typed_verdict(pair: Pair, was: list[Term], now: list[Term]) -> Verdict | None:
    if not all(term.word.type or not term.counts for term in was + now):
        return None
    new, value = pair.new, now[-1]
    if value.word.named and new.open_ended and not new.slot and "#" not in value.word.type:
        return "conflicts"
    # In "We use Rust" and "Run the Rust tests" the name may be one of several.
    following = new.beside(value, 1)
    unplaced = not (new.topic or new.tone.announces) or (following is not None and following.counts)
    return "conflicts" if unplaced and value.word.type in SHARED_RIVALS else "replaces"


def _untyped_verdict(
    pair: Pair, was: list[Term], now: list[Term], before: list[Term], following: int
) -> Verdict | None:
    old, new = pair.old, pair.new
    if old.negative or new.negative or old.verb_stem != new.verb_stem or new.open_ended:
        return None
    if not all(term.counts and term.word.type != "label" for term in was + now) or not new.topic:
        return None
    names = all(any(term.word.named for term in value) for value in (was, now))
    if new.verb in {"is", "are", "called", "named"} and not new.slot and not new.inverted:
        one_at_a_time = (
            names or new.verb in {"called", "named"} or (_is_attribute(new) and not is_participle(now[0].written))
        )
        return "replaces" if not following and new.subject and one_at_a_time else None
    placed = bool(before) and before[-1].written in PLACING and following < 2
    if placed and (new.tone.announces or (names and new.subject and not following)):
        return "replaces"
    return "replaces" if new.inverted and (new.tone.announces or new.verb == "is") else None


def _is_attribute(reading: Reading) -> bool:
    """By the last word of the subject, or the last before a preposition: "the log level in production"."""
    heads = [term for term in reading.subject if not (following := reading.beside(term, 1)) or not following.counts]
    return bool(heads) and not heads[0].word.parts.isdisjoint(ATTRIBUTES)
