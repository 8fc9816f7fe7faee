"""Find, in a decision's own words, why it was made and what it was made against."""

import re
from collections.abc import Sequence

from scrubjay.capture.remember.language import Words

from .prose import Statement

_BECAUSE = re.compile(
    r"(?:\b(?:because|since(?! (?:last|\d))|given that|due to|so that|bc|cuz|coz|(?:the )?reason(?: is| being|:))"
    r"|, (?:as|cause)(?= (?:it|we|they|the|that|there|i)\b)|\b(?=to (?:avoid|keep|save|prevent) ))[ :]*+",
    re.IGNORECASE,
)
_APPENDED = re.compile(r"(?:[,;:—–]| -) ?(?=[a-z\d])", re.IGNORECASE)
_AGAINST = re.compile(
    r"(?:\b(?:instead of|rather than|in (?:place|preference) (?:of|to)|as opposed to|(?:decided|ruled) (?:against|out)"
    r"|(?<!\bit )(?<!all )over(?! (?:to|time|with|https?|ssh|tls|the (?:weekend|network|wire))\b)"
    r"|(?:and|but) not|dropping|ditching|away from|rejected|considered|passed on|preferred \w+ to)"
    r"|(?:,|\s-|[—–(]) ?(?:not|no(?! (?:one|need|point)\b))) ++",
    re.IGNORECASE,
)
_PHRASE_END = re.compile(
    r"[,;:(—–)]|[.!?]++(?:\s|\Z)| - | (?:because|since|as|so|for|which|but|in favou?r|and (?:no|not|go|use|we|i))\b|\Z",
    re.IGNORECASE,
)
EXPLAINS = Words(
    r"\w+iest|(?:simpl|cheap|fast|saf|small|clean|light|easi)(?:er|est)|overkill|enough|already|nobody|no one|too \w+"
    r"|(?:dont|do not|doesnt|does not) (?:want|need)|not worth|no (?:need|reason|point|second|extra)|matters?|deciding"
    r"|cant|less|fewer|better|cheap|costs?|knows?|avoids?|saves?|keeps|never got|can live with|cant afford"
    r"|^(?:we|they|it) (?:only )?(?:have|has|need|needs|do|get|gives?|lets|means)|^there (?:is|are)"
)


def reason_in(passage: Sequence[Statement]) -> str | None:
    """`passage` opens with the sentence that decides."""
    for statement in passage:
        if because := _BECAUSE.search(statement.masked):
            return _trimmed(statement.text[because.end() :])
    for joint in _APPENDED.finditer(passage[0].masked):
        rest = passage[0].masked[joint.end() :].lower().replace("'", "")
        if EXPLAINS.search(rest.partition(", ")[0]) or (joint[0][0] == ":" and _rejects_before(passage[0], joint)):
            return _trimmed(passage[0].text[joint.end() :])
    return next((_trimmed(statement.text) for statement in passage[1:] if statement.has(EXPLAINS)), None)


def _rejects_before(statement: Statement, joint: re.Match[str]) -> bool:
    return _AGAINST.search(statement.masked, 0, joint.start()) is not None


def rejected_in(passage: Sequence[Statement]) -> str | None:
    for statement in passage[:2]:
        because = _BECAUSE.search(statement.masked)
        against = _AGAINST.search(statement.masked, 0, because.start() if because else len(statement.masked))
        if against and (end := _PHRASE_END.search(statement.masked, against.end())):
            return _trimmed(statement.text[against.end() : end.start()])
    return None


def _trimmed(text: str) -> str | None:
    return text.strip().rstrip(".!,;: ") or None
