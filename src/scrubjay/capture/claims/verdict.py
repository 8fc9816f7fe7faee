"""Rules settle the plain pairs and rule out the doubtful. The rest are weighed."""

from .doubts import are_apart, is_doubtful, restates
from .evidence import Embed, Evidence, by_meaning, by_words
from .finding import Claim
from .pair import Pair
from .twins import Verdict, repeats, twin_verdict
from .weights import BY_MEANING, BY_WORDS

# These are all in log-odds.
REPLACES_BY_WORDS, REPLACES_BY_MEANING = 1.25, 0.6
CONFLICTS = -1.0
# Outside this range by words alone, the model is not asked.
HOPELESS, CERTAIN = -3.0, 5.0


def compare(earlier: Claim, later: Claim, embed: Embed | None) -> Verdict | None:
    """Both should be kept on "conflicts", which means that the later may well replace the earlier."""
    pair = Pair(earlier.reading, later.reading)
    if repeats(pair):
        return "repeats"
    if are_apart(pair):
        return None
    return twin_verdict(pair) or (_weighed(pair, embed) if is_open(pair) else None)


def is_open(pair: Pair) -> bool:
    english = not (pair.old.tone.foreign or pair.new.tone.foreign)
    return english and (pair.contradicts or pair.new.tone.announces or pair.same_slot) and not restates(pair)


def _weighed(pair: Pair, embed: Embed | None) -> Verdict | None:
    evidence = by_words(pair)
    odds, needed = _odds(evidence, BY_WORDS), REPLACES_BY_WORDS
    if odds < HOPELESS:
        return None
    if is_doubtful(pair) or not (pair.contradicts or pair.new.tone.announces):
        return "conflicts" if odds > REPLACES_BY_WORDS else None
    if embed and odds < CERTAIN:
        odds, needed = _odds(evidence | by_meaning(pair, embed), BY_MEANING), REPLACES_BY_MEANING
    return "replaces" if odds > needed else "conflicts" if odds > CONFLICTS else None


def _odds(evidence: Evidence, weights: dict[str, float]) -> float:
    return sum(weight * evidence[name] for name, weight in weights.items())
