"""Notice that the developer took up a proposal, or picked one of the options that the agent had put."""

import re
from collections.abc import Sequence

from scrubjay.capture.remember.language import Words

from .grounds import reason_in, rejected_in
from .notice import Notice
from .prompt_cues import COSMETIC, EVERYDAY, TASK
from .prose import MAX_CHARS, Statement, joined, paragraphs_of, quote, statements_in, terms_of

MAX_OFFER_CHARS = 3000
MAX_ANSWER_CHARS = 250

OFFERS = Words(
    r"(?:two|three|four|few|couple of|several|\d) (?:\w+ )?(?:ways|options|routes|approaches|choices|candidates"
    r"|alternatives|possibilities|designs|paths|strategies)|^options|option [a1]|\Aa$|\Aa\.|^alternatively|either"
    r"|which (?:\w+ ){0,2}(?:do|would|should|shall)|which(?: one| way)?$|your call|up to you|(?:any|a) preference"
    r"|(?:we|i|you) (?:can|could) ~or|(?:should|shall|do you want|would you|want me|prefer) ~or"
)
PROPOSES = Words(
    r"i(?: would)? (?:suggest|recommend|propose|lean|favou?r|vote)"
    r"|i would (?:go|use|keep|store|put|make|pick|move|drop)"
    r"|my (?:\w+ )?(?:suggestion|recommendation|proposal|pick|vote|preference)|^(?:proposal|recommendation)"
    r"|(?:i think )?we should|(?:how|what) about|(?:we|i) could (?:use|switch|move|store|adopt|drop"
    r"|standardi[sz]e|keep)"
    r"|(?:shall|should) (?:we|i) (?:use|switch|adopt|drop|standardi[sz]e|store|make (?:that|this|it) the|go with)"
    r"|(?:one|a good|the usual) (?:approach|option|way) (?:is|would be)"
    r"|i would (?!need|have|like|expect|guess)\w+ ~rather"
    r"|the (?:convention|standard|default|rule)$|(?:cleanest|simplest|best|better) (?:\w+ )?(?:is|would be)"
)
# The next step of the work, which matters to nobody once it is taken.
CHORE = Words(
    r"(?:i|to|we|suggest|recommend|or|could|can|should) (?:just |also )?(?:re)?(?:run|commit|push|past|show|print|check"
    r"|look|start|try|tri|read|open|stash|bas|squash|revert|wait|continu|stop|investigat|debug|dig|install|summari[sz]"
    r"|explain|fix|clear|test)(?:e|[nmt]?ing)?(?! (?:it|them|\w+) (?:as|in|on|inside)\b)"
    r"|(?<!-)first(?: or|$)|(?:now|next|later) or|(?:same|this|separate|one) (?:commit|pr)|did you mean|which file"
    r"|tak(?:e|ing) a look|summary|full list|(?:say|read|called|named) §"
    r"|(?:add|adding|write|writing|update|updating) (?:an? |the |some )?(?:tests?|readme|docs|\w+ check"
    r"|docstring|comment)"
)
NEEDS_WORK = Words(r"(?:ways|options|routes|approaches) (?:to|for|of)")
AGREES = Words(
    r"\A(?:(?:ok|okay|alright|hm+|well)\n)?(?:yes|yep|yeah|yup|ya|sure|ok|okay|agreed?|i agree|approved|deal|lgtm|\+1"
    r"|(?:that )?(?:sounds|seems|looks) (?:good|right|great|fine|sensible|reasonable|like a plan)|(?:that )?makes sense"
    r"|(?:that )?works(?: for me)?$|(?:that is )?fine|good (?:idea|call|plan)|perfect|go (?:ahead|for it)|ship it"
    r"|(?:lets )?(?:do|go with) (?:it|that|this|your)|i like (?:it|that)|love it|sold|make it so)"
)
DEMURS = Words(
    r"\A(?:no|nope|nah|neither|none|wait|hold on|hang on|stop|never ?mind|nvm|thanks|both)|but (?:not|first|no|before)"
    r"|not yet|later|you (?:pick|choose|decide)|whichever|up to you|tell me|explain|instead|is (?:down|broken|failing)"
)
_PLACES = {
    **dict.fromkeys(("first", "1st", "former", "1", "a", "one"), 0),
    **dict.fromkeys(("second", "2nd", "2", "b", "two"), 1),
    **dict.fromkeys(("third", "3rd", "3", "c", "three"), 2),
    **dict.fromkeys(("fourth", "4th", "4", "d"), 3),
    **dict.fromkeys(("last", "latter"), -1),
}
_PICK = Words(
    r"(?<!not )(?<!not the )(?:(?:option|number|approach|plan|route) #?([1-4a-d]|one|two|three)"
    r"|(?:^|the )(first|second|third|fourth|last|1st|2nd|3rd|4th|former|latter)"
    r"(?= (?:one|option|approach|way|route|please|is|sounds)|$)"
    r"|(?:^|(?:with|do|take|pick|for|go) )#?([1-4a-d])(?=$|:| please| it is| then| because| sounds| is (?:fine|good)))"
)
_LABEL = re.compile(r"(?<!\S)\(?[a-d1-4]\) ")
_OPTION = re.compile(r"\W*+(?:(?:option|approach) [a-d1-4]\b|[a-d][.):])", re.IGNORECASE)
_NUMBER = re.compile(r"\s*+([1-4])[.)] ")


