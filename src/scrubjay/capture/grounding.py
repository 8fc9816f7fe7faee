"""Whether a model's sentence is borne out by the text that it was given. It goes by words, not by sense."""

import re

from scrubjay.capture.claims.words import Word, spelled_out, values_in, words_in
from scrubjay.privacy import REDACTED
from scrubjay.privacy.private import is_common
from scrubjay.search.filler import FILLER
from scrubjay.store.terms import fold, query_terms

MIN_SHARE = 0.5


class Source:
    def __init__(self, *texts: str) -> None:
        text = "\n".join(texts)
        words = [word for *_, word in words_in(spelled_out(text))]
        self._text, self._terms = fold(text), set(query_terms(text))
        self._keys = {word.key for word in words}

    def bears_out(self, sentence: str) -> bool:
        return self.has_values_of(sentence) and self.share_of(sentence) >= MIN_SHARE

    def share_of(self, sentence: str) -> float:
        """Of its words. A value may be written in another way, and is checked apart."""
        values = {term for value in values_in(sentence) for term in query_terms(value)} - self._terms
        terms = set(query_terms(sentence)) - FILLER - values
        return len(terms & self._terms) / len(terms) if terms else 0

    def has_values_of(self, sentence: str) -> bool:
        """Its numbers, amounts, dates, paths, identifiers and names."""
        text = spelled_out(sentence.replace(REDACTED, " "))
        values = ((written, word) for at, written, word in words_in(text) if is_value(text[at], written, word))
        return all(self._has(*each) for each in values)

    def _has(self, written: str, word: Word) -> bool:
        # Not as part of a longer word or number: 80 is not in 8080, nor 1.2 in 1.2.3.
        alone = rf"(?<![^\W_])(?<!\d\.){re.escape(fold(written.strip('`')))}(?![^\W_]|\.\d)"
        is_name = written.isalpha() and not word.type
        return bool(word.key in self._keys or re.search(alone, self._text) or (is_name and word.parts <= self._terms))


def is_value(initial: str, written: str, word: Word) -> bool:
    """At the start of a sentence, only a word that is not an everyday one is taken for a name."""
    is_name = initial.isupper() and written.isascii() and bool(word.parts) and not is_common(written)
    return bool(word.type or word.named or is_name) and written != "one"
