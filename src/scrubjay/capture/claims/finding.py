"""Pick out the sentences that state something lasting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scrubjay.capture.remember.sentences import HIDDEN, Sentence, sentences_in

from . import cues
from .cues import cue
from .grammar import ADVERBS, is_order, is_past, verb_in
from .lexicon import listed
from .reading import Reading
from .rivals import RIVALS
from .words import spelled_out

MAX_CHARS = 400
Sort = Literal["statement", "cue", "doubt", "remark", "other"]

_ASKS = re.compile(r"[?？¿]|[吗呢か]。?$")
_QUESTION = re.compile(
    r"^(?:(?:so|and|but|ok|also),? )?(?:why|how|whats?|which|who|where|(?:is|are|does|did|can|could"
    r"|should|would|will|shall|any)(?! not| \w+ (?:that|must|is|needs|can))|do (?:we|you|i)"
    r"|when (?:is|does|did|(?:we|you|i)(?![^,]*,)))\b",
    re.IGNORECASE,
)
_HEDGE = cue(
    r"maybe|perhaps|might|probably|possibly|wonder(?:ing)?|not sure|unsure|seems?|suppose|thinks|believes|reckons"
    r"|i (?:think|guess|suspect)|thinking (?:about|of)|consider(?:ing)?|evaluating|exploring|what if|tempted"
    r"|propos(?:al|ed?|ing)|suggest(?:ed|s|ion)?|(?:planning|(?:we|i) plan) to|eventually|some ?day|at some point"
    r"|next (?:year|quarter)|undecided|not (?:decided|approved)|no decision|for now|temporarily|hop(?:e|ing)|^todo:"
    r"|vielleicht|quizás?|tal vez|peut-être|может быть|возможно"
)
_INTENT = cue(
    r"(?<!that )could(?! not)|would|i can not|^if|(?:i|we) (?:will|want to|need to|should)|you should (?:get|see)"
    r"|(?:am|are|is) going to|let['’]s|^lets|let me(?! know)"
)
_PASSING = cue(
    r"this (?:time|once)|just once|right now|at the moment|so far|^here|for (?:this|that) (?!repo|project|codebase)\w+"
    r"|(?:tests?|checks?|specs?|suite|build|ci|lint|everything|all \d+|(?<!after )\d+) (?:(?:is|are|now|still|all) )*"
    r"(?:pass(?:e[sd]|ing)?|fail(?:s|ed|ing)?|green|red|succeed(?:s|ed))"
    r"(?! (?:if|when|on any|the|unless|above|below|over|under))"
    r"|(?<!after )\d+ (?:\w+ )?(?:errors?|warnings?|failures?|matches|insertions?|deletions?|remaining|left)"
    r"|took (?:about )?\d\S*|(?:on|at) line \d+|exit(?:ed with)? code|i am(?! on)"
    r"|^(?:ok,? )?(?:your|you are(?! (?:not )?allowed)|both|that one|someone|same|done|was|yes|thanks|sounds|looks)"
    r"|the \w* ?one in|^\d+ \w+ \w+ed"
)
_HABIT = cue(
    r"always|never|every|each|whenever|from (?:now|here) on|new rule|going forward|by default|any ?more|no longer"
)
_OCCASION = cue(r"any(?:thing)?|(?:before|after|when|by) \w+ing|before you|instead(?! of)|rather than")
_POINTING = cue(
    r"(?<!in )this|these(?! days)|those|here|it"
    r"|and (?:then|rerun|re-run|run|try|see|check|tell|show)|then|again|yet|for me|going"
)
_MANNER = cue(r"with|using|via|through|under|to (?:build|run|test|start|deploy)")
_RULE_VERBS = listed("use prefer avoid keep ask treat follow stop do stick indent")
_TASK_VERBS = listed("""
add bump change check clean convert create delete explain find fix get give go implement increase investigate look
lower make move raise read reduce refactor remove rename replace reread rerun restart revert review rewrite see set
show swap switch take tell try turn undo update upgrade verify walk
""")
_PRONOUNS = [["it"], ["this"], ["that"], ["they"]]
_NO_RULE = listed("i it that need idea problem other mind the")
_SPECIFIC = listed("the a an my that me us up some")
_FOLLOWS_ON = re.compile(r"(?:it|they|those|only|just|use them)\b", re.IGNORECASE)
_CODE = re.compile(r"[{};]$|[\w\])] (?:[-+:=!]?=|=>) |^(?:def|import|from|const|let|var|class|return|at) \S+(?:[(.]|$)")
_SETTING = re.compile(r"[\w. -]{4,60}(?: =|:) [\w.-]*\d[\w.%:-]*(?: \w+){0,2}")
# A reason may wish or wonder, where the statement does not.
_REASON = re.compile(r",? because .*")
_CONDITION = re.compile(r"^(?:when|whenever|since|once|after|before) (?!i )[^,]+, (?=.)")
_CHOICE = cue(r"instead of|rather than")
_SETS = cue(r"(?:please )?(?:set|change|raise|lower|bump|increase|reduce|switch|rename|upgrade|move|drop)")
_CLAUSE = re.compile(r"[,;:.!] | [-—–] ")
_WORD = re.compile(rf"[\w{HIDDEN}/#][\w{HIDDEN}./+#-]*")
_VALUE = re.compile(rf"[\d/{HIDDEN}]")
_VERBLESS = re.compile(r"[а-я] (?:[—–-] )?\d")
_FOREIGN_TASK = re.compile(
    r"[把请帮]|ください|して$|\b(?:bitte|por favor|stp|пожалуйста)\b|^[А-Яа-я]{3,}(?:[вн]ь|[аеи]й|[^аеиоуя]и) "
)


@dataclass(frozen=True)
class Claim:
    text: str
    announces: bool
    may_be_task: bool = False

    @property
    def may_correct(self) -> bool:
        """To try, check or start something with another value changes nothing that lasts."""
        text = spelled_out(self.text).lower()
        return not self.may_be_task or self.announces or bool(_SETS.match(text))

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.text[: 2 * MAX_CHARS])


def claims_in(text: str, is_note: bool = False) -> list[Claim]:
    """The statements and standing rules, as slices. A note was written to last, so it holds no passing remark."""
    sentences = [(sentence, _sort_of(sentence, is_note)) for sentence in sentences_in(text)]
    slices = (text[group[0].start : group[-1].end] for group in _passages(sentences))
    return [Claim(each, cues.announces(spelled_out(each))) for each in slices]


def lone_remark(text: str) -> list[Claim]:
    """For a brief text with no claim. "Set the limit to 60" is a task, yet it puts a limit of 30 out of date."""
    is_remark = {_sort_of(sentence, False) for sentence in sentences_in(text)} - {"cue"} == {"remark"}
    said = spelled_out(text := text.strip())
    # "Fix it now" says when, and tells of no change.
    is_task = said.lower().partition(" ")[0] in _TASK_VERBS
    announces = cues.announces(said.rstrip(".!").removesuffix(" now") if is_task else said)
    return [Claim(text, announces, not _SETTING.fullmatch(said.lower()))] if is_remark else []


def _passages(sentences: list[tuple[Sentence, Sort]]) -> Iterator[list[Sentence]]:
    at = 0
    while at < len(sentences):
        (first, sort), following = sentences[at], sentences[at + 1 : at + 2]
        if following and _belong_together(first, sort, *following[0]):
            yield [first, following[0][0]]
            at += 1
        elif sort == "statement":
            yield [first]
        at += 1


def _belong_together(first: Sentence, sort: Sort, second: Sentence, second_sort: Sort) -> bool:
    if second.breaks or second.end - first.start > MAX_CHARS or second_sort == "doubt":
        return False
    follows_on = bool(_FOLLOWS_ON.match(second.text))
    if sort == "cue":
        return second_sort == "statement" or follows_on
    if sort != "statement":
        return False
    # What is taken back is often put right in the next sentence.
    return follows_on or second_sort == "cue" or (second_sort == "statement" and _only_retracts(first.text))


def _only_retracts(text: str) -> bool:
    return cues.retracts(spelled_out(text)) and not _CLAUSE.search(text)


def _sort_of(sentence: Sentence, is_note: bool) -> Sort:
    if len(sentence.text) > MAX_CHARS or sentence.shown or sentence.text.endswith(":"):
        return "other"
    text = spelled_out(sentence.text).lower()
    if _ASKS.search(text) or _HEDGE.search(text):
        return "doubt"
    if not is_note and any(each.search(_REASON.sub("", text)) for each in (_QUESTION, _INTENT, _PASSING)):
        return "doubt"
    if cues.CORRECTION.search(text) and _is_bare(text):
        return "cue"
    if is_note and not cues.is_foreign(text):
        return "statement" if _WORD.findall(text)[1:] else "other"
    if _CODE.search(sentence.text):
        return "remark" if _SETTING.fullmatch(text) else "other"
    return "statement" if _states(text) else "other" if cues.is_foreign(text) else "remark"


def _is_bare(text: str) -> bool:
    rest = cues.CORRECTION.sub("", text)
    return len(_WORD.findall(rest)) < 4 and not any(_clause_states(clause, text) for clause in _CLAUSE.split(rest))


def _states(text: str) -> bool:
    if cues.is_foreign(text):
        return _gives_a_value(text)
    clauses = _CLAUSE.split(_CONDITION.sub("", cues.REPORTING.sub("", cues.CORRECTION.sub("", text)).lstrip(" ,:")))
    verdicts = (_clause_states(clause, text) for clause in clauses)
    if cues.retracts(text):
        return len(_WORD.findall(text)) > 5 or any(verdicts)
    if clauses[1:] and cues.CHANGE.search(text) and _clause_states(clauses[-1], text):
        return True
    is_a_remark = len(_WORD.findall(text)) < 4 or "again" in _WORD.findall(text.rstrip("."))
    return next((verdict for verdict in verdicts if verdict is not None), not is_a_remark)


def _gives_a_value(text: str) -> bool:
    """Beyond English, only a changed value can be noticed."""
    valued = _VALUE.search(text) or not RIVALS.keys().isdisjoint(re.findall("[a-z]+", text))
    return bool(
        valued and (cues.FOREIGN_VERB.search(text) or _VERBLESS.search(text)) and not _FOREIGN_TASK.search(text)
    )


def _clause_states(clause: str, sentence: str) -> bool | None:
    """None leaves it to the next clause."""
    words = [word.rstrip(".") for word in _WORD.findall(clause)]
    if len(words) < 2:
        return None
    if words[0] in {"no", "never", "always"} and len(words) > 2 and words[1] not in _NO_RULE:
        return not is_past(words[-1 if words[0] == "no" else 1])
    verb = verb_in(words)
    if verb is not None and is_order(words, verb):
        return _is_rule(words[verb:], sentence)
    if verb is None or _tells_of_the_past(words, verb):
        return True if len(words) > 2 and cues.CHANGE.search(clause) and words[1] != "the" else None
    return _is_fact(words, verb)


def _is_fact(words: list[str], verb: int) -> bool | None:
    if [word for word in words[:verb] if word not in ADVERBS] in _PRONOUNS:
        return len(words) > 4 and words[verb + 1 : verb + 2] in (["fine"], ["ok"], ["okay"], ["forbidden"])
    return len(words) > 2 or None


def _tells_of_the_past(words: list[str], verb: int) -> bool:
    perfect = words[verb] in {"has", "have"} and any(is_past(word) for word in words[verb + 1 : verb + 2])
    return perfect or is_past(words[verb]) or words[verb] in {"was", "were", "did", "had"}


def _is_rule(words: list[str], sentence: str) -> bool:
    verb, following = words[0], "".join(words[1:2])
    if following in {"", "mind"} or following.isdigit():
        return verb == "use" and len(words) > 2
    if _HABIT.search(sentence) or (_OCCASION.search(sentence) and not (verb in _TASK_VERBS and following in _SPECIFIC)):
        return True
    if _POINTING.search(" ".join(words)):
        return False
    if verb in _RULE_VERBS or (_CHOICE.search(sentence) and verb not in _TASK_VERBS):
        return len(words) > 2 or verb == "use"
    general = following not in _SPECIFIC or (following == "the" and bool(_MANNER.search(sentence)))
    return verb not in _TASK_VERBS and len(words) > 2 and general
