"""Whether two short texts say one thing. In doubt they do not, since a value, a sign or a "never" changes all."""

import re
from collections.abc import Sequence

from scrubjay.record import Record
from scrubjay.store.terms import fold, query_terms, stem

TOKEN = re.compile(r"\w+|[<>=+#*/%-]")
NEGATION = re.compile(r"\b(?:do not|never)\b|\bdon['’]t\b", re.IGNORECASE)
# Words with which a statement is put, as against what it states.
FRAMING_TEXT = "a always an be for in is must please prefer remember should that the to use user want we you"
FRAMING = frozenset(map(stem, FRAMING_TEXT.split()))


def says_the_same(one: str, other: str) -> bool:
    """The same words in the same order, but for their forms and their framing."""
    return gist(one) == gist(other)


def without_repeats(records: Sequence[Record]) -> list[Record]:
    """The rules and a model may each have made a note of one thing in a turn. The user's own words are kept first."""
    observed = [each for each in records if each.is_observation]
    noticed = [each for each in records if "by" in each.data]
    pairs = [(one, other) for one in observed for other in noticed if tell_of_one_thing(one, other)]
    dropped = {one.id if other.was_said_by_user else other.id for one, other in pairs}
    return [each for each in records if each.id not in dropped]


def tell_of_one_thing(one: Record, other: Record) -> bool:
    if (one.session, one.turn, one.kind) != (other.session, other.turn, other.kind):
        return False
    first, second = (set(query_terms(each.text)) for each in (one, other))
    return 2 * len(first & second) >= min(len(first), len(second))


def gist(text: str) -> list[str]:
    words = [stem(fold(token)) for token in TOKEN.findall(NEGATION.sub("not", text))]
    return [word for word in words if word not in FRAMING] or words or [text]
