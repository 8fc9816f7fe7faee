"""Whether two short texts say one thing. In doubt they do not, since a new value or a "never" changes all."""

import re

from scrubjay.store.terms import query_terms

NEGATION = re.compile(r"\b(?:no|not|never|avoids?|without|dislikes?)\b|n['’]t\b", re.IGNORECASE)
# Words with which a statement is put, as against what it states.
FRAMING = frozenset(
    query_terms("always user users prefer like want wish need ask say remember note rule make sure use")
)


def says_the_same(one: str, other: str) -> bool:
    """The same words in the same order, but for their forms and the small ones between."""
    return bool(gist(one)[0]) and gist(one) == gist(other)


def gist(text: str) -> tuple[list[str], int]:
    terms = query_terms(NEGATION.sub(" ", text.replace("n't", " not").replace("n’t", " not")))
    return [term for term in terms if term not in FRAMING], len(NEGATION.findall(text))
