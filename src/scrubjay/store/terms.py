"""Text to index terms. No FTS5 tokenizer handles both identifiers and scripts that have no spaces.

The keyword index holds what these functions gave, so a change here needs a migration that rebuilds it.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, pairwise

import Stemmer

MAX_WORD, MAX_TOKENS = 80, 60_000
AROUND = ".,:;!?()'`"
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
UNSPACED = f"\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7af{HAN}"
WORD = re.compile(rf"[{UNSPACED}]+|[^\W{UNSPACED}]+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
IS_CYRILLIC = re.compile("[а-я]").match
HAN_CHARACTER = re.compile(f"[{HAN}]")
JOINT = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
ACCENT = re.compile("[\u0300-\u036f]")

ENGLISH_TEXT = """
a about after again all also am an and any are aren as at be because been before being both but by can could couldn d
did didn do does doesn doing don during each for from had has hasn have haven having he her here hers him his how i if
in into is isn it its itself just ll m me might more most must my no nor not now of on once only or other our ours
please re redacted s shall she should shouldn so some such t than that the their theirs them then there these they this
those through to too until us ve very was wasn we were weren what when where which while who whom whose why will with
won would wouldn you your yours
"""
OTHER_TEXT = """
al como con cual cuando de del donde el en es esta este esto la las lo los para pero por que se su un una y
aber auch auf das dass dem den der des die du ein eine einen fur ich im ist mit nicht oder sind und von wie wir wo zu
au avec ce cette dans est et il je le les ne nous ou pas pour qu quel quelle qui sur tu une vous
а бы в во вот вы где да для до же за и из или к как когда ли мы на не но о он она от по с так то ты у что это я
一下 一个 为什 什么 他们 你们 可以 如何 帮我 怎么 我们 是不 不是 是否 没有 现在 这个 那个 哪个 哪里
"""
ENGLISH_STOPS, OTHER_STOPS = frozenset(ENGLISH_TEXT.split()), frozenset(OTHER_TEXT.split())
STOP_WORDS = ENGLISH_STOPS | OTHER_STOPS

# With no cache of their own, the stemmers do each call under the GIL, so threads can share them.
ENGLISH, RUSSIAN = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("russian", 0)


def index_terms(text: str) -> str:
    """Each term with a space before it. One Han character can be a word, so it is there alone as well as in pairs."""
    return TOKENS.of(text) + ("" if text.isascii() else spaced(HAN_CHARACTER.findall(text)))


def query_terms(text: str) -> list[str]:
    return TOKENS.of(text).split()


def spaced(terms: Iterable[str]) -> str:
    return " ".join(["", *terms])


class Tokens(dict[str, str]):
    """The terms of whatever stands between spaces. Most of a text is looked up here without running any Python."""

    def of(self, text: str) -> str:
        return "".join(map(self.__getitem__, text.split()))

    def __missing__(self, token: str) -> str:
        if (word := token.strip(AROUND)) != token:
            return self[word]
        terms = spaced(chain.from_iterable(map(terms_of, WORD.findall(unicodedata.normalize("NFKC", token)))))
        if len(self) >= MAX_TOKENS:
            self.clear()
        if len(token) <= MAX_WORD:
            self[token] = terms
        return terms


TOKENS = Tokens()


def terms_of(word: str) -> tuple[str, ...]:
    if IS_UNSPACED(word):
        return tuple(pair for pair in [*map("".join, pairwise(word))] or [word] if pair not in STOP_WORDS)
    return spaced_terms(word[:MAX_WORD])


def spaced_terms(word: str) -> tuple[str, ...]:
    parts = [fold(part) for part in JOINT.split(word) if part]
    if len(parts) > 1:
        parts.append("".join(parts))
    return tuple([stem(part) for part in parts if part and part not in STOP_WORDS])


def fold(word: str) -> str:
    return word.lower() if word.isascii() else ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))


@lru_cache(maxsize=10_000)
def stem(word: str) -> str:
    return str((RUSSIAN if IS_CYRILLIC(word) else ENGLISH).stemWord(word))
