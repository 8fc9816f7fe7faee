from collections.abc import Container, Iterator
from string import ascii_lowercase

from scrubjay.privacy.private import is_common
from scrubjay.store.terms import stem

# Among shorter words, one letter makes another word more often than it makes a slip.
LENGTHS = range(5, 21)


def may_be_slip(word: str) -> bool:
    return len(word) in LENGTHS and word.isascii() and word.isalpha() and not is_common(word)


def corrections(word: str, known: Container[str]) -> list[str]:
    """The known terms that are one slip of the hand away."""
    return sorted({term for term in map(stem, slips(word)) if term in known})


def slips(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
