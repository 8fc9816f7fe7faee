"""Cut a statement into words, and tell which of them are values, and of what type."""

import re
from dataclasses import dataclass
from functools import lru_cache

from scrubjay.store.terms import JOINT, OTHER_STOPS, UNSPACED, fold, stem

from .lexicon import LABELS, LIGHT, SYNONYMS
from .rivals import RIVALS

NUMBERS = dict(
    zip(
        re.findall(r"\w+", "zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty"),
        [*range(13), 15, 20, 30],
        strict=True,
    )
)
DAY = 86400
# A pattern of units, their type, and their size.
UNITS = [
    ("ms|millis(?:econds?)?", "duration", 0.001),
    ("s|secs?|seconds?", "duration", 1),
    ("m|mins?|minutes?", "duration", 60),
    ("h|hrs?|hours?", "duration", 3600),
    ("d|days?|nights?", "duration", DAY),
    ("weeks?", "duration", 7 * DAY),
    ("months?", "duration", 30 * DAY),
    ("years?", "duration", 365 * DAY),
    ("bytes?", "size", 1),
    ("ki?b?", "size", 2**10),
    ("mi?b|mi|megabytes?", "size", 2**20),
    ("gi?b?|gigs?|gigabytes?", "size", 2**30),
    ("ti?b", "size", 2**40),
    ("hz", "frequency", 1),
    ("khz", "frequency", 1e3),
    ("mhz", "frequency", 1e6),
    ("ghz", "frequency", 1e9),
    ("px|pixels?|pt|dp", "length", 1),
    ("%|percent", "number", 1),
    ("st|nd|rd|th|x", "number", 1),
]
PERIODS = {"hourly": 3600, "daily": DAY, "nightly": DAY, "weekly": 7 * DAY, "monthly": 30 * DAY, "yearly": 365 * DAY}
_UNIT = "|".join(pattern for pattern, _, _ in UNITS)
_PHRASES = "|".join(word.replace("_", "[ _]") for word in (*SYNONYMS, *RIVALS) if "_" in word)
_LETTER = rf"[^\W{UNSPACED}]"
_TOKEN = re.compile(
    rf"""`(?P<code>[^`\n]{{1,120}}+)`
      | (?P<clock>\d\d?:\d\d(?:\ ?[ap]m)?|\d\d?\ ?[ap]m|noon|midnight)(?!{_LETTER})
      | (?P<amount>\d{{1,12}}(?:\.\d{{1,6}})?|{"|".join(NUMBERS)}|every|once\ (?:an?|per))
        (?:[ -]|(?<=\d))(?P<unit>{_UNIT})(?!{_LETTER})
      | (?P<phrase>{_PHRASES})\b
      | \d++(?=-[a-z]{{3}})
      | \d{{1,3}}(?:,\d{{3}})++(?!\d)
      | (?:--|[~.]{{0,2}}/|[.\#@$])?{_LETTER}++(?:(?:://|[./:@=+-]){_LETTER}++)*+(?:\+\+\d*|://|/|\#)?
      | [{UNSPACED}] | [,;:()—–，、；。<>=] | [.!](?!\S) | (?<=\s)-(?=\s) | (?<!\S)-\d++(?:\.\d++)?""",
    re.VERBOSE | re.IGNORECASE,
)
_SHAPES = {
    "number": re.compile(r"[-v$]?\d[\d,]*(?:\.[\dx]+)*|\d+(?:\.\d+)?e-?\d+"),
    "date": re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d+"),
    "colour": re.compile(r"#[\da-f]{6}|#[\da-f]{0,2}[a-f][\da-f]{0,2}"),
    "label": re.compile(r"#\d+"),
    "channel": re.compile(r"#\w.*"),
    "address": re.compile(r".+://.*|.+@.+\..+|.+:\d+|.+\.(?:com|org|net|io|dev|internal|local)"),
    "path": re.compile(r"[~.]*/.+|.+/|\D+/\D*[/.]\D+"),
    "region": re.compile(r"[a-z]{2}-[a-z]+-\d"),
}
_CODE = re.compile(r"[_/=@]|\w\.\w|^--|^\.|[a-z][A-Z]|\d")
_DIGITS = re.compile(r"\d[\d.]*")
_PART = re.compile(r"[^\W_]+")
# "Release branch: stable-7" is a statement, and "Passed: 12" is not.
_SETTINGS = "branch|port|url|host|version|region|timeout|limit|cap|max|path|directory|owner|language|database|name"
_SHORTHAND = [
    (re.compile(pattern, re.IGNORECASE), long)
    for pattern, long in [
        (r"\bcan(?:['’]?t|not)\b", "can not"),
        (r"\bwon['’]t\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|has|have|should|must|could|would)n['’]?t\b", r"\1 not"),
        (r"['’]re\b", " are"),
        (r"['’]ve\b", " have"),
        (r"['’]ll\b", " will"),
        (r"\bi['’]?m\b(?<=['’]m)", "I am"),
        (r"\b(it|that|there|here|what|everything)['’]s\b", r"\1 is"),
        (r"['’]s(?= (?:been|gone|moved|changed|now)\b)", " has"),
        (r"(?<!let)['’]s\b", ""),
        (rf"^(?=[\w ]{{0,40}}\b(?:{_SETTINGS})\b)([\w ]{{3,60}}): (?=\S+(?: \w+)?$)", r"\1 is "),
    ]
]


