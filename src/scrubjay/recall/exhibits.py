"""Records as a language model is shown them, to answer a question."""

import re
from collections.abc import Collection, Iterable

from scrubjay import fence
from scrubjay.privacy import Door
from scrubjay.record import Record
from scrubjay.search.excerpt import excerpt
from scrubjay.store.terms import query_terms


def exhibits(records: Iterable[Record], question: str, door: Door, chars: int) -> dict[str, str]:
    """By id. They pass the door again, for a pattern that is newer than they are."""
    terms = set(query_terms(question))
    return {each.id: fence.entry(each, excerpt(door.scrub(each.text), terms, chars)) for each in records}


def ids_in(texts: Iterable[str], shown: Collection[str]) -> list[str]:
    """A model may give an id with its brackets, or with all of its label."""
    return list(dict.fromkeys(word for text in texts for word in re.findall(r"\w+", text) if word in shown))
