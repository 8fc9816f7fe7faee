"""The measures by which a pair is weighed. A plus before a name means that it can only speak for replacing."""

from collections.abc import Callable, Sequence

from scrubjay.embedding.model import Vector

from .pair import Pair, found, missing, share
from .reading import Reading, Term, parts_of

Embed = Callable[[Sequence[str]], Vector]
Evidence = dict[str, float]


def by_words(pair: Pair) -> Evidence:
    return {"bias": 1, **_of_tone(pair), **_of_values(pair), **_of_reversal(pair), **_of_subjects(pair)}


def by_meaning(pair: Pair, embed: Embed) -> Evidence:
    """Each text comes from one statement alone, so that the caller's cache serves many pairs."""
    old, new, topic = embed([pair.old.text, pair.new.text, _phrase(pair.old.topic) or pair.old.text])
    return {"+similar": float(old @ new), "+on topic": float(topic @ new)}


def _of_tone(pair: Pair) -> Evidence:
    tone = pair.new.tone
    return {
        "+announces": tone.announces,
        "+retracts": tone.retracts,
        "-earlier announces": pair.old.tone.announces and not pair.rivals,
        "-later is long": max(min(len(pair.new.content), 20) - 8, 0) / 8,
        "-earlier is long": min(len(pair.old.content), 16) / 8,
    }


def _of_values(pair: Pair) -> Evidence:
    old, new = pair.old, pair.new
    rivals = [term for both in pair.rivals for term in both]
    names = _own_names(new, old)
    return {
        "+rivals": bool(rivals),
        "+rivals alone": bool(rivals) and not (_left_over(old, new, rivals) and _left_over(new, old, rivals)),
        "+two names": bool(_own_names(old, new) and names),
        "+same slot": pair.same_slot and bool(old.slot),
        "-other slot": old.verb_stem == new.verb_stem and old.slot != new.slot,
        "-value unanswered": bool(old.values) and not (rivals or names or pair.retired or pair.denied),
        "-agrees": pair.agrees,
    }


def _of_reversal(pair: Pair) -> Evidence:
    old, new = pair.old, pair.new
    subject = parts_of(old.subject)
    denied = [term for term in new.main if term.counts and term.denied]
    return {
        "+retires": len(pair.retired) / max(1, sum(term.retired for term in new.content)),
        "+retires the value": any(term.word.named or not found(term, subject) for term in pair.retired),
        "-retires another": pair.retires_other,
        "+denies it all": pair.forbids and not missing(denied, old),
        "+denies the value": new.tone.announces and any(not found(term, subject) for term in pair.denied),
        "+forbids the permitted": old.tone.permits and new.negative and not old.negative,
        "+permits the forbidden": old.negative and pair.lifts and new.tone.permits,
        "-both negative": old.negative and new.negative,
    }


def _of_subjects(pair: Pair) -> Evidence:
    old, new = pair.old, pair.new
    return {
        "+shared words": min(len({term.word.key for term in pair.shared}), 3) / 3,
        "+later's words known": share(new.content, old.parts),
        "+later's topic known": share(new.topic, old.parts),
        "-earlier's subject gone": bool(old.subject) and missing(old.subject, new) == old.subject,
        "-later's subject new": any(term.affirmed for term in missing(new.subject[:1], old)),
        "-later's scope new": bool(missing(new.scope, old)) and not pair.retired,
    }


def _left_over(reading: Reading, other: Reading, rivals: list[Term]) -> list[Term]:
    said = (term for term in reading.main if term in reading.rest and not term.retired and term not in rivals)
    return missing(said, other)


def _own_names(reading: Reading, other: Reading) -> list[Term]:
    return missing((term for term in reading.rest if term.word.named and term.affirmed), other)


def _phrase(terms: list[Term]) -> str:
    return " ".join(term.written for term in terms)
