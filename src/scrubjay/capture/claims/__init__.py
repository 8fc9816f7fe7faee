"""Tell whether a later statement takes the place of an earlier one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from scrubjay.capture.remember.sentences import sentences_in
from scrubjay.embedding.model import Vector
from scrubjay.search.sameness import gist

__all__ = ["Claim", "Embed", "Verdict", "claims_in", "compare"]

Embed = Callable[[Sequence[str]], Vector]
Verdict = Literal["replaces", "conflicts", "repeats"]
CHANGE = re.compile(r"\b(?:now|actually|correction)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    text: str
    announces: bool


def claims_in(text: str) -> list[Claim]:
    slices = [text[each.start : each.end] for each in sentences_in(text) if not each.shown]
    return [Claim(each, bool(CHANGE.search(each))) for each in slices if "?" not in each and each.count(" ") > 1]


def compare(earlier: Claim, later: Claim, embed: Embed | None) -> Verdict | None:
    old, new = (gist(CHANGE.sub("", claim.text)) for claim in (earlier, later))
    if old == new:
        return "repeats"
    if len(old) > 2 and old[:-1] == new[:-1]:
        return "replaces" if old[-1].isdigit() and new[-1].isdigit() else "conflicts"
    return None
