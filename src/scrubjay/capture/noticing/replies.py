"""Notice decisions, fixes, changes and discoveries in the agent's last message of a turn."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from . import reply_cues as cues
from .answers import is_answer
from .grounds import reason_in, rejected_in
from .notice import Notice
from .prompt_cues import EVERYDAY
from .prose import Statement, joined, paragraphs_of, quote, statements_in, terms_of
from .turn import Turn

MAX_NOTICES = 5
MIN_WORDS = 4
# How many sentences into a reply a cause may be told without being called one.
OPENING = 3
SIGNS_NEEDED = 2
# How many words in common with what the prompt settled make a notice a repeat of it.
ECHOES = {"decision": 1, "change": 1, "discovery": 3}

Found = tuple[Notice, Sequence[Statement]]


def in_reply(reply: str, prompt: str = "", edited: bool | None = None) -> list[Notice]:
    """`edited` is whether the turn changed a file or ran a command, or None if that is unknown."""
    turn = Turn(prompt, edited, statements_in(reply))
    free = [statement for statement in turn.told if not statement.asks]
    notices = []
    for find in _decisions, _fixes, _changes, _discoveries:
        for notice, used in list(islice(find(free, turn), MAX_NOTICES)):
            free = [statement for statement in free if statement not in used]
            if not _repeats_prompt(notice, turn):
                notices.append(notice)
    return list(dict.fromkeys(notices))[:MAX_NOTICES]


def _repeats_prompt(notice: Notice, turn: Turn) -> bool:
    if notice.kind == "decision" and turn.asked and is_answer(turn.asked[0]) and not turn.delegates:
        return True
    return notice.kind in ECHOES and len(turn.settled & terms_of(notice.text)) >= ECHOES[notice.kind]


def _sequel(statements: Sequence[Statement], at: int, count: int) -> list[Statement]:
    """What goes on from a sentence, short of a new point or a report that the tests pass."""
    first = statements[at]

    def continues(later: Statement) -> bool:
        together = later.paragraph == first.paragraph or first.clauses.endswith(":")
        return together and not cues.ROUTINE.opens(later.clauses) and not later.has(cues.CHOSE)

    return list(takewhile(continues, statements[at + 1 : at + 1 + count]))


def _decisions(statements: Sequence[Statement], turn: Turn) -> Iterator[Found]:
    free = 0
    for at in range(len(statements)):
        passage = _choice(statements, at, turn) if at >= free else []
        if passage and not passage[0].has(cues.TRIFLE) and not passage[0].has(EVERYDAY):
            yield Notice("decision", quote(passage), reason_in(passage), rejected_in(passage)), passage
            free = at + 2


def _choice(statements: Sequence[Statement], at: int, turn: Turn) -> list[Statement]:
    """The sentence that makes a choice comes first, then what names or explains it."""
    statement = statements[at]
    chose = statement.has(cues.CHOSE)
    if chose or statement.has(cues.USED):
        passage = [statement, *_sequel(statements, at, 1)]
        grounds = bool(reason_in(passage)) + bool(rejected_in(passage))
        if grounds + (chose or turn.delegates) > 1:
            return passage
    if statement.has(cues.WEIGHED) or (turn.delegates and statement.has(cues.COMPARED) and turn.did_work):
        return [statement, *statements[max(at - 1, 0) : at]]
    return []


def _fixes(statements: Sequence[Statement], turn: Turn) -> Iterator[Found]:
    if turn.edited is False:
        return
    untold = _unnamed_cause(statements, turn)
    free = 0
    for at, statement in enumerate(statements):
        if at < free or not (at == untold or (statement.has(cues.CAUSE) and not statement.has(cues.NO_CAUSE))):
            continue
        if (passage := _with_remedy(statements, at)) and turn.did_work and not turn.is_lesson:
            yield Notice("fix", quote(passage)), passage
            free = at + len(passage) + OPENING


def _unnamed_cause(statements: Sequence[Statement], turn: Turn) -> int | None:
    """A reply to a complaint often opens with the story of what went wrong, without calling it the cause."""
    for at, statement in enumerate(statements[:OPENING]):
        if statement.length < MIN_WORDS or cues.OWN_WORK.opens(statement.clauses):
            continue
        if statement.has(cues.PRESENT):
            return None
        if _is_story(statement, statements[at + 1 : at + OPENING], turn):
            return None if statement.has(cues.NO_CAUSE) or statement.has(cues.SLIP) else at
    return None


def _is_story(statement: Statement, after: Sequence[Statement], turn: Turn) -> bool:
    signs = statement.has(cues.CONSEQUENCE) + statement.has(cues.DEFECT)
    if not statement.has(cues.NARRATED):
        return signs > 0 and any(later.has(cues.MENDED) for later in after) and turn.names_trouble
    if statement.has(cues.OVERHAULED):
        return False
    if not signs:
        return any(later.has(cues.MENDED) for later in after) and turn.is_complaint
    return signs == 2 or turn.is_complaint


def _with_remedy(statements: Sequence[Statement], at: int) -> list[Statement]:
    """The cause, down to the sentence that says what was done about it."""
    lead_in = [earlier for earlier in statements[max(at - 1, 0) : at] if earlier.length >= MIN_WORDS]
    for end in range(at + 1, min(at + 5, len(statements))):
        if statements[end].has(cues.MISHAP):
            return []
        if statements[end].length > 1 and (statements[end].has(cues.REMEDY) or statements[end].has(cues.WORKS)):
            return [statements[at], statements[end], *statements[at + 1 : end], *lead_in]
    is_fixed = any(statement.has(cues.REMEDY) for statement in statements[max(at - 2, 0) : at + 1])
    return [statements[at], *lead_in, *_sequel(statements, at, 1)] if is_fixed else []


def _changes(statements: Sequence[Statement], turn: Turn) -> Iterator[Found]:
    """One piece of work is told in many sentences, so only the first that shows its reach is taken."""
    if turn.edited is False:
        return
    for at, statement in enumerate(statements):
        if not _tells_change(statement):
            continue
        effects = [later for later in statements[at + 1 : at + 4] if later.has(cues.REACH)]
        if (effects or _reaches_far(statement) or turn.is_rework) and turn.did_work and not turn.is_lesson:
            context = [*effects, *_told_before(statements, at), *_sequel(statements, at, 1)]
            passage = [statement, *(other for other in context if not other.has(cues.FOUND))]
            yield Notice("change", quote(passage)), passage
            return


def _tells_change(statement: Statement) -> bool:
    is_told = statement.has(cues.OVERHAULED) or statement.has(cues.ALTERED)
    return is_told and not statement.has(cues.TRIFLE) and not statement.has(cues.NOT_DONE)


def _reaches_far(change: Statement) -> bool:
    is_structural = change.has(cues.STRUCTURE) and change.has(cues.SUPPLANTED)
    return is_structural or change.has(cues.OVERHAULED) or change.has(cues.REACH)


def _told_before(statements: Sequence[Statement], at: int) -> list[Statement]:
    earlier = statements[max(at - 1, 0) : at]
    return [one for one in earlier if one.paragraph == statements[at].paragraph and one.has(cues.ALTERED)]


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
    if not announced and (len(text) < 60 or not (turn.is_inquiry or "silently" in text or cues.REMARKED.search(text))):
        return []
    facts = [statement for statement in paragraph if _is_fact(statement)]
    text = joined(facts)
    if len(text.split()) < 2 * MIN_WORDS or turn.failed or any(first.has(cues.GUESSED) for first in paragraph[:2]):
        return []
    signs = sum(sign.search(text) is not None for sign in cues.SIGNS)
    is_ours = announced or turn.edited or cues.OURS.search(text)
    return facts if is_ours and signs + SIGNS_NEEDED * announced >= SIGNS_NEEDED else []


def _is_fact(statement: Statement) -> bool:
    is_report = cues.ROUTINE.opens(statement.clauses) or statement.has(cues.UNTOUCHED) or statement.has(cues.PRESENT)
    return not (is_report or statement.has(cues.GUESSED) or statement.has(cues.MISHAP))
