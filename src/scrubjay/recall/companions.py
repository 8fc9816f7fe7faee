"""What a recalled record brings along by its links. Each has to earn its tokens."""

import re
from collections.abc import Callable, Iterator

from scrubjay.recall.currency import Currency
from scrubjay.recall.passage import Passage
from scrubjay.record import KNOWLEDGE_KINDS, Record
from scrubjay.search import Query
from scrubjay.search.filler import FILLER
from scrubjay.store.graph import Way
from scrubjay.store.terms import query_terms

LINKS_READ, READ_CHARS = 5, 1000
OF_THE_PAST = re.compile(
    r"\b(?:previously|formerly|originally|used to|history of|(?:was|were|did)\b[^.?!]{0,60}\bbefore"
    r"|why (?:did|was|were|have)\b[^.?!]{0,40}\b(?:chang|switch|mov|drop|replac|stop)\w*)\b",
    re.IGNORECASE,
)


def accompanied(passage: Passage, query: Query, currency: Currency, may_give: Callable[[Record], bool]) -> Passage:
    """A problem always brings its solution. A solution brings its problem only if it does not name that itself, and a
    correction brings what it superseded only if the prompt asks about the past."""

    def linked(record: Record, relation: str, way: Way) -> Iterator[Record]:
        ids = currency.store.graph.neighbours(record.id, relation, way, LINKS_READ)
        return (each for each in currency.store.records.get(ids) if may_give(each) and each.id not in passage.order)

    solutions = [each for record in passage.records for each in list(linked(record, "solves", "in"))[:1]]
    problems = [
        each
        for record in passage.needed
        for each in linked(record, "solves", "out")
        if 2 * len(terms_of(each) & terms_of(record)) < len(terms_of(each)) and each.status == "active"
    ][:1]
    earlier = [
        each
        for record in (passage.needed if OF_THE_PAST.search(query.text) else [])
        for relation in ("supersedes", "revises")
        for each in linked(record, relation, "out")
    ]
    earlier = currency.marked(sorted(earlier, key=lambda each: each.kind not in KNOWLEDGE_KINDS)[:1])
    solutions, problems = currency.current(solutions, may_give), currency.marked(problems)
    order = [*(each.id for each in problems), *passage.order, *(each.id for each in (*solutions, *earlier))]
    return Passage([*passage.needed, *solutions, *earlier], [*problems, *passage.helpful], order)


def terms_of(record: Record) -> set[str]:
    return set(query_terms(record.text[:READ_CHARS])) - FILLER
