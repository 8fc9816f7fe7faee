"""Pick out the sentences that state something lasting."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scrubjay.capture.remember.sentences import HIDDEN, Sentence, sentences_in

from . import cues
from .cues import cue
from .grammar import ADVERBS, is_order, is_past, verb_in
from .lexicon import listed
from .reading import Reading
from .words import spelled_out

MAX_CHARS = 400
Sort = Literal["statement", "cue", "doubt", "other"]

_QUESTION = re.compile(
    r"[?？¿]|[吗呢か]。?$|^(?:(?:so|and|but|ok|also),? )?(?:why|how|whats?|which|who|where|(?:is|are|does|did|can|could"
    r"|should|would|will|shall|any)(?! not| \w+ (?:that|must|is|needs))|(?:do|when) (?:we|you|i|is|does|did))\b",
    re.IGNORECASE,
)
_DOUBT = cue(
    r"maybe|perhaps|might|probably|possibly|(?<!that )could(?! not)|would|wonder(?:ing)?|not sure|unsure|i (?:think|guess)"
    r"|thinking (?:about|of)|consider(?:ing)?|evaluating|exploring|propos(?:al|ed?|ing)|suggest(?:ed|s|ion)?|what if"
    r"|plan(?:ning|s)? to|eventually|some ?day|at some point|one day|hop(?:e|ing)|(?:i|we) (?:will|want|need to|should)|you should (?:get|see)|i (?:suspect|can not)"
    r"|(?:am|are|is) going to|next (?:year|quarter)|undecided|not (?:decided|approved)|no decision|seems?|suppose"
    r"|let['’]?s|let me(?! know)|todo|tempted|^if|vielleicht|quizás?|tal vez|peut-être|может быть|возможно"
)
_PASSING = cue(
    r"for now|this (?:time|once)|just once|temporarily|right now|at the moment|so far|for (?:this|that) \w+|^here"
    r"|(?:tests?|checks?|specs?|suite|build|ci|lint|everything|all \d+|\d+) (?:(?:is|are|now|still|all) )*"
    r"(?:pass(?:e[sd]|ing)?|fail(?:s|ed|ing)?|green|red|succeed(?:s|ed))(?! (?:if|when|on any|the|unless))"
    r"|\d+ (?:\w+ )?(?:errors?|warnings?|failures?|matches|insertions?|deletions?|remaining|left)"
    r"|(?:on|at) line \d+|exit(?:ed with)? code|i am(?! on)"
)
_HABIT = cue(
    r"always|never|every|each|whenever|any(?:thing)?|from now on|going forward|by default|as a rule|any ?more|no longer"
    r"|(?:before|after|when|by) \w+ing|before you|instead|rather than"
)
_POINTING = cue(
    r"(?<!in )this|these|those|here|it|and (?:then|rerun|re-run|run|try|see|check|tell|show)|then|again|yet|pls|for me"
)
_MANNER = cue(r"with|using|via|through|under|to (?:build|run|test|start|deploy)")
# "Updated the README" is a piece of work. "Moved the docs to the wiki" leaves a fact behind.
_LASTING = cue(
    r"to|from|with|for|in|into|off|out|now|instead|longer|any ?more|gone|lifted|stopped|actually|redefined"
    rf"|(?:{cues.DROPPED})(?! (?:\d+|one|two|three|four|five|an?|both|it|them)\b)"
)
_RULE_VERBS = listed("use prefer avoid keep ask treat follow stop do stick indent")
_TASK_VERBS = listed(
    "walk review reread add bump change check clean convert create delete explain find fix get give go implement increase investigate look"
    " lower make move raise read reduce refactor remove rename replace rerun restart revert rewrite see set show swap"
    " switch take tell try turn undo update upgrade verify"
)
_PRONOUNS = [["it"], ["this"], ["that"], ["they"]]
_LIKING = listed("prefer like love hate dislike use always never")
_SPECIFIC = listed("the a an my that me us up some")
_FOLLOWS_ON = re.compile(r"(?:it|they|those|only|just|use them)\b", re.IGNORECASE)
_CODE = re.compile(r"[{};]$|[\w\])] (?:[-+:=!]?=|=>) |^(?:def|import|from|const|let|var|class|return|at) \S+(?:[(.]|$)")
_CLAUSE = re.compile(r"[,;:.!] | [-—–] ")
_WORD = re.compile(rf"[\w{HIDDEN}/#][\w{HIDDEN}./+#-]*")
_FOREIGN_TASK = re.compile(
    r"[把请帮]|ください|して$|\b(?:bitte|por favor|stp|пожалуйста)\b|^[А-Яа-я]{3,}(?:[вн]ь|[аеи]й|[^аеиоуя]и) "
)


@dataclass(frozen=True)
class Claim:
    text: str
    announces: bool

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.text[: 2 * MAX_CHARS])


def claims_in(text: str) -> list[Claim]:
    """The statements and standing rules. Each claim's text is a slice."""
    spans: list[tuple[int, int]] = []
    last: Sentence | None = None
    last_sort: Sort = "other"
    for sentence in sentences_in(text):
        sort = _sort_of(sentence)
        near = last is not None and sentence.breaks == 0 and sentence.end - last.start <= MAX_CHARS
        if last and near and last_sort == "cue" and sort != "doubt" and (sort != "other" or _goes_on(sentence)):
            spans.append((last.start, sentence.end))
            sort = "statement"
        elif near and last_sort == "statement" and sort != "doubt" and _goes_on(sentence):
            spans[-1] = spans[-1][0], sentence.end
            sort = "other"
        elif sort == "statement":
            spans.append((sentence.start, sentence.end))
        last, last_sort = sentence, sort
    return [Claim(text[start:end], cues.announces(spelled_out(text[start:end]))) for start, end in spans]


