"""Which records of a thread to give. What matches a prompt is most often the question; what helps is the conclusion."""

from dataclasses import dataclass

from scrubjay.embedding import Vector
from scrubjay.record import Record
from scrubjay.search.conversation import HEDGE, Said, Stretch
from scrubjay.search.filler import has_subject

# A guess is given only when it matches this much better than all around it: then it is what was asked about.
STANDS_OUT = 0.2


@dataclass(frozen=True)
class Passage:
    needed: list[Record]
    """These hold the point. The first matters most."""
    helpful: list[Record]
    order: list[str]
    """The ids as they were said."""

    @property
    def records(self) -> list[Record]:
        return [*self.needed, *self.helpful]

    @property
    def is_flagged(self) -> bool:
        return bool(self.needed[0].flags)

    def with_observation(self, observation: Record) -> "Passage":
        """In its place in time, so that a later conclusion is still the last word."""
        later = {each.id for each in self.records if each.happened_at > observation.happened_at}
        order = sorted([*self.order, observation.id], key=later.__contains__)
        return Passage([*self.needed[:1], observation, *self.needed[1:]], self.helpful, order)


def passage_of(stretch: Stretch, strengths: Vector) -> Passage:
    said, match, conclusion = stretch.said, stretch.match, stretch.conclusion
    users = [each for each in reversed(said) if each.by_user and has_subject(each.terms)]
    answers = [stretch.standing(at) for at in reversed(range(len(stretch.turns)))]
    # The user may have had the last word.
    last_words = [each for each in users if conclusion and each.record.happened_at > conclusion.record.happened_at]
    answer = stretch.standing(stretch.at)
    finding = answer and stretch.turns[stretch.at].finding
    if match.record.kind == "run":
        # A turn may do many things. What was said next is about this one.
        after = stretch.turns[stretch.at].said[stretch.turns[stretch.at].said.index(match) :]
        remedy = next((each for each in after if each.record.kind == "reply" and each.says_much), None)
        needed = [conclusion, answer, finding, remedy if answer and remedy and not is_hedged(remedy) else None]
    else:
        needed = [conclusion, *last_words, answer, finding, match if is_shown(stretch, strengths) else None]
    helpful = [*users, *answers] if any(needed) else []
    return Passage(records_of(needed), records_of(helpful), [each.record.id for each in said])


def is_hedged(said: Said) -> bool:
    return bool(HEDGE.search(said.record.text))


def is_shown(stretch: Stretch, strengths: Vector) -> bool:
    match = stretch.match
    if match.record.kind != "reply" or stretch.conclusion is None:
        return True
    others = [each.position for each in stretch.said if each is not match]
    return bool(strengths[match.position] - strengths[others].max(initial=0) >= STANDS_OUT)


def records_of(said: list[Said | None]) -> list[Record]:
    return list({each.record.id: each.record for each in said if each}.values())
