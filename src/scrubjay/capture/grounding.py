"""Whether a model's sentence is borne out by the text that it was given. It goes by words, not by sense."""

import re

from scrubjay.capture.claims.grammar import is_past
from scrubjay.capture.claims.words import Word, spelled_out, values_in, words_in
from scrubjay.privacy import REDACTED
from scrubjay.privacy.private import is_common
from scrubjay.search.filler import FILLER
from scrubjay.store.terms import fold, query_terms

MIN_SHARE = 0.5
AMOUNT = re.compile(r"(?:thir|four?|for|fif|six|seven|eigh|nine)(?:teen|ty)|hundred|thousand|[mb]illion")
# A word that is not an everyday one, and is not built as English words are, may well be a name.
ENDINGS = "ing|ed|ion|ly|ive|ble|[ae]n(?:t|ce|cy)|ity|ous|al|ale|ate|i[sz]e|ness|ful|less|ure|ary|ify"
ENGLISH = re.compile(f"(?:{ENDINGS})s?$")
# As in "read/write" and "jobs/minute", which are no paths, and "Redis-backed".
JOINED = re.compile(r"(?<![\w./-])([A-Za-z]+)[/-]([A-Za-z]+)(?![\w/-]|\.\w)")
NO_VALUE = re.compile(
    rf"{re.escape(REDACTED)}|\b(?:e\.g|i\.e)\.|\b(?:two|three|four) (?=(?:record|note|session|reason|cause|place)s\b)",
    re.IGNORECASE,
)


class Source:
    def __init__(self, *texts: str) -> None:
        text = "\n".join(texts)
        self._text, self._terms = fold(text), set(query_terms(text))
        self._values = {value_of(written, word) for _, written, word in words_in(spelled_out(text))}

    def bears_out(self, sentence: str) -> bool:
        return self.has_values_of(sentence) and self.share_of(sentence) >= MIN_SHARE

    def share_of(self, sentence: str) -> float:
        """Of its words. A value may be written in another way, and is checked apart."""
        values = {term for value in values_in(sentence) for term in query_terms(value)} - self._terms
        terms = set(query_terms(sentence)) - FILLER - values
        return len(terms & self._terms) / len(terms) if terms else 0

    def has_values_of(self, sentence: str, is_prose: bool = False) -> bool:
        """Its numbers, amounts, dates, paths, identifiers and names. Free prose may have any word in lower case."""
        text = spelled_out(JOINED.sub(r"\1 \2", NO_VALUE.sub(" ", sentence)))
        return all(
            self._has(written, word)
            for at, written, word in words_in(text)
            if is_value(written, word) or (is_rare(written, word) and (text[at].isupper() or not is_prose))
        )

    def _has(self, written: str, word: Word) -> bool:
        # Not as part of a longer word or number: 80 is not in 8080, nor 1.2 in 1.2.3.
        alone = rf"(?<![^\W_])(?<!\d\.){re.escape(fold(written.strip('`')))}(?![^\W_]|\.\d)"
        is_name = written.isalpha() and not word.type
        is_known = value_of(written, word) in self._values or (is_name and word.parts <= self._terms)
        return bool(is_known or re.search(alone, self._text))


def value_of(written: str, word: Word) -> tuple[object, ...]:
    """The same for 30s and 30 seconds, but not for 30, $30 or 30%."""
    return word.key, word.type, written.startswith("$"), written.endswith(("%", "percent"))


def is_value(written: str, word: Word) -> bool:
    return bool(word.type or word.named or AMOUNT.fullmatch(written)) and written != "one"


def is_rare(written: str, word: Word) -> bool:
    is_word = written.isascii() and written.isalpha() and bool(word.parts) and written != "one"
    return is_word and not (is_common(written) or is_past(written) or ENGLISH.search(written))
