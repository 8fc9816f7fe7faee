"""Blocks that the user marked as private, and their echoes later in the session."""

import re
import string
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

MIN_WORD = 6
# Longer words are kept in pieces, which bounds the work at each position of a text.
MAX_WORD = 32

TAG = re.compile(r'<\s*+(?P<closing>/?)\s*+private(?P<attributes>[\s/](?:"[^"\n]*+"|[^<>])*+)?>', re.I)
TAG_START = re.compile(r"<(?=[\s/]*+private)", re.I)

# Thai, Lao, Burmese, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f\U00020000-\U0003ffff"
UNSPACED_RUN = re.compile(rf"[{UNSPACED}][\d{UNSPACED}]*")
LETTER_OR_DIGIT = re.compile(rf"[^\W_{UNSPACED}]")
PUNCTUATION = string.punctuation + "“”‘’«»„…—–¿¡。，、；：！？（）「」।"
# From wide to narrow: emails and paths, one segment of them, figures, names, plain words, camelCase humps.
WORD_SHAPES = [
    re.compile(shape)
    for shape in (
        r"\w+(?:[-+.@/\\]\w+)*",
        r"\w+(?:[-.']\w+)*",
        r"\w+(?:-\w+)*",
        r"\d+(?:[-.,:/]\d+)*",
        r"[^\W_]+",
        r"[^\W\d_]+",
        r"[A-Z]?[a-z]+",
    )
]
ENDINGS = ("s", "es", "ed", "ing", "ly", "er", "est", "ion", "ation", "ment", "ness", "able", "al")
CONTRACTION = re.compile(r"(?:n't|'s|'re|'ve|'ll|'d)$")


def split_private(text: str) -> tuple[str, list[str]]:
    """The text without its private blocks, and what those blocks held."""
    if "<" not in text:
        return text, []
    kept: list[str] = []
    blocks: list[list[str]] = []
    depth = position = 0
    for tag in _tags(text):
        (blocks[-1] if depth else kept).append(text[position : tag.start()])
        position = tag.end()
        if tag["closing"]:
            depth = max(depth - 1, 0)
        elif not tag[0].endswith("/>"):
            if not depth:
                blocks.append([])
            depth += 1
    if not position:
        return text, []
    (blocks[-1] if depth else kept).append(text[position:])
    return _join(kept), [_join(block) for block in blocks]


def has_closing_tag(text: str) -> bool:
    return any(tag["closing"] for tag in TAG.finditer(text))


def _tags(text: str) -> list[re.Match[str]]:
    tags = list(TAG.finditer(text))
    last_closing = max((tag.start() for tag in tags if tag["closing"]), default=-1)
    return [tag for tag in tags if tag.start() <= last_closing or not _reads_as_placeholder(tag)]


def _reads_as_placeholder(tag: re.Match[str]) -> bool:
    """`ssh -i <private key> host`, or the tag by itself in backticks, must not hide the rest of the text."""
    if tag.string.endswith("`", 0, tag.start()) and tag.string.startswith("`", tag.end()):
        return True
    attributes = (tag["attributes"] or "").strip().strip("/")
    return bool(attributes) and "=" not in attributes


def _join(pieces: list[str]) -> str:
    parts: list[str] = []
    for piece in filter(None, pieces):
        if parts and not (parts[-1][-1].isspace() or piece[0].isspace()):
            parts.append(" ")
        parts.append(piece)
    text = "".join(parts)
    # The two sides of a removed block can spell a tag between them.
    return TAG_START.sub("<…", text) if _tags(text) else text


