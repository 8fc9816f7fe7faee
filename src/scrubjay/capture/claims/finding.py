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
Sort = Literal["statement", "cue", "doubt", "other"]

_QUESTION = re.compile(
    r"[?？¿]|[吗呢か]。?$|^(?:(?:so|and|but|ok|also),? )?(?:why|how|whats?|which|who|where|(?:is|are|does|did|can|could"
    r"|should|would|will|shall|any)(?! not| \w+ (?:that|must|is|needs))|(?:do|when) (?:we|you|i|is|does|did))\b",
    re.IGNORECASE,
)
_DOUBT = cue(
    r"maybe|perhaps|might|probably|possibly|(?<!that )could(?! not)|would|wonder(?:ing)?|not sure|unsure|seems?|suppose"
    r"|thinks|believes|reckons|assumes|i (?:think|guess|suspect|can not)"
    r"|thinking (?:about|of)|consider(?:ing)?|evaluating|exploring|what if|^if"
    r"|propos(?:al|ed?|ing)|suggest(?:ed|s|ion)?|plan(?:ning|s)? to|eventually|some ?day|at some point|one day|todo"
    r"|hop(?:e|ing)|(?:i|we) (?:will|want(?! you)|need to|should)|you should (?:get|see)|(?:am|are|is) going to"
    r"|next (?:year|quarter)|undecided|not (?:decided|approved)|no decision|let['’]?s|let me(?! know)|tempted"
    r"|vielleicht|quizás?|tal vez|peut-être|может быть|возможно"
)
_PASSING = cue(
    r"for now|this (?:time|once)|just once|temporarily|right now|at the moment|so far|for (?:this|that) \w+|^here"
    r"|(?:tests?|checks?|specs?|suite|build|ci|lint|everything|all \d+|\d+) (?:(?:is|are|now|still|all) )*"
    r"(?:pass(?:e[sd]|ing)?|fail(?:s|ed|ing)?|green|red|succeed(?:s|ed))(?! (?:if|when|on any|the|unless))"
    r"|\d+ (?:\w+ )?(?:errors?|warnings?|failures?|matches|insertions?|deletions?|remaining|left)"
    r"|(?:on|at) line \d+|exit(?:ed with)? code|i am(?! on)"
    r"|^(?:ok,? )?(?:your|you are|both|that one|someone|same|done|was|yes|sounds|looks)|the \w* ?one in|^\d+ \w+ \w+ed"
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
# "Updated the README" is a piece of work. "Moved the docs to the wiki" leaves a fact behind.
_LASTING = cue(
    r"to|from|with|for|in|on|under|into|off|out|over|now|instead|longer|any ?more"
    r"|gone|lifted|stopped|actually|redefined"
    rf"|turns out|(?:{cues.DROPPED}|{cues.SWAPPED})(?! (?:\d+|one|two|three|four|five|an?|both|it|them)\b)"
)
_RULE_VERBS = listed("use prefer avoid keep ask treat follow stop do stick indent")
_TASK_VERBS = listed("""
add bump change check clean convert create delete explain find fix get give go implement increase investigate look
lower make move raise read reduce refactor remove rename replace reread rerun restart revert review rewrite see set
show swap switch take tell try turn undo update upgrade verify walk
""")
_PRONOUNS = [["it"], ["this"], ["that"], ["they"]]
_LIKING = listed("prefer like love hate dislike use always never")
_NO_RULE = listed("i it that need idea problem other mind the")
_SPECIFIC = listed("the a an my that me us up some")
_FOLLOWS_ON = re.compile(r"(?:it|they|those|only|just|use them)\b", re.IGNORECASE)
_CODE = re.compile(r"[{};]$|[\w\])] (?:[-+:=!]?=|=>) |^(?:def|import|from|const|let|var|class|return|at) \S+(?:[(.]|$)")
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

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.text[: 2 * MAX_CHARS])


def claims_in(text: str) -> list[Claim]:
    """The statements and standing rules. Each claim's text is a slice."""
    slices = (text[group[0].start : group[-1].end] for group in _passages(text))
    return [Claim(each, cues.announces(spelled_out(each))) for each in slices]


def _passages(text: str) -> Iterator[list[Sentence]]:
    sentences = [(sentence, _sort_of(sentence)) for sentence in sentences_in(text)]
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


def _sort_of(sentence: Sentence) -> Sort:
    if len(sentence.text) > MAX_CHARS or sentence.shown or sentence.text.endswith(":") or _CODE.search(sentence.text):
        return "other"
    text = spelled_out(sentence.text).lower()
    if _QUESTION.search(text) or _DOUBT.search(text) or _PASSING.search(text):
        return "doubt"
    if cues.CORRECTION.search(text) and _is_bare(text):
        return "cue"
    return "statement" if _states(text) else "other"


def _is_bare(text: str) -> bool:
    rest = cues.CORRECTION.sub("", text)
    return len(_WORD.findall(rest)) < 4 and not any(_clause_states(clause, text) for clause in _CLAUSE.split(rest))


def _states(text: str) -> bool:
    if cues.is_foreign(text):
        return _gives_a_value(text)
    clauses = _CLAUSE.split(cues.REPORTING.sub("", cues.CORRECTION.sub("", text)))
    verdicts = (_clause_states(clause, text) for clause in clauses)
    if cues.retracts(text):
        return len(_WORD.findall(text)) > 5 or any(verdicts)
    return next((verdict for verdict in verdicts if verdict is not None), False)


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
        return _leaves_a_fact(words, clause, sentence) or None
    return _is_fact(words, verb)


def _leaves_a_fact(words: list[str], clause: str, sentence: str) -> bool:
    if len(words) < 3 and not _CLAUSE.search(sentence):
        return False
    if _LASTING.search(sentence) and (cues.CHANGE.search(clause) or cues.CORRECTION.search(sentence)):
        return True
    return "been" in words and "never" in words


def _is_fact(words: list[str], verb: int) -> bool | None:
    subject = [word for word in words[:verb] if word not in ADVERBS]
    if subject in _PRONOUNS:
        return len(words) > 4 and words[verb + 1 : verb + 2] in (["fine"], ["ok"], ["okay"], ["forbidden"])
    return (len(words) > 2 and (subject != ["i"] or not _LIKING.isdisjoint(words))) or None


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
    if verb in _RULE_VERBS:
        return len(words) > 2 or verb == "use"
    general = following not in _SPECIFIC or (following == "the" and bool(_MANNER.search(sentence)))
    return verb not in _TASK_VERBS and len(words) > 2 and general
