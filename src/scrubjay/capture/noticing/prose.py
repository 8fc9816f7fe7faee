"""Cut a message into statements, in the form that cues are matched against, and quote them back.

Cues use the notation of `remember.language`. Here contractions of "be", "will", "would" and "have" are spelt out,
and a word that only leads into a clause, such as "so", has a line to itself.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from scrubjay.capture.remember.language import Words
from scrubjay.capture.remember.sentences import HIDDEN, sentences_in

MAX_CHARS = 600

_ENDINGS = {"re": " are", "ll": " will", "ve": " have", "d": " would", "m": " am", "s": " is"}
_MISSPELT = {
    "im": "i am",
    "ive": "i have",
    "weve": "we have",
    "youre": "you are",
    "youve": "you have",
    "theyre": "they are",
    "theyve": "they have",
    "thats": "that is",
    "theres": "there is",
    "whats": "what is",
    "gonna": "going to",
    "wanna": "want to",
    "cannot": "cant",
    "u": "you",
    "ur": "your",
    "pls": "please",
    "plz": "please",
    "w/": "with",
    "bc": "because",
    "cuz": "because",
    "coz": "because",
}
_CONTRACTION = re.compile(r"'(re|ll|ve|d|m|(?:(?<=\bit')|(?<=that')|(?<=here')|(?<=what'))s)\b")
_NO_APOSTROPHE = re.compile(
    r"^(?:we(re)(?= (?:not |just |now )?(?:\w+ing|going|on|done)\b)|we(ll)(?= (?:go|use|keep|stick|drop|stay)\b)"
    r"|i(d)(?= (?:much |really )?(?:rather|prefer|like)\b)|it(s)(?= ))",
    re.MULTILINE,
)
_MARKS = re.compile(r"""[*"“”‘`']|§(?=§)""")
_BREAK = re.compile(r" ?(?:[,;()—–]|(?<= )--?(?= )|\.{2,}+|(:)(?![/\d]))[ ,]*+")
_LEADS = re.compile(
    r"^(?:(?:and|but|so|also|ok|okay|oh|hey|hm+|please|just|btw|fyi|actually|yes|yeah|yep|nope|nah|well|alright"
    r"|like(?= ever)|anyway|ugh|honestly|seriously|tho|then) )++",
    re.MULTILINE,
)
_WORD = re.compile(r"[a-z][\w+#]*+")
_FILLER = frozenset(
    _WORD.findall(
        "the and for with that this you your our are was not but its can could would will have has one use from which"
        " all them they what want like just should into than then there more any let lets dont please two way ways"
        " also out now"
    )
)
_QUESTION = Words(
    r"\A(?:(?:\w+\n){0,2})(?:why|how|what(?! (?:i|we|happened)\b)|which|who|where|any (?:idea|thoughts|clue)"
    r"|(?:is|are|was|were|does|did|has|should|shall|would|could|isnt|didnt|doesnt) (?:we|i|it|you|there|this|that|the)"
    "|(?:do|can|will) (?:we|i)|do you)"
)


class Statement(NamedTuple):
    source: str
    start: int
    end: int
    masked: str  # As long as the text, with code and quotations hidden
    clauses: str
    paragraph: int
    listed: bool

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def asks(self) -> bool:
        ending = self.masked.rstrip("*_) ")[-2:]
        return "?" in ending or (not ending.endswith((".", ":")) and _QUESTION.opens(self.clauses))

    @property
    def length(self) -> int:
        """In words."""
        return len(self.clauses.split())

    def part(self, start: int, end: int) -> "Statement":
        masked = self.masked[start:end]
        return self._replace(start=self.start + start, end=self.start + end, masked=masked, clauses=_clauses(masked))

    def has(self, words: Words) -> bool:
        return words.search(self.clauses) is not None


def statements_in(message: str) -> list[Statement]:
    """Leaves out what is only shown, and sentences too long to quote."""
    statements = []
    paragraph = 0
    for sentence in sentences_in(message):
        paragraph += sentence.breaks > 1 or sentence.listed
        start, end, masked = sentence.start, sentence.end, sentence.text
        if len(masked) <= MAX_CHARS and masked.strip(f"{HIDDEN}\"'“”\n "):
            statements.append(Statement(message, start, end, masked, _clauses(masked), paragraph, sentence.listed))
    return statements


def _clauses(masked: str) -> str:
    text = _CONTRACTION.sub(lambda found: _ENDINGS[found[1]], masked.lower().replace("’", "'"))
    text = " ".join([_MISSPELT.get(word, word) for word in _MARKS.sub("", text).split()])
    text = _BREAK.sub(lambda found: ":\n" if found[1] else "\n", text.strip(" .!?")).strip()
    text = _NO_APOSTROPHE.sub(_spelt_out, _LEADS.sub(lambda found: found[0].replace(" ", "\n"), text))
    return text.replace("\nwell\n", "\n")


def _spelt_out(found: re.Match[str]) -> str:
    ending = found[found.lastindex or 0]
    return found[0].removesuffix(ending) + _ENDINGS[ending]


def paragraphs_of(statements: Sequence[Statement]) -> Iterator[Sequence[Statement]]:
    """An item of a list is a paragraph of its own."""
    start = 0
    for end in range(1, len(statements) + 1):
        if end == len(statements) or statements[end].paragraph != statements[start].paragraph:
            yield statements[start:end]
            start = end


def joined(statements: Iterable[Statement]) -> str:
    return "\n".join([statement.clauses for statement in statements])


def quote(statements: Iterable[Statement], room: int = MAX_CHARS) -> str:
    """As many as fit, the first given having the first claim, in the order they were written."""
    kept = []
    for statement in dict.fromkeys(statements):
        if statement.end - statement.start <= room:
            kept.append(statement)
            room -= statement.end - statement.start + 1
    kept.sort(key=lambda statement: statement.start)
    text, end = "", 0
    for statement in kept:
        gap = " " if statement.source[end : statement.start] == " " else "\n"
        text, end = text + gap + statement.text, statement.end
    return text.strip()


def terms_of(text: str) -> set[str]:
    """The words that tell what a text is about."""
    words = set(_WORD.findall(text.lower().replace("'", "").replace("’", ""))) - _FILLER
    return {word.removesuffix("s") for word in words if len(word) > 2 or not word.isalpha()}
