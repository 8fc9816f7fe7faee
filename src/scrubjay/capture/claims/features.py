"""A pair as the network sees it: what part each word plays, and how it stands to every other."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrubjay.embedding.model import Vector

from .lexicon import ATTRIBUTES, GENERIC, HEADS, QUALIFIERS
from .pair import Pair, found, share
from .reading import Reading, Term
from .rivals import SHARED_RIVALS

Embed = Callable[[Sequence[str]], Vector]

MAX_WORDS, DIMENSIONS = 28, 384
TYPES = ("number", "duration", "period", "size", "clock", "path", "label")


class Features(NamedTuple):
    """The earlier's words come first."""

    words: NDArray[np.int32]
    roles: Vector
    vectors: Vector
    relations: Vector
    overall: Vector


def features_of(pair: Pair, vocabulary: dict[str, int], embed: Embed | None) -> Features:
    old, new = pair.old.terms[:MAX_WORDS], pair.new.terms[:MAX_WORDS]
    terms, is_later = old + new, np.arange(len(old) + len(new)) >= len(old)
    vectors, similarity = np.zeros((len(terms), DIMENSIONS), np.float32), 0.0
    if embed:
        counted = [at for at, term in enumerate(terms) if term.counts]
        embedded = embed([pair.old.text, pair.new.text, *(terms[at].written for at in counted)])
        vectors[counted], similarity = embedded[2:], float(embedded[0] @ embedded[1])
    relations = _relations(terms, is_later, vectors)
    rivals = {term for both in pair.rivals for term in both}
    sides = [(term, pair.new) for term in old] + [(term, pair.old) for term in new]
    answered = [(found(term, other.parts), term.word.key in other.keys, term in rivals) for term, other in sides]
    nearest = (relations[..., -1] * (is_later[:, None] != is_later)).max(axis=1)
    roles = np.column_stack([np.concatenate([_roles(pair.old), _roles(pair.new)]), is_later, answered, nearest])
    words = np.array([vocabulary.get(term.written, 0) for term in terms], np.int32)
    overall = np.array([*_overall(pair), embed is not None, similarity], np.float32)
    return Features(words, roles.astype(np.float32), vectors, relations, overall)


@lru_cache(maxsize=1024)
def _roles(reading: Reading) -> Vector:
    parts = (reading.main, reading.subject, reading.topic, reading.scope, reading.successor, reading.values)
    rows = [
        (
            *(term in part for part in (*parts, reading.objects)),
            *(term.counts, term.cue, term.retired, term.denied, term.word.named, term.written == reading.verb),
            *(not term.word.parts.isdisjoint(each) for each in (QUALIFIERS, GENERIC, HEADS, ATTRIBUTES)),
            *(term.word.type == each for each in TYPES),
            *(term.word.type.startswith("like "), term.word.type in SHARED_RIVALS, bool(term.word.type)),
            *(at / len(reading.terms), min(at, 8) / 8, min(term.clause, 2) / 2),
        )
        for at, term in enumerate(reading.terms[:MAX_WORDS])
    ]
    return np.array(rows, np.float32)


def _relations(terms: list[Term], is_later: NDArray[np.bool], vectors: Vector) -> Vector:
    """The cosine is the last."""

    def alike(names: Sequence[object]) -> NDArray[np.bool]:
        numbers = np.array([names.index(name) if name else -1 - at for at, name in enumerate(names)])
        same: NDArray[np.bool] = numbers[:, None] == numbers
        return same

    together, apart = is_later[:, None] == is_later, np.arange(len(terms)) - np.arange(len(terms))[:, None]
    same = alike([term.word.key for term in terms])
    qualifiers = [min((QUALIFIERS[part] for part in term.word.parts & QUALIFIERS.keys()), default="") for term in terms]
    relations = [
        together,
        together & alike([term.clause + 1 for term in terms]),
        *(together & (apart == step) for step in (-2, -1, 0, 1, 2)),
        together & (apart > 0),
        ~together & same,
        ~together & [[not one.word.parts.isdisjoint(other.word.parts) for other in terms] for one in terms],
        ~same & alike([term.word.type for term in terms]),
        ~same & alike(qualifiers),
        ~together * (vectors @ vectors.T),
    ]
    return np.stack(relations, axis=-1, dtype=np.float32)


def _overall(pair: Pair) -> list[float]:
    old, new = pair.old, pair.new
    return [
        *astuple(old.tone),
        *astuple(new.tone),
        *(old.negative, new.negative, old.open_ended, new.open_ended, pair.same_slot, pair.agrees),
        *(bool(pair.rivals), bool(pair.retired), pair.retires_other, pair.forbids, pair.lifts, pair.qualified_apart),
        *(share(part, other.parts) for one, other in ((old, new), (new, old)) for part in (one.content, one.topic)),
    ]
