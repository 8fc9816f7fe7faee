"""Notice decisions, fixes, changes and discoveries in the agent's last message of a turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from . import reply_cues as cues
from .grounds import reason_in, rejected_in
from .notice import Notice
from .prompt_cues import EVERYDAY, TASK
from .prompts import in_prompt
from .prose import Statement, joined, paragraphs_of, quote, statements_in, terms_of

MAX_PROMPT_CHARS = 1000
MAX_NOTICES = 5
MIN_WORDS = 4
# How many sentences into a reply a cause may be told without being called one.
OPENING = 3
SIGNS_NEEDED = 4

Found = tuple[Notice, Sequence[Statement]]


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
        return any(statement.has(cues.LESSON) for statement in self.asked[:2])

    @cached_property
    def is_inquiry(self) -> bool:
        return any(statement.has(cues.INQUIRY) for statement in self.asked)

    @cached_property
    def is_complaint(self) -> bool:
        """A symptom can be put in any words, so whatever is neither an order nor a question counts."""
        if any(statement.has(cues.TROUBLE) for statement in self.asked):
            return True
        return any(not first.asks and not TASK.opens(first.clauses) for first in self.asked[:1])

    @cached_property
    def settled(self) -> set[str]:
        return {term for notice in in_prompt(self.prompt) for term in terms_of(notice.text)}


def in_reply(reply: str, prompt: str = "", edited: bool | None = None) -> list[Notice]:
    """`edited` is whether the turn changed a file or ran a command, or None if that is unknown."""
    turn = Turn(prompt, edited, statements_in(reply))
    free = [statement for statement in turn.told if not statement.asks]
    notices = []
    for find in _decisions, _fixes, _changes, _discoveries:
        for notice, used in list(find(free, turn))[:MAX_NOTICES]:
            free = [statement for statement in free if statement not in used]
            if not _repeats_prompt(notice, turn):
                notices.append(notice)
    return list(dict.fromkeys(notices))[:MAX_NOTICES]


def _repeats_prompt(notice: Notice, turn: Turn) -> bool:
    return notice.kind != "fix" and len(turn.settled & terms_of(notice.text)) >= (
        3 if notice.kind == "discovery" else 1
    )


def _sequel(statements: Sequence[Statement], at: int, count: int) -> list[Statement]:
    """What goes on from a sentence, short of a new point or a report that the tests pass."""
    first = statements[at]

    def continues(later: Statement) -> bool:
        together = later.paragraph == first.paragraph or first.clauses.endswith(":")
        return together and not cues.ROUTINE.opens(later.clauses) and not later.has(cues.CHOSE)

    return list(takewhile(continues, statements[at + 1 : at + 1 + count]))


def _decisions(statements: Sequence[Statement], turn: Turn) -> Iterator[Found]:
    for at, statement in enumerate(statements):
        chose = statement.has(cues.CHOSE)
        if not (chose or statement.has(cues.USED)) or statement.has(cues.TRIFLE) or statement.has(EVERYDAY):
            continue
        passage = [statement, *_sequel(statements, at, 1)]
        reason, rejected = reason_in(passage), rejected_in(passage)
        if (reason and rejected) or (chose and (reason or rejected)):
            yield Notice("decision", quote(passage), reason, rejected), passage


def _fixes(statements: Sequence[Statement], turn: Turn) -> Iterator[Found]:
    if turn.edited is False or not cues.REMEDY.search(joined(statements)):
        return
    free = 0
    for at, statement in enumerate(statements):
        if at < free or not _tells_cause(statement, turn, opens=at < OPENING and not free):
            continue
        if turn.did_work and not turn.is_lesson and (passage := _with_remedy(statements, at)):
            yield Notice("fix", quote(passage), None, None), passage
            free = at + len(passage) + OPENING


def _tells_cause(statement: Statement, turn: Turn, opens: bool) -> bool:
    if statement.has(cues.CAUSE):
        return not statement.has(cues.GUESSED)
    if not opens or statement.length < MIN_WORDS or cues.OWN_WORK.opens(statement.clauses):
        return False
    signs = statement.has(cues.NARRATED) * 2 + statement.has(cues.CONSEQUENCE) + statement.has(cues.DEFECT)
    if signs < 2 or statement.has(cues.GUESSED) or statement.has(cues.OVERHAULED) or statement.has(cues.PRESENT):
        return False
    return signs + 2 * turn.is_complaint >= 4 and not statement.has(cues.SLIP)


def _with_remedy(statements: Sequence[Statement], at: int) -> list[Statement]:
    """The cause, down to the sentence that says what was done about it."""
    lead_in = [earlier for earlier in statements[max(at - 1, 0) : at] if earlier.length >= MIN_WORDS]
    for end in range(at + 1, min(at + 5, len(statements))):
        if statements[end].has(cues.REMEDY) and statements[end].length > 1:
            return [statements[at], statements[end], *statements[at + 1 : end], *lead_in]
    is_fixed = any(statement.has(cues.REMEDY) for statement in statements[max(at - 2, 0) : at + 1])
    return [statements[at], *lead_in, *_sequel(statements, at, 1)] if is_fixed else []


def _changes(statements: Sequence[Statement], turn: Turn) -> Iterator[Found]:
    """One piece of work is told in many sentences, so only the first that shows its reach is taken."""
    if turn.edited is False:
        return
    for at, statement in enumerate(statements):
        overhauled = statement.has(cues.OVERHAULED)
        if (
            not (overhauled or statement.has(cues.ALTERED))
            or statement.has(cues.TRIFLE)
            or statement.has(cues.NOT_DONE)
        ):
            continue
        effects = [
            later for later in statements[at + 1 : at + 4] if later.has(cues.REACH) and not later.has(cues.FOUND)
        ]
        is_structural = statement.has(cues.STRUCTURE) and statement.has(cues.SUPPLANTED)
        if (
            (overhauled or effects or is_structural or statement.has(cues.REACH))
            and turn.did_work
            and not turn.is_lesson
        ):
            passage = [
                statement,
                *effects,
                *(later for later in _sequel(statements, at, 1) if not later.has(cues.FOUND)),
            ]
            yield Notice("change", quote(passage)), passage
            return


def _discoveries(statements: Sequence[Statement], turn: Turn) -> Iterator[Found]:
    for paragraph in paragraphs_of(statements):
        passage = _finding(paragraph, turn)
        if passage and not turn.is_lesson and not EVERYDAY.search(joined(passage)):
            yield Notice("discovery", quote(passage)), passage
            if not any(statement.has(cues.FOUND) for statement in statements if statement.start > paragraph[-1].start):
                return


def _finding(paragraph: Sequence[Statement], turn: Turn) -> list[Statement]:
    text = joined(paragraph)
    announced = cues.FOUND.search(text) is not None
    if not announced and (len(text) < 60 or not (turn.is_inquiry or "silently" in text)):
        return []
    facts = [statement for statement in paragraph if _is_fact(statement)]
    text = joined(facts)
    if len(text.split()) < 2 * MIN_WORDS or turn.failed or any(first.has(cues.GUESSED) for first in paragraph[:2]):
        return []
    signs = sum(sign.search(text) is not None for sign in cues.SIGNS)
    is_ours = turn.edited or cues.OURS.search(text) is not None
    return facts if signs + 3 * announced + turn.is_inquiry + is_ours >= SIGNS_NEEDED else []


def _is_fact(statement: Statement) -> bool:
    is_report = cues.ROUTINE.opens(statement.clauses) or statement.has(cues.UNTOUCHED) or statement.has(cues.PRESENT)
    return not is_report and not statement.has(cues.GUESSED)