def _goes_on(sentence: Sentence) -> bool:
    return bool(_FOLLOWS_ON.match(sentence.text))


def _sort_of(sentence: Sentence) -> Sort:
    if len(sentence.text) > MAX_CHARS or sentence.shown or sentence.text.endswith(":") or _CODE.search(sentence.text):
        return "other"
    text = spelled_out(sentence.text).lower()
    if _QUESTION.search(text) or _DOUBT.search(text) or _PASSING.search(text):
        return "doubt"
    if cues.CORRECTION.search(text) and len(_WORD.findall(cues.CORRECTION.sub("", text))) < 4 and _is_bare(text):
        return "cue"
    return "statement" if _states(text) else "other"


def _is_bare(text: str) -> bool:
    rest = cues.CORRECTION.sub("", text)
    return not any(_clause_states(clause, text) for clause in _CLAUSE.split(rest))


def _states(text: str) -> bool:
    if cues.is_foreign(text):
        return bool(cues.FOREIGN_STATEMENT.search(text)) and not _FOREIGN_TASK.search(text)
    verdicts = (_clause_states(clause, text) for clause in _CLAUSE.split(cues.CORRECTION.sub("", text)))
    if cues.retracts(text):
        return len(_WORD.findall(text)) > 5 or any(verdicts)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _clause_states(clause: str, sentence: str) -> bool | None:
    """None leaves it to the next clause."""
    words = [word.rstrip(".") for word in _WORD.findall(clause)]
    if len(words) < 2:
        return None
    if words[0] == "no" and len(words) > 2 and words[1] not in {"i", "it", "that", "need", "idea", "problem", "other"}:
        return not is_past(words[-1])
    if (verb := verb_in(words)) is None:
        return True if len(words) > 2 and _LASTING.search(clause) and cues.CHANGE.search(clause) else None
    if is_order(words, verb):
        return _is_rule(words[verb:], sentence)
    if _tells_of_the_past(words, verb):
        return True if _LASTING.search(sentence) and cues.announces(sentence) else None
    subject = [word for word in words[:verb] if word not in ADVERBS]
    if subject in _PRONOUNS:
        return len(words) > 4 and words[verb + 1 : verb + 2] in (["fine"], ["ok"], ["okay"], ["forbidden"])
    if subject == ["i"] and _LIKING.isdisjoint(words):
        return None
    return True if len(words) > 2 else None


def _tells_of_the_past(words: list[str], verb: int) -> bool:
    perfect = words[verb] in {"has", "have"} and any(is_past(word) for word in words[verb + 1 : verb + 2])
    return perfect or is_past(words[verb]) or words[verb] in {"was", "were", "did", "had"}


def _is_rule(words: list[str], sentence: str) -> bool:
    verb, following = words[0], "".join(words[1:2])
    if _HABIT.search(sentence) and not (verb in _TASK_VERBS and sentence.count("instead")) and following != "mind":
        return bool(following)
    if _POINTING.search(" ".join(words)) or not following:
        return False
    if verb in _RULE_VERBS:
        return len(words) > 2 or verb == "use"
    return verb not in _TASK_VERBS and len(words) > 2 and (following not in _SPECIFIC or bool(_MANNER.search(sentence)))
