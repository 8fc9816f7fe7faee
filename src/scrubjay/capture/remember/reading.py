"""What one sentence says, taken as one language."""

import re
from dataclasses import dataclass
from functools import cached_property

from .language import Language, fold
from .sentences import HIDDEN, Sentence

_REDACTED = re.compile(r"\[redacted[^\]]{0,40}\]")
_CONTENT = re.compile(rf"[^\W_]|{HIDDEN}")
_CONJUNCTION = re.compile(r"(?:and|but|y|pero|et|mais|und|aber|и|но)\s++")
_JOINT = re.compile(rf"(?:[,;]|\s[-—–])\s++|[，；、—]|\s(?={_CONJUNCTION.pattern})")
_MAX_JOINTS = 6


@dataclass(frozen=True)
class Reading:
    sentence: Sentence
    language: Language

    @cached_property
    def folded(self) -> str:
        return fold(self.sentence.text)

    @cached_property
    def clauses(self) -> str:
        return self.language.clauses(self.folded)

    @cached_property
    def cue(self) -> re.Match[str] | None:
        """The cue that counts, unless something in the sentence cancels it."""
        language, text = self.language, self.clauses
        if cue := language.reminders.search(text):
            # A closing "remember that" is the user's own, whoever is quoted before it.
            closes = text.endswith("\n", 0, cue.start()) and self._says_nothing(text[cue.start() :])
            return cue if closes or not self._is_framed(cue) else None
        tables = language.lasting, language.rules, language.tastes, language.hints
        cue = next(filter(None, (table.search(text) for table in tables)), None)
        return None if not cue or self._is_doubted(cue) or self._is_framed(cue) else cue

    def _is_framed(self, cue: re.Match[str]) -> bool:
        frame = self.language.frames.search(self.clauses)
        return frame is not None and frame.start() < cue.start()

    def _is_doubted(self, cue: re.Match[str]) -> bool:
        """A complaint in another clause is only the reason, as in "never edit it, it will be overwritten"."""
        before, after = self.clauses[: cue.start()], self.clauses[cue.end() :]
        reach = after.lstrip(":\n") if cue.re is self.language.lasting.regex else after
        end = len(self.clauses) - len(reach) + len(reach.partition("\n")[0])
        return self.language.doubts.search(self.clauses[before.rfind("\n") + 1 : end]) is not None

    @property
    def is_request(self) -> bool:
        return self.cue is not None and not self.is_question and not self.is_passing

    @property
    def is_hint(self) -> bool:
        return self.cue is not None and self.cue.re is self.language.hints.regex

    @property
    def is_part_of_task(self) -> bool:
        """As in "write a parser, never throw": with no word of remembering, this only describes the task."""
        if self.is_hint:
            return any(map(self.language.task.opens, self.clauses.split("\n")))
        if self.cue is None or not self.is_task:
            return False
        return self.cue.re is self.language.rules.regex and "\n" in self.clauses[: self.cue.start()]

    @property
    def is_question(self) -> bool:
        asked = self.folded.rstrip("!.) ").endswith("?") or self.language.question.search(self.clauses)
        return bool(asked) and not self.language.polite.search(self.folded)

    @property
    def is_passing(self) -> bool:
        return self.language.moment.search(self.clauses) is not None

    @property
    def is_task(self) -> bool:
        return self.language.task.opens(self.clauses)

    @cached_property
    def is_bare(self) -> bool:
        return self._says_nothing(self.clauses.partition(" . ")[0])

    def _says_nothing(self, clauses: str) -> bool:
        language, rest = self.language, _REDACTED.sub("", clauses)
        for words in language.reminders, language.lasting, language.everywhere, language.hollow, language.lead:
            rest = words.remove(rest)
        return not _CONTENT.search(rest)

    @property
    def lost_its_content(self) -> bool:
        """A secret or a private block stood here, so the cue doesn't point at a neighbour."""
        return bool(_REDACTED.search(self.folded) or re.search(r"\s\.(?!\S)|[\s:]。", self.folded))

    @property
    def introduces(self) -> bool:
        return self.folded.endswith(":")

    def trimmed(self) -> "Reading":
        """Drop a one-off task before the request, and a question after it."""
        joints = list(_JOINT.finditer(self.sentence.text))[:_MAX_JOINTS]
        if not joints or not self.cue:
            return self
        for joint in joints:
            head, tail = self._part(0, joint.start()), self._part(joint.end(), len(self.sentence.text))
            if tail._leaves_behind(head):
                conjunction = _CONJUNCTION.match(tail.sentence.text)
                return tail._part(conjunction.end(), len(tail.sentence.text)) if conjunction else tail
            if self.is_question and head.is_request and not head.is_bare and tail._opens_question:
                return head
        return self

    def _leaves_behind(self, head: "Reading") -> bool:
        if head.cue or not self.cue or not self.is_request or self.is_hint or self.is_bare:
            return False
        if self.language.lead.opens(self.folded) or self.cue.re is self.language.lasting.regex:
            return head.is_task or head.is_passing
        return head.is_task and self.cue.re is not self.language.rules.regex

    @property
    def _opens_question(self) -> bool:
        return self.folded.startswith("¿") or any(map(self.language.question.opens, (self.folded, self.clauses)))

    def _part(self, start: int, end: int) -> "Reading":
        return Reading(self.sentence.part(start, end), self.language)
