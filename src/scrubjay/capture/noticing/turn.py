"""What a turn as a whole says about its reply: what was asked for, and whether it came off."""

from dataclasses import dataclass
from functools import cached_property

from . import reply_cues as cues
from .prompt_cues import TASK
from .prompts import in_prompt
from .prose import Statement, joined, statements_in, terms_of

MAX_PROMPT_CHARS = 1000


@dataclass
class Turn:
    prompt: str
    edited: bool | None
    told: list[Statement]

    @cached_property
    def asked(self) -> list[Statement]:
        return statements_in(self.prompt[:MAX_PROMPT_CHARS])

    @cached_property
    def failed(self) -> bool:
        return cues.FAILED.search(joined(self.told)) is not None

    @cached_property
    def did_work(self) -> bool:
        return self.edited is not False and not self.failed and not cues.UNTOUCHED.search(joined(self.told))

    @cached_property
    def is_lesson(self) -> bool:
        return any(one.has(cues.LESSON) and not one.has(cues.ABOUT_HERE) for one in self.asked[:2])

    @cached_property
    def is_inquiry(self) -> bool:
        """Without work done, a bare question may be about the world at large."""
        is_probe = self.edited is not False and any(one.asks and not one.has(cues.LOOKUP) for one in self.asked)
        return is_probe or any(one.has(cues.INQUIRY) for one in self.asked)

    @cached_property
    def names_trouble(self) -> bool:
        return any(one.has(cues.TROUBLE) for one in self.asked) or any(one.has(cues.SOLVED) for one in self.told)

    @cached_property
    def is_complaint(self) -> bool:
        """A symptom can be put in any words, so whatever is neither an order nor a wish counts."""
        return self.names_trouble or any(
            not (TASK.opens(first.clauses) or first.has(cues.WANTS) or first.has(cues.REWORK))
            for first in self.asked[:1]
        )

    @cached_property
    def is_rework(self) -> bool:
        return any(statement.has(cues.REWORK) for statement in self.asked)

    @cached_property
    def delegates(self) -> bool:
        return any(statement.has(cues.DELEGATES) for statement in self.asked) and not self.names_trouble

    @cached_property
    def settled(self) -> set[str]:
        return {term for notice in in_prompt(self.prompt) for term in terms_of(notice.text)}
