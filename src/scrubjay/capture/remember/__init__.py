"""Notice, with no model, where a prompt asks for something to be remembered."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .chinese import CHINESE
from .english import ENGLISH
from .french import FRENCH
from .german import GERMAN
from .japanese import JAPANESE
from .language import Language, fold
from .reading import Reading
from .russian import RUSSIAN
from .sentences import Sentence, sentences_in
from .spanish import SPANISH

__all__ = ["Request", "requests_in"]

LANGUAGES = (JAPANESE, CHINESE, RUSSIAN, ENGLISH, SPANISH, FRENCH, GERMAN)
MAX_LENGTH = 1000


@dataclass(frozen=True)
class Request:
    text: str
    kind: Literal["rule", "preference"]
    scope: Literal["project", "user"]


def requests_in(prompt: str) -> list[Request]:
    """Each request's text is a slice of the prompt that can stand alone as a rule."""
    requests = [_request(prompt, passage, language) for passage, language in _passages(prompt)]
    return list(dict.fromkeys(requests))


def _passages(prompt: str) -> Iterator[tuple[list[Sentence], Language]]:
    sentences = [_shortened(sentence) for sentence in sentences_in(prompt)]
    at = free = 0
    after_task = False
    while at < len(sentences):
        readings = _readings(sentences[at])
        request = _request_among(readings, after_task)
        if request and (passage := _passage(request, sentences, at, free)):
            yield passage, request.language
            at = free = at + sum(sentence.start >= sentences[at].start for sentence in passage)
        elif any(reading.language.pasted.search(reading.clauses) for reading in readings):
            at = free = _end_of_paste(sentences, at)
        else:
            after_task = after_task or any(reading.is_task for reading in readings)
            at += 1


def _shortened(sentence: Sentence) -> Sentence:
    if len(sentence.text) <= MAX_LENGTH:
        return sentence
    space = sentence.text.rfind(" ", MAX_LENGTH // 2, MAX_LENGTH)
    return sentence.part(0, space if space > 0 else MAX_LENGTH)


def _readings(sentence: Sentence) -> list[Reading]:
    folded = fold(sentence.text)
    return [Reading(sentence, language) for language in LANGUAGES if language.may_have_written(folded)]


def _request_among(readings: list[Reading], after_task: bool) -> Reading | None:
    for reading in map(Reading.trimmed, readings):
        if reading.is_request and not reading.is_part_of_task and not (reading.is_hint and after_task):
            return reading
    return None


def _passage(request: Reading, sentences: list[Sentence], at: int, free: int) -> list[Sentence]:
    """The request with what it points at, or nothing. Sentences before `free` are spoken for."""
    own, language = request.sentence, request.language
    after = _within_reach(own, sentences, at + 1)
    if request.is_bare and request.lost_its_content:
        return []
    if request.introduces:
        block = _block(after, language)
        return [own, *block] if block or not request.is_bare else []
    if not request.is_bare:
        return [own, *_sequel(after, language)]
    if at > 0 and not (own.breaks > 1 and after and after[0].breaks <= 1):
        before = _antecedent(sentences, at, free, language)
        return [*before, own] if before else []
    return [own, *_block(after, language)] if after and _can_be_meant(Reading(after[0], language)) else []


def _antecedent(sentences: list[Sentence], at: int, free: int, language: Language) -> list[Sentence]:
    """The sentence before a bare cue, or all the lines that it is the last of."""
    own, start = sentences[at], at
    while start > free and own.end - sentences[start - 1].start <= MAX_LENGTH:
        if not _can_be_meant(Reading(sentences[start - 1], language)):
            break
        start -= 1
        first = sentences[start]
        one_of_lines = first.breaks == 1 and own.breaks > 0
        if not (one_of_lines or language.sequel.opens(fold(first.text))) or first.breaks > 1:
            break
    return sentences[start:at]


def _within_reach(first: Sentence, sentences: list[Sentence], start: int) -> list[Sentence]:
    end = start
    while end < len(sentences) and sentences[end].end - first.start <= MAX_LENGTH:
        end += 1
    return sentences[start:end]


def _can_be_meant(reading: Reading) -> bool:
    return not (reading.is_bare or reading.is_question or reading.is_passing or reading.is_task)


def _block(after: list[Sentence], language: Language) -> list[Sentence]:
    """The list, code or paragraph that these sentences open with."""
    if all(Reading(sentence, language).is_bare for sentence in after[:2]):
        return []
    block = after[:1]
    for sentence in after[1:]:
        if not _continues(block, Reading(sentence, language)):
            break
        block.append(sentence)
    return [] if len(block) == 1 and Reading(block[0], language).is_bare else block


def _continues(block: list[Sentence], reading: Reading) -> bool:
    sentence = reading.sentence
    if sentence.listed or block[-1].text.endswith((":", "：")):
        return True
    if sentence.breaks > 1:
        return False
    if block[0].listed or block[0].shown:
        return sentence.shown or not sentence.breaks
    return not (reading.is_task or reading.is_question)


def _sequel(after: list[Sentence], language: Language) -> list[Sentence]:
    if not after or after[0].breaks > 1 or after[0].listed:
        return []
    reading = Reading(after[0], language)
    if reading.is_request:
        return after[:1] if reading.is_bare and not reading.introduces else []
    return after[:1] if language.sequel.opens(reading.folded) and _can_be_meant(reading) else []


def _end_of_paste(sentences: list[Sentence], at: int) -> int:
    """Pasted text runs to the end of its paragraph, or of the quotation or code that holds it."""
    end = at + 1
    quoted = end < len(sentences) and sentences[end].shown
    first = end if sentences[at].text.endswith((":", "：")) else at
    while end < len(sentences) and (end == first or sentences[end].breaks < 2 or sentences[end].listed):
        if quoted and not sentences[end].shown:
            break
        end += 1
    return end


def _request(prompt: str, passage: list[Sentence], language: Language) -> Request:
    text = prompt[passage[0].start : passage[-1].end].strip()
    clauses = "\n".join(Reading(sentence, language).clauses for sentence in passage)
    personal = language.tastes.search(clauses) or language.personal.search(clauses)
    travels = language.everywhere.search(clauses) or (personal and not language.here.search(clauses))
    return Request(text, "preference" if personal else "rule", "user" if travels else "project")