@dataclass(frozen=True)
class Word:
    text: str  # Folded, and in the form that its synonyms share
    key: str  # The same for two spellings of one word or one value
    parts: frozenset[str]  # The stems within it. Empty, if it says nothing of its own.
    type: str = ""  # Two values of one type are alternatives
    named: bool = False


def spelled_out(text: str) -> str:
    for short, long in _SHORTHAND:
        text = short.sub(long, text)
    return text


def words_in(text: str) -> list[tuple[int, str, Word]]:
    """Each word, with its place and as it was written."""
    found: list[tuple[int, str, Word]] = []
    for token in _TOKEN.finditer(text):
        before = found[-1][2].text if found else "."
        word = _quantity(token) if token["unit"] else _word(token["code"] or token[0], before in ".!:", token.lastgroup)
        if word.type == "number" and before in LABELS and word.key.isdigit():
            word = Word(word.text, word.key, word.parts, "label", named=True)
        elif word.text == "one" and before in {"the", "other", "this", "that", "which", "no"}:
            word = Word(word.text, word.text, frozenset())
        found.append((token.start(), token[0].lower(), word))
    return found


def _quantity(token: re.Match[str]) -> Word:
    amount = fold(token["amount"])
    count = float(amount) if amount[0].isdecimal() else NUMBERS.get(amount, 1)
    units = (unit for unit in UNITS if re.fullmatch(unit[0], token["unit"], re.IGNORECASE))
    _, sort, size = next(units)
    recurs = amount.startswith(("every", "once")) or token.string.endswith("every ", 0, token.start())
    return _value(token[0], f"{count * size:.12g}", "period" if recurs else sort)


def _value(text: str, key: str, sort: str) -> Word:
    return Word(text.lower(), key, frozenset([key]), sort)


@lru_cache(maxsize=20_000)
def _word(written: str, first: bool, group: str | None) -> Word:
    text = fold(written).replace(" ", "_") if group == "phrase" else fold(written)
    text = SYNONYMS.get(text, text)
    if group == "clock":
        return _value(text, _clock(text), "clock")
    if text in PERIODS:
        return Word(text, str(PERIODS[text]), frozenset([stem(text)]), "period")
    if text in NUMBERS:
        return _value(text, str(NUMBERS[text]), "number")
    sort = _type_of(text)
    if sort == "number":
        return _value(text, text.lstrip("v$").replace(",", ""), sort)
    capital = not first and written[0].isupper() and (text not in LIGHT or text == "a")
    named = capital or group == "code" or bool(_CODE.search(written))
    light = not named and (text in LIGHT or text in OTHER_STOPS)
    parts = frozenset() if light else _parts(text if text != fold(written) else written)
    return Word(
        text, text if sort or _CODE.search(text) else stem(text.replace("-", "")), parts, sort, named or bool(sort)
    )


def _clock(text: str) -> str:
    hour, minute, *_ = [*map(int, re.findall(r"\d+", text)), 0, 0]
    return f"{hour % 12 + 12 if text.endswith(('pm', 'noon')) else hour}:{minute}"


def _type_of(text: str) -> str:
    if text in RIVALS:
        return f"like {RIVALS[text]}"
    shape = next((name for name, shape in _SHAPES.items() if shape.fullmatch(text)), "")
    return shape or (_DIGITS.sub("#", text) if _DIGITS.search(text) else "")


def _parts(written: str) -> frozenset[str]:
    parts = [fold(part) for piece in _PART.findall(written) for part in JOINT.split(piece)]
    return frozenset(stem(SYNONYMS.get(part, part)) for part in parts if part)


def values_in(text: str) -> list[str]:
    return [written for _, written, word in words_in(text) if word.type not in ("", "label")]
