"""Records as a language model is shown them, to answer a question."""

from collections.abc import Iterable

from scrubjay import fence
from scrubjay.privacy import Door
from scrubjay.record import Record
from scrubjay.search.excerpt import excerpt
from scrubjay.store.terms import query_terms


def exhibits(records: Iterable[Record], question: str, door: Door, chars: int) -> dict[str, str]:
    """By id. They pass the door again, for a pattern that is newer than they are."""
    terms = set(query_terms(question))
    return {each.id: fence.entry(each, excerpt(door.scrub(each.text), terms, chars)) for each in records}
