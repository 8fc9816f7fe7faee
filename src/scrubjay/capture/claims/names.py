"""Names of several words: one name spelled in two ways, and two names of which one holds the other."""

import re
from collections.abc import Iterator
from itertools import product, zip_longest
from typing import Literal

from scrubjay.store.terms import stem

from .lexicon import PREPOSITIONS, stems
from .pair import Pair, missing
from .reading import Reading, Term
from .words import words_in

JOINER = re.compile("[-_]")
COMPOUND = re.compile(r"[a-z]++(?:[-_][a-z]++)++")
# "auth" is short for "auth-service".
IDLE = stems("service server app")


def spelled_alike(pair: Pair) -> Pair:
    """With "rate_limit" in two words, if the other has it so. With no rivals, the spelling may be what is corrected."""
    return Pair(_spelled_like(pair.old, pair.new), _spelled_like(pair.new, pair.old)) if pair.rivals else pair


def _spelled_like(reading: Reading, other: Reading) -> Reading:
    text = reading.text
    for at, written, word in words_in(text):
        is_own_name = COMPOUND.fullmatch(written) and not word.type and word.key not in other.keys
        if is_own_name and "whole" in _said_apart(written, reading, other):
            end = at + len(written)
            text = text[:at] + JOINER.sub(" ", text[at:end]) + text[end:]
    return reading if text == reading.text else Reading(text)


def _said_apart(name: str, reading: Reading, other: Reading) -> set[Literal["whole", "longer"]]:
    """How the other has it in separate words: "the eval batch size" is longer than "batch_size"."""
    pieces, said = JOINER.split(name), [term.written for term in other.terms]
    extra = missing((term for term in other.subject if term.counts), reading)
    firsts = (term for at, term in enumerate(other.terms) if said[at : at + len(pieces)] == pieces)
    return {"longer" if other.beside(term, -1) in extra else "whole" for term in firsts}


def may_be_two(pair: Pair) -> bool:
    """The statements are about two names, of which one holds the other: "api-gateway" and "api"."""
    old, new = ([term.word.key for term in _about(each)] for each in (pair.old, pair.new))
    names_old_value = pair.rivals and any(term.word.type for term in pair.retired + pair.denied)
    if pair.new.tone.corrects or names_old_value or (pair.old.subject and old == new):
        return False
    places = _lengthened(pair.old, pair.new) | _lengthened(pair.new, pair.old)
    return bool(places) if pair.rivals else "subject" in places


def _about(reading: Reading) -> list[Term]:
    return reading.subject + reading.scope + [term for term in reading.objects if not term.word.type]


def _lengthened(reading: Reading, other: Reading) -> set[str]:
    """The places where it has the longer name."""
    said = {stem(term.written) for term in other.terms} | IDLE
    both = product(_own_names(reading, other), _own_names(other, reading))
    places = {here for (long, here), (short, there) in both if short < long and here == there and long - short - said}
    compounds = (term.written for term in other.subject if COMPOUND.fullmatch(term.written))
    return places | {"subject" for name in compounds if _said_apart(name, other, reading) == {"longer"}}


def _own_names(reading: Reading, other: Reading) -> Iterator[tuple[set[str], str]]:
    """The pieces of each, with each way to say where it stands."""
    terms, about = [term for term in reading.terms if not term.cue], _about(reading)
    for term, following in zip_longest(terms, terms[1:]):
        if term.counts and (term.affirmed or term in reading.subject) and term.word.key not in other.keys:
            first, *rest = (stem(piece) for piece in JOINER.split(term.written.strip("-_")))
            pieces = {first, *rest}
            yield pieces, f"before {_sort_of(following)}" if following else "last"
            # Elsewhere the two must begin alike, for "per-file" and "on-call" are no names of a file or a call.
            if term in about:
                yield pieces, f"about {first}"
            if reading.subject == [term]:
                yield pieces, "subject"


def _sort_of(term: Term) -> str:
    return "a preposition" if term.written in PREPOSITIONS else term.word.type or term.word.key
