"""The shape of a language's tables, and the notation that they are written in.

Patterns are regular expressions over folded text: lower case, with no accents or apostrophes, a clause to a line,
and `§` for anything quoted. So `^` and `$` are the edges of a clause. A space also matches a clause break,
`…` is a short gap within a clause, and `~` is a short gap that may cross clauses.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_LETTERS = str.maketrans(
    "áàâäçéèêëíìîïñóòôöúùûüё記別後這個項專請遠總從現開們話說寫時歡嗎麼裡須務約規範語簡體覆對為應該會將來讓暫給",
    "aaaaceeeeiiiinoooouuuuе记别后这个项专请远总从现开们话说写时欢吗么里须务约规范语简体复对为应该会将来让暂给",
    "'’‘ʼ",
)
_NOTATION = {"ä": "ae?", "ö": "oe?", "ü": "ue?", "ß": "ss", " ": r"\s", "…": r".{0,80}?", "~": r"(?s:.{0,120}?)"}
_EMPHASIS = re.compile(r"[*\"“”„«»「」『』`]|(?<!\w)_++|(?<!_)_++(?!\w)")
_BREAK = re.compile(r" ?(?:[,;()、]|(?<= )--?(?= )|[—–]|\.{2,}+|(:)(?![/\d]))[ ,]*+")


def fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("´", "'")).casefold().translate(_LETTERS)
    return " ".join(re.sub("§+", "§", _EMPHASIS.sub("", text)).split())


def not_after(words: str) -> str:
    """Python's lookbehind takes no alternatives of different lengths, so each word gets its own."""
    return "".join(rf"(?<!\b{word}[^\S\n])" for word in words.split("|"))


class Words:
    """A pattern that is compiled on first use, so that importing seven languages costs next to nothing."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def regex(self) -> re.Pattern[str]:
        pattern = self.pattern.translate(str.maketrans(_NOTATION)).translate(_LETTERS)
        # Chinese and Japanese have no word edges to match.
        if not any(unicodedata.east_asian_width(char) == "W" for char in pattern):
            pattern = rf"(?<!\w)(?:{pattern})(?!(?<=\w)\w)"
        return re.compile(pattern, re.MULTILINE)

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text)

    def opens(self, text: str) -> bool:
        return self.regex.match(text) is not None

    def remove(self, text: str) -> str:
        return self.regex.sub(" ", text)


class Cue(NamedTuple):
    pattern: str
    example: str


class Cues(Words):
    def __init__(self, *cues: Cue) -> None:
        super().__init__("|".join(cue.pattern for cue in cues))
        self.cues = cues


@dataclass(frozen=True)
class Language:
    name: str
    script: str

    reminders: Cues  # "Remember that". These and the next hold no content: what is left over is the request.
    lasting: Cues  # "From now on"
    rules: Cues  # "Never push"
    tastes: Cues  # "I prefer"
    hints: Cues  # "Remember to", which beside a task is only a step of that task

    moment: Cues  # "For now", which cancels any cue
    frames: Cues  # "She said", which cancels the cues that follow it
    doubts: Cues  # Complaints and specifications, which cancel all but a reminder in their own clause

    lead: Words  # What may come before the first real word of a clause
    hollow: Words  # What adds nothing to a cue
    question: Words
    polite: Words  # A question that is really a request
    task: Words
    pasted: Words  # Announces someone else's text
    sequel: Words  # Opens a sentence that explains or completes the one before
    personal: Words
    everywhere: Words
    here: Words

    def may_have_written(self, folded: str) -> bool:
        return re.search(self.script, folded) is not None

    def clauses(self, folded: str) -> str:
        lines = _BREAK.sub("\\1\n", folded.strip(" .!?。¡¿")).split("\n")
        return "\n".join(filter(None, map(self._without_lead, lines)))

    def _without_lead(self, clause: str) -> str:
        start = 0
        while lead := self.lead.regex.match(clause, start):
            start = lead.end() + clause.startswith((" ", ":"), lead.end())
        return clause[start:].strip()
