"""Whether two short texts say one thing. In doubt they do not, since a value, a sign or a "never" changes all."""

import re

from scrubjay.store.terms import fold, stem

TOKEN = re.compile(r"\w+|[<>=+#*/%-]")
NEGATION = re.compile(r"\b(?:do not|never)\b|\bdon['’]t\b", re.IGNORECASE)
# Words with which a statement is put, as against what it states.
FRAMING_TEXT = "a always an be for in is must please prefer remember should that the to use user want we you"
FRAMING = frozenset(map(stem, FRAMING_TEXT.split()))


def says_the_same(one: str, other: str) -> bool:
    """The same words in the same order, but for their forms and their framing."""
    return gist(one) == gist(other)


def gist(text: str) -> list[str]:
    words = [stem(fold(token)) for token in TOKEN.findall(NEGATION.sub("not", text))]
    return [word for word in words if word not in FRAMING] or words or [text]
