"""Names of several words. They matter only where two statements give rival values."""

import re
from collections.abc import Iterator
from itertools import product, zip_longest

from .lexicon import listed
from .pair import Pair
from .reading import Reading
from .words import words_in

JOINER = re.compile("[-_]")
COMPOUND = re.compile(r"[a-z]++(?:[-_][a-z]++)++")
# "auth" is short for "auth-service".
IDLE = listed("service server app")


def spelled_alike(pair: Pair) -> Pair:
    """With "rate_limit" in two words, if the other has it so. With no rivals, the spelling may be what is corrected."""
    return Pair(_spelled_like(pair.old, pair.new), _spelled_like(pair.new, pair.old)) if pair.rivals else pair


def _spelled_like(reading: Reading, other: Reading) -> Reading:
    said, text = f" {' '.join(term.written for term in other.terms)} ", reading.text
    for at, written, word in words_in(text):
        is_own_name = COMPOUND.fullmatch(written) and not word.type and word.key not in other.keys
        if is_own_name and f" {JOINER.sub(' ', written)} " in said:
            end = at + len(written)
            text = text[:at] + JOINER.sub(" ", text[at:end]) + text[end:]
    return reading if text == reading.text else Reading(text)


def may_be_two(pair: Pair) -> bool:
    """The values are for two names, of which one holds the other: "api-gateway" and "api"."""
    old, new = ([term.word.key for term in each.subject + each.scope] for each in (pair.old, pair.new))
    if not pair.rivals or pair.new.tone.corrects or (pair.old.subject and old == new):
        return False
    return _lengthens(pair.old, pair.new) or _lengthens(pair.new, pair.old)


def _lengthens(reading: Reading, other: Reading) -> bool:
    said = {term.written for term in other.terms}
    both = product(_own_names(reading, other), _own_names(other, reading))
    return any(short < long and here == there and long - short - said - IDLE for (long, here), (short, there) in both)


def _own_names(reading: Reading, other: Reading) -> Iterator[tuple[set[str], str]]:
    """The pieces of each, and its place: as the whole subject, or before a certain word."""
    terms = [term for term in reading.terms if not term.cue]
    for term, following in zip_longest(terms, terms[1:]):
        if term.counts and term.affirmed and term.word.key not in other.keys:
            pieces = set(JOINER.split(term.written))
            yield pieces, f"before {following.word.type or following.word.key}" if following else "last"
            if reading.subject == [term]:
                yield pieces, "subject"
