"""Which of the records that a turn was given its model went on to use.

A record counts when the model says or does something that is in it, and that it had from nowhere else: neither from
the prompt, nor from a tool's output until then.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from scrubjay import fence
from scrubjay.capture.messages import Message, Text
from scrubjay.capture.opencode.transcript import strings_in
from scrubjay.recall.gate import common_terms
from scrubjay.search.filler import FILLER
from scrubjay.store.terms import query_terms

MAX_CHARS, MANY = 20_000, 6
TOKEN = re.compile(r"\w(?:[\w./:-]*\w)?")
# An identifier, a path, a version or a number: nobody says it by chance.
SPECIFIC = re.compile(r"\d\d\d|[^\W\d][-.]?\d|\d\.\d|[^\W_][_/][^\W_]|\w\w\.\w\w|[a-z][A-Z]")
SENTENCE_END = re.compile(r"(?<=[.!?])\s|[\n。]")


def cited(given: Mapping[str, str], messages: Iterable[Message]) -> list[str]:
    """`given` is the text of each record, by id."""
    known: set[str] = set()
    said: list[set[str]] = []
    for message in messages:
        known |= marks(fence.remove(message.aside))
        for part in message.parts:
            if isinstance(part, Text) and message.role == "user":
                known |= marks(part.text)
            elif isinstance(part, Text) and message.role == "assistant":
                said += [each - known for each in sentences(part.text)]
            elif not isinstance(part, Text) and not part.is_ours:
                said += [each - known for each in sentences("\n".join(strings_in(part.arguments)))]
                known |= marks(fence.remove(part.output))
    return [id for id, text in given.items() if is_used(id, sentences(text), said)]


def is_used(id: str, noted: list[set[str]], said: list[set[str]]) -> bool:
    return any(f"={id}" in each or id in each or any(draws_on(each, note) for note in noted) for each in said)


def draws_on(said: set[str], noted: set[str]) -> bool:
    """A word or two in common may be chance, unless they are unusual and are most of what was said."""
    shared = said & noted
    words, own = ({mark for mark in each if mark.isalnum()} for each in (shared, said))
    unusual = words - common_terms()
    is_phrase = any(unusual.intersection(mark.split()) for mark in shared if " " in mark and set(mark.split()) <= words)
    is_most = 2 * len(words) >= len(own) and len(words) + len(unusual) >= 2
    return any(mark[0] == "=" for mark in shared) or is_phrase or is_most or len(words) + len(unusual) >= MANY


def sentences(text: str) -> list[set[str]]:
    return list(filter(None, map(marks, SENTENCE_END.split(text[:MAX_CHARS]))))


def marks(text: str) -> set[str]:
    """Its terms, its pairs of terms, and whole, after an equals sign, its specific tokens."""
    text = text[:MAX_CHARS]
    specific = {f"={token.casefold()}" for token in TOKEN.findall(text) if SPECIFIC.search(token)}
    terms = [term for term in query_terms(text) if term not in FILLER and len(term) > 1]
    return specific.union(terms, map(" ".join, pairwise(terms)))