class Echoes:
    """What one session must not store again. It holds private text, so never write it anywhere."""

    def __init__(self) -> None:
        self._phrases: set[str] = set()
        self._words: set[str] = set()
        self._lengths_by_prefix: dict[str, tuple[int, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def add_block(self, block: str) -> None:
        if phrase := _squeeze(_fold(block)).strip(PUNCTUATION):
            self._phrases.add(phrase)
        for word in _words(block):
            if len(word) >= MIN_WORD and not is_common(word):
                self._add_word(_fold(word))

    def add_secret(self, value: str) -> None:
        phrase = _squeeze(_fold(value))
        if len(phrase) >= MIN_WORD and not is_common(phrase):
            self._phrases.add(phrase)

    def add_all(self, other: "Echoes") -> None:
        self._phrases |= other._phrases
        for word in tuple(other._words):
            self._add_word(word)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the echoes are, in order and without overlaps."""
        if not self._phrases:
            return []
        folded = _fold(text)
        return merge([*self._phrase_spans(folded), *self._word_spans(folded)])

    def _add_word(self, word: str) -> None:
        pieces = [word[start : start + MAX_WORD] for start in range(0, len(word) - MAX_WORD, MAX_WORD)]
        for piece in (*pieces, word[-MAX_WORD:]):
            self._words.add(piece)
            lengths = {len(piece), *self._lengths_by_prefix.get(piece[:MIN_WORD], ())}
            self._lengths_by_prefix[piece[:MIN_WORD]] = tuple(sorted(lengths, reverse=True))

    def _word_spans(self, text: str) -> Iterator[tuple[int, int]]:
        if not self._words:
            return
        for start in range(len(text) - MIN_WORD + 1):
            for length in self._lengths_by_prefix.get(text[start : start + MIN_WORD], ()):
                if (word := text[start : start + length]) in self._words:
                    yield start, start + len(word)
                    break

    def _phrase_spans(self, text: str) -> Iterator[tuple[int, int]]:
        squeezed = _squeeze(text)
        present = [phrase for phrase in tuple(self._phrases) if phrase in squeezed]
        offsets = [offset for offset, char in enumerate(text) if not char.isspace()] if present else []
        for phrase in present:
            found = squeezed.find(phrase)
            while found >= 0:
                start, end = offsets[found], offsets[found + len(phrase) - 1] + 1
                is_echo = len(phrase) >= MIN_WORD or (_is_edge(text, start) and _is_edge(text, end))
                if is_echo:
                    yield start, end
                found = squeezed.find(phrase, found + (len(phrase) if is_echo else 1))


def merge(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Sort spans, drop the empty ones, and join those that overlap or touch."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def is_common(word: str) -> bool:
    """Whether this is an everyday English or programming word, or a simple inflection of one."""
    word = CONTRACTION.sub("", _fold(word))
    common = common_words()
    return word in common or any(stem in common or not common.isdisjoint(_stems(stem)) for stem in _stems(word))


@cache
def common_words() -> frozenset[str]:
    return frozenset(files("scrubjay.privacy").joinpath("common_words.txt").read_text(encoding="utf-8").split())


def _stems(word: str) -> Iterator[str]:
    for ending in ENDINGS:
        stem = word.removesuffix(ending)
        # Short stems would pass names off as common: "Carter" is no form of "cart", but "tested" is one of "test".
        if stem == word or len(stem) < (3 if ending in ("s", "es", "ed", "ing") else 5):
            continue
        yield stem
        if ending[0] in "aei":
            yield stem + "e"
            if stem[-1] == stem[-2]:
                yield stem[:-1]
        if stem[-1] == "i":
            yield stem[:-1] + "y"


def _words(block: str) -> set[str]:
    spaced = UNSPACED_RUN.sub(lambda run: re.sub(r"\D", " ", run[0]), block)
    words = {token.strip(PUNCTUATION) for token in spaced.split()}
    for shape in WORD_SHAPES:
        words.update(shape.findall(spaced))
    for run in UNSPACED_RUN.findall(block):
        words.update(run[start : start + MIN_WORD] for start in range(len(run) - MIN_WORD + 1))
    return words


def _fold(text: str) -> str:
    """Lower the case without moving any offset: "İ" alone would lower to two characters."""
    return text.replace("İ", "i").lower().replace("ı", "i").replace("ς", "σ").replace("’", "'")


def _squeeze(text: str) -> str:
    return "".join(text.split())


def _is_edge(text: str, offset: int) -> bool:
    return not (offset and LETTER_OR_DIGIT.match(text, offset - 1) and LETTER_OR_DIGIT.match(text, offset))