def choice_in(answer: Sequence[Statement], before: str, stands_alone: bool) -> Notice | None:
    """`answer` opens the prompt. If it stands alone as a decision, it needs the agent's words only for a number."""
    if answer[0].has(DEMURS):
        return None
    place = _place(answer[0])
    if stands_alone and place is None:
        return None
    offer = statements_in(before)
    offer = [statement for statement in offer if statement.end > len(before) - MAX_OFFER_CHARS]
    if offering := [statement for statement in offer if statement.has(OFFERS)]:
        picked = (
            _pick(answer, offer, offering, place)
            if _matters(offering + [last for last in offer[-1:] if last.asks])
            else None
        )
        if picked:
            return picked
    return _agreement(answer, offer, bool(offering)) if answer[0].has(AGREES) else None


def is_answer(statement: Statement) -> bool:
    return (statement.has(AGREES) and statement.length <= 8) or _place(statement) is not None


def _place(answer: Statement) -> int | None:
    if number := _NUMBER.fullmatch(answer.source, 0, answer.start):
        return None if "\n" in answer.source.strip() else _PLACES[number[1]]
    pick = _PICK.search(answer.clauses)
    return _PLACES[pick[pick.lastindex or 0]] if pick else None


def _matters(offer: Sequence[Statement]) -> bool:
    text = joined(offer)
    is_chore = CHORE.search(text) and not NEEDS_WORK.search(text)
    return not (is_chore or COSMETIC.search(text) or EVERYDAY.search(text))


def _options(offer: Sequence[Statement]) -> list[list[Statement]]:
    """The last list, or else the labelled parts of one sentence."""
    paragraphs = [list(paragraph) for paragraph in paragraphs_of(offer)]
    if len(labelled := [at for at, statement in enumerate(offer) if _OPTION.match(statement.text)]) > 1:
        return [[offer[at + (offer[at].length < 3 and at + 1 < len(offer))]] for at in labelled]
    items: list[list[Statement]] = []
    for paragraph in reversed(paragraphs):
        if paragraph[0].listed:
            items.insert(0, [statement for statement in paragraph if not statement.asks] or paragraph)
        elif items:
            break
    return items or next(filter(None, map(_labelled_parts, offer)), [])


def _labelled_parts(statement: Statement) -> list[list[Statement]]:
    labels = list(_LABEL.finditer(statement.masked))
    ends = [label.start() for label in labels[1:]] + [len(statement.masked)]
    parts = []
    for label, end in zip(labels, ends, strict=False):
        masked = statement.masked[label.end() : end].rstrip().removesuffix(" or").rstrip(",;.? ")
        parts.append([statement.part(label.end(), label.end() + len(masked))])
    return parts if len(parts) > 1 else []


def _pick(
    answer: Sequence[Statement], offer: Sequence[Statement], offering: list[Statement], place: int | None
) -> Notice | None:
    options = _options(offer)
    named = terms_of(answer[0].text.partition(", ")[0])
    if place is None and TASK.opens(answer[0].clauses) and answer[0].length > 8:
        return None
    if len(options) < 2:
        told = [statement for statement in offer if named & terms_of(statement.text)]
        is_picked = place is not None or (told and answer[0].clauses.partition("\n")[0].count(" ") < 10)
        return _decision(answer, [*told[:1], offering[0]], None) if is_picked else None
    place = _best_match(named, options) if place is None else place
    if place is None or place >= len(options):
        return None
    others = [option[0] for option in options if option is not options[place]]
    topic = [] if offering[0].asks and offering[0].start > options[0][0].start else offering[:1]
    is_part = topic and topic[0].start <= options[place][0].start < topic[0].end
    return _decision(answer, topic if is_part else [*options[place][:2], *topic], quote(others) or None)


def _best_match(named: set[str], options: list[list[Statement]]) -> int | None:
    scores = [len(named & terms_of(option[0].text)) for option in options]
    return scores.index(max(scores)) if scores.count(max(scores)) == 1 else None


def _agreement(answer: Sequence[Statement], offer: Sequence[Statement], has_options: bool) -> Notice | None:
    """A bare yes to a choice of options picks nothing, unless the agent had said which it would take."""
    proposals = [at for at, statement in enumerate(offer) if statement.has(PROPOSES)]
    if not proposals or (has_options and "could" in offer[proposals[-1]].clauses):
        return None
    at = next((at for at in reversed(proposals) if not offer[at].asks), proposals[0])
    proposal = [offer[at], *(later for later in offer[at + 1 : at + 2] if not later.asks)]
    if not _matters(proposal[:1]) or (offer[-1].asks and not _matters(offer[-1:])) or len(offer) - at > 6:
        return None
    return _decision(answer, proposal, rejected_in(proposal), reason_in(proposal))


def _decision(
    answer: Sequence[Statement], offered: Sequence[Statement], rejected: str | None, reason: str | None = None
) -> Notice | None:
    said = quote(answer, MAX_ANSWER_CHARS)
    meant = quote(offered, MAX_CHARS - len(said) - 1)
    if not meant:
        return None
    text = f"{meant}\n{said}".strip()
    return Notice("decision", text, reason_in(answer) or reason, rejected or rejected_in(answer), accepted=True)
