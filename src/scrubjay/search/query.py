"""What can be told about a query before any record is looked at."""

import re
from dataclasses import dataclass
from functools import cached_property

from scrubjay.record import now
from scrubjay.search.dates import Period, periods_in
from scrubjay.search.filler import has_subject
from scrubjay.store.terms import ENGLISH_STOPS, IS_UNSPACED, JOINT, OTHER_STOPS, WORD, fold, query_terms, terms_of

MAX_TERMS = 96
MAX_CLAUSES, MIN_CLAUSE_TERMS = 4, 4
MAX_PHRASES, MAX_KEYWORDS, MAX_DATED_CHARS = 4, 4, 300
QUOTED = re.compile(r'["“]([^"“”\n]{1,300})["”]')
CLAUSE_END = re.compile(r"(?<=[.!?])\s+|\s[-–—]\s|\n")
LOOKING_BACK = re.compile(
    r"^\W*(?:what|when|where|which|who|why|how)\b[^.?\n]{0,40}\b(?:did|was|were|had)\b"
    r"|\b(?:remind me|do you remember)\b",
    re.IGNORECASE,
)
QUESTION = re.compile(r"[?？]|^\W*(?:what|when|where|which|who|why|how)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Query:
    text: str

    @cached_property
    def terms(self) -> list[str]:
        return ends(list(dict.fromkeys(query_terms(self.text))), MAX_TERMS)

    @cached_property
    def words(self) -> list[str]:
        return [fold(word) for word in WORD.findall(self.text)]

    @cached_property
    def phrases(self) -> list[str]:
        return [phrase for phrase in QUOTED.findall(self.text) if WORD.search(phrase)][:MAX_PHRASES]

    @cached_property
    def is_exact(self) -> bool:
        """In a few keywords, quotes demand the phrase. In a question or a pasted report, they only mark it."""
        return not self.is_question and len(query_terms(QUOTED.sub(" ", self.text))) <= MAX_KEYWORDS

    @cached_property
    def periods(self) -> list[Period]:
        return self._dates[0]

    @cached_property
    def is_only_a_date(self) -> bool:
        return bool(self.periods) and not has_subject(query_terms(self._dates[1]))

    @cached_property
    def _dates(self) -> tuple[list[Period], str]:
        # A date in a pasted log says when that happened, not when its cause was found.
        return periods_in(self.text if len(self.text) <= MAX_DATED_CHARS else "", now().astimezone().date())

    @cached_property
    def identifiers(self) -> set[str]:
        """The terms that stand for a whole `snake_case` or `camelCase` name."""
        compound = (word for word in WORD.findall(self.text) if JOINT.search(word.strip("_")))
        return {terms[-1] for word in compound if (terms := terms_of(word))}

    @cached_property
    def clauses(self) -> list[str]:
        """A pasted log, or "and run the tests", blurs the meaning of a whole prompt, but not that of its parts."""
        parts = [part for part in CLAUSE_END.split(self.text) if len(query_terms(part)) >= MIN_CLAUSE_TERMS]
        return [part for part in ends(parts, MAX_CLAUSES) if part.strip() != self.text.strip()]

    @cached_property
    def is_question(self) -> bool:
        return bool(QUESTION.search(self.text))

    @cached_property
    def looks_back(self) -> bool:
        """A question about what happened, which only memory can answer."""
        return bool(LOOKING_BACK.search(self.text))

    @cached_property
    def is_foreign(self) -> bool:
        """In the Latin script, but not in English."""
        return sum(word in OTHER_STOPS for word in self.words) > sum(word in ENGLISH_STOPS for word in self.words)


def ends(items: list[str], limit: int) -> list[str]:
    """Around a long paste, the point comes first or last."""
    return items if len(items) <= limit else items[: limit // 2] + items[-limit // 2 :]


def plain(text: str) -> str:
    """For finding a phrase, whatever its case, spacing and punctuation."""
    words = WORD.findall(text.casefold().replace("_", " "))
    # Spaces keep a match to whole words, where the script has any.
    return "".join(word if IS_UNSPACED(word) else f" {word} " for word in words)
