"""Notice decisions, preferences and corrections in what the developer typed."""

import re
from collections.abc import Sequence
from itertools import takewhile

from scrubjay.capture.remember.english import ENGLISH

from . import prompt_cues as cues
from .answers import choice_in
from .grounds import reason_in, rejected_in
from .notice import Kind, Notice
from .prose import Statement, joined, quote, statements_in, terms_of

EDGE = 20
MAX_SEQUELS = 2
MIN_WORDS = 3
MAX_CLAIM_CHARS = 400

_QUESTION_AFTER = re.compile(r"(?:[,;]| -) (?:so )?(?:can|could|would|will) (?:you|u) ", re.IGNORECASE)


def in_prompt(prompt: str, before: str = "") -> list[Notice]:
    """`before` is the agent's previous reply."""
    statements = list(map(_before_question, _edges(_own_words(statements_in(prompt)))))
    notices = []
    free = 0
    for at in range(len(statements)):
        if at < free or not _is_meant(statements[at]):
            continue
        passage = [statements[at], *_sequel(statements, at)]
        opens = at == 0 or (at == 1 and statements[0].length < MIN_WORDS)
        if notice := _notice(passage, _lead_in(statements, at, free), before if opens else ""):
            notices.append(notice)
            free = at + len(passage)
    return list(dict.fromkeys(notices))


def spoken(prompt: str) -> str:
    """Without what was pasted, or is put in someone else's mouth."""
    kept, end = [], 0
    statements = statements_in(prompt)
    own = _own_words(statements)
    for statement in own:
        if statement.has(cues.HEARSAY):
            kept.append(prompt[end : statement.start])
            end = statement.end
    return "".join([*kept, prompt[end : statements[len(own)].start if len(own) < len(statements) else None]])


def _own_words(statements: list[Statement]) -> list[Statement]:
    """Nothing marks the end of a paste, so it is taken to run to the end."""
    for at, statement in enumerate(statements):
        if statement.length < 8 and statement.has(cues.BUG_REPORT):
            return []
        if ":" in statement.clauses and statement.has(ENGLISH.pasted) and not statement.has(cues.CLAIMED):
            return statements[:at]
        if statement.clauses.endswith(":") and (statement.has(cues.CLAIMED) or statement.has(cues.HEARSAY)):
            return statements[:at]
    return statements


def _edges(statements: list[Statement]) -> list[Statement]:
    """The middle of a very long prompt is most often pasted."""
    return statements if len(statements) <= 2 * EDGE else statements[:EDGE] + statements[-EDGE:]


def _before_question(statement: Statement) -> Statement:
    """As in "we picked Stripe, can you add it?"."""
    question = _QUESTION_AFTER.search(statement.masked) if "?" in statement.masked else None
    return statement.part(0, question.start()) if question else statement


def _is_meant(statement: Statement) -> bool:
    return not (statement.asks or statement.has(cues.DOUBTFUL))


def _is_aside(statement: Statement) -> bool:
    return cues.TASK.opens(statement.clauses) or not _is_meant(statement)


def _continues(statement: Statement, last: Statement) -> bool:
    together = statement.paragraph == last.paragraph or last.clauses.endswith(":")
    return together and not cues.NEW_TOPIC.opens(statement.clauses)


def _sequel(statements: Sequence[Statement], at: int) -> list[Statement]:
    first = statements[at]
    following = statements[at + 1 : at + 1 + MAX_SEQUELS]
    sequel = list(takewhile(lambda later: _continues(later, first) and not _is_aside(later), following))
    if sequel and (first.has(cues.DECIDED) or first.has(cues.DISPUTED)):
        return list(takewhile(lambda later: not later.has(cues.PREFERRED), sequel))
    return sequel


def _lead_in(statements: Sequence[Statement], at: int, free: int) -> list[Statement]:
    if at == free or not _continues(statements[at], statements[at - 1]) or _is_aside(statements[at - 1]):
        return []
    return [statements[at - 1]]


def _notice(passage: list[Statement], lead_in: list[Statement], before: str) -> Notice | None:
    kind = _kind(passage, before)
    if before and kind not in ("correction", "preference") and (choice := choice_in(passage, before, bool(kind))):
        return choice
    if not kind or sum(statement.length for statement in passage + lead_in) < MIN_WORDS:
        return None
    if cues.EVERYDAY.search(joined(passage)):
        return None
    text = quote([*passage, *lead_in])
    if kind == "decision":
        return Notice(kind, text, reason_in(passage), rejected_in(passage))
    return Notice(kind, text)


def _kind(passage: list[Statement], before: str) -> Kind | None:
    if _corrects(passage, before):
        return "correction"
    if _decides(passage):
        return "decision"
    return "preference" if _prefers(passage) else None


def _decides(passage: list[Statement]) -> bool:
    first, text = passage[0], joined(passage)
    if first.has(cues.DECIDED):
        return not first.has(cues.COSMETIC) and (not first.has(cues.SMALL) or first.has(cues.WIDE) or first.length > 12)
    if deliberated := cues.DELIBERATED.search(first.clauses):
        return cues.SETTLES.search(text[deliberated.end() :]) is not None
    if not first.has(cues.LEANING) or first.has(cues.COSMETIC) or first.has(cues.SMALL):
        return False
    if cues.COMPLAINS.search(text):
        return False
    return bool(cues.WIDE.search(text) or reason_in(passage) or rejected_in(passage))


def _prefers(passage: list[Statement]) -> bool:
    first, text = passage[0], joined(passage)
    if first.has(cues.PREFERRED) and (not cues.TASK.opens(first.clauses) or first.has(cues.LASTING)):
        return True
    if not cues.WISHED.search(text) or cues.BUILDS.opens(first.clauses) or cues.COMPLAINS.search(first.clauses):
        return False
    if first.has(cues.WISHED) and cues.LASTING.search(text):
        return True
    is_wish = first.has(cues.ABOUT_ME) or (first.has(cues.WISHED) and any(map(first.has, cues.PERSONAL)))
    return is_wish and sum(bool(sign.search(text)) for sign in cues.PERSONAL) > 1


def _corrects(passage: list[Statement], before: str) -> bool:
    denial_end = _denial_end(passage, before)
    if denial_end is None:
        return False
    text = joined(passage)
    truth = text[denial_end:]
    return len(truth.split()) >= MIN_WORDS and bool(cues.STATES.search(truth)) and not cues.COMPLAINS.search(text)


def _denial_end(passage: list[Statement], before: str) -> int | None:
    """Where what is true now may begin, if the passage denies something."""
    first = passage[0]
    if disputed := cues.DISPUTED.search(first.clauses):
        return disputed.end()
    if claimed := cues.CLAIMED.search(first.clauses):
        denied = cues.DENIED.search(joined(passage)[claimed.end() :])
        return claimed.end() + denied.start() if denied else None
    if first.has(cues.SUPERSEDED):
        return 0
    return 0 if before and _contradicts(passage, before[-MAX_CLAIM_CHARS:]) else None


def _contradicts(passage: list[Statement], claim: str) -> bool:
    first = passage[0]
    if "?" in claim or not first.has(cues.CONTRADICTS) or first.has(cues.COSMETIC) or first.has(cues.ORDERS):
        return False
    return (
        first.has(cues.REFERS_BACK)
        or bool(terms_of(claim) & terms_of(quote(passage)))
        or sum(one.length for one in passage) > 6
    )
