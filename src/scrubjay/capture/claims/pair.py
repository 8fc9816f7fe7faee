"""Where two statements meet: in their values, in what one denies of the other, and in their subjects."""

from collections.abc import Iterable
from functools import cached_property

from .lexicon import QUALIFIERS, stems
from .reading import Reading, Term, parts_of

INTERVALS = stems("interval frequency period cadence schedule")


def found(term: Term, parts: frozenset[str]) -> float:
    """The share of the term that is among the parts."""
    hits = sum(part in parts or any(_akin(part, other) for other in parts) for part in term.word.parts)
    return hits / len(term.word.parts) if hits else 0


def _akin(one: str, other: str) -> bool:
    short, long = (one, other) if len(one) < len(other) else (other, one)
    return len(short) > 3 and len(long) - len(short) < 5 and long.startswith(short) and short.isalpha()


def share(terms: Iterable[Term], parts: frozenset[str]) -> float:
    shares = [found(term, parts) for term in terms]
    return sum(shares) / len(shares) if shares else 0


def missing(terms: Iterable[Term], reading: Reading) -> list[Term]:
    return [term for term in terms if term.word.key not in reading.keys and found(term, reading.parts) <= 0.5]


class Pair:
    def __init__(self, old: Reading, new: Reading) -> None:
        self.old, self.new = old, new

    @cached_property
    def same_slot(self) -> bool:
        return bool(self.old.verb) and (self.old.verb_stem, self.old.slot) == (self.new.verb_stem, self.new.slot)

    @cached_property
    def rivals(self) -> list[tuple[Term, Term]]:
        """Values of one type, each given by one statement alone."""
        old, new = _own_values(self.old, self.new), _own_values(self.new, self.old)
        if self.new.tone.announces and len(self.new.subject) == 1:
            # "Sentry has taken over", but not "Memcached now listens on 11211" after "Redis listens on 6379".
            new += missing((term for term in self.new.subject if term.word.type.startswith("like ")), self.old)
        return [(one, other) for one in old for other in new if self._compete(one, other)]

    def _compete(self, one: Term, other: Term) -> bool:
        types = {one.word.type, other.word.type}
        if types == {"period", "duration"}:
            return not INTERVALS.isdisjoint(self.old.parts | self.new.parts)
        if types == {"number"}:
            return not (_follows_own_name(one, self.old, self.new) and _follows_own_name(other, self.new, self.old))
        return len(types) == 1

    @cached_property
    def agrees(self) -> bool:
        """The later gives a value that the earlier gave, and no rival."""
        return not self.rivals and bool(_keys(self.old.values) & _keys(self.new.values))

    @cached_property
    def retired(self) -> list[Term]:
        """What the earlier affirms and the later gives up."""
        terms = [term for term in self.new.content if term.retired]
        return self._reversed([term for term in terms if term.word.type] or terms)

    @cached_property
    def denied(self) -> list[Term]:
        return self._reversed([term for term in self.new.content if term.denied])

    def _reversed(self, terms: list[Term]) -> list[Term]:
        said = parts_of(term for term in self.old.content if term.affirmed)
        kept = parts_of(term for term in self.new.content if term.affirmed and term.word.named)
        return [term for term in terms if found(term, said - kept) > (0.9 if term.word.type else 0.4)]

    @cached_property
    def retires_other(self) -> bool:
        """The later names the old value, and the earlier did not give it."""
        return any(term.retired for term in self.new.content) and not self.retired

    @cached_property
    def forbids(self) -> bool:
        return bool(self.denied) and self.new.negative and not self.old.negative

    @cached_property
    def lifts(self) -> bool:
        """The earlier forbids or denies what the later affirms."""
        affirmed = parts_of(term for term in self.new.content if term.affirmed)
        return not self.new.negative and any(term.denied and found(term, affirmed) for term in self.old.content)

    @cached_property
    def contradicts(self) -> bool:
        return bool(self.rivals or self.retired or self.forbids or self.lifts)

    @cached_property
    def qualified_apart(self) -> bool:
        """Each has a qualifier of one sort that the other lacks: staging and production."""
        return bool(_qualifiers(self.old, self.new) & _qualifiers(self.new, self.old))

    @cached_property
    def numbered_apart(self) -> bool:
        """Each is about something that has a number, and the numbers differ: "worker-1" and "worker-2"."""
        return bool(_numbered(self.old, self.new) & _numbered(self.new, self.old))


def _keys(terms: Iterable[Term]) -> set[str]:
    return {term.word.key for term in terms}


def _own_values(reading: Reading, other: Reading) -> list[Term]:
    given = _keys(term for term in other.content if term.affirmed or term in other.values)
    return [term for term in reading.values if term.word.key not in given]


def _follows_own_name(number: Term, reading: Reading, other: Reading) -> bool:
    name = reading.beside(number, -1)
    return name is not None and name.word.named and bool(missing([name], other))


def _qualifiers(reading: Reading, other: Reading) -> set[str]:
    terms = [term for term in reading.topic + reading.scope if not term.retired and term not in reading.successor]
    return {QUALIFIERS[part] for part in parts_of(terms) - other.parts if part in QUALIFIERS}


def _numbered(reading: Reading, other: Reading) -> set[str]:
    names = [term for term in reading.content if term in reading.subject or term.word.type == "label"]
    numbered = (term.word for term in names if not term.retired and any(map(str.isdigit, term.word.key)))
    return {word.type for word in numbered if word.key not in other.keys}
