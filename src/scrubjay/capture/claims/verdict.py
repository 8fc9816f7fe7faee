"""Rules settle the plain pairs. The rest are weighed."""

from .cues import CHANGE, SOCIABLE, TICKET
from .features import Embed
from .finding import Claim
from .lexicon import stems
from .names import may_be_two, spelled_alike
from .network import odds_of
from .pair import Pair
from .reading import parts_of
from .twins import Verdict, repeats, twin_verdict

# These are all in log-odds.
REPLACES, CONFLICTS = 0.4, -0.7
# Against a pair with no rival value, no denial and no word of change.
UNMARKED = 1.0
# Against a pair for each unit by which its cosine is under `NEAR`, and against one whose cosine is not known. The
# network was trained on pairs that resemble each other, and most statements that meet in a store do not.
FAR, NEAR, UNKNOWN = 6.0, 0.6, 0.2
# Under this by words alone, the embedding model is not asked.
HOPELESS = -3.0
# Alone, these mean whichever is at hand.
PASSING = stems("bug error issue problem fix failure cause result output coverage test file function change diff total")


def compare(earlier: Claim, later: Claim, embed: Embed | None) -> Verdict | None:
    """Both should be kept on "conflicts", which means that the later may well replace the earlier."""
    pair = Pair(earlier.reading, later.reading)
    if repeats(pair):
        return "repeats"
    if are_apart(pair) or are_other_tickets(pair) or is_small_talk(pair):
        return None
    # One of two may be a task, and then only if they plainly disagree, or the later tells of a change.
    if earlier.may_be_task + later.may_be_task > (pair.contradicts or later.announces) or not later.may_correct:
        return None
    pair = spelled_alike(pair)
    verdict = twin_verdict(pair) or weighed_verdict(pair, embed)
    return "conflicts" if verdict == "replaces" and may_be_two(pair) else verdict


def weighed_verdict(pair: Pair, embed: Embed | None) -> Verdict | None:
    if pair.old.tone.foreign or pair.new.tone.foreign or not (pair.old.content and pair.new.content) or restates(pair):
        return None
    odds = weighed(pair, embed) - UNMARKED * (not (pair.contradicts or pair.new.tone.announces))
    return "replaces" if odds > REPLACES else "conflicts" if odds > CONFLICTS else None


def weighed(pair: Pair, embed: Embed | None) -> float:
    odds = odds_of(pair, None)
    if embed is None or odds <= HOPELESS:
        return odds - UNKNOWN
    old, new = embed([pair.old.text, pair.new.text])
    return odds_of(pair, embed) - FAR * max(NEAR - float(old @ new), 0)


def are_apart(pair: Pair) -> bool:
    """The later plainly speaks of something else, adds to the earlier, or says it again."""
    tone, subject = pair.new.tone, pair.new.subject
    passing = len(subject) == 1 and subject[0].word.key in PASSING and subject[0].written[-1] != "s"
    apart = pair.numbered_apart or pair.qualified_apart or (passing and not tone.corrects)
    return apart or tone.adds or tone.excepts or tone.reminds


def are_other_tickets(pair: Pair) -> bool:
    old, new = (set(TICKET.findall(each.text)) for each in (pair.old, pair.new))
    return bool(old and new) and old.isdisjoint(new) and not pair.new.tone.announces


def is_small_talk(pair: Pair) -> bool:
    is_firm = pair.contradicts or pair.new.tone.retracts or CHANGE.search(pair.new.text)
    return not is_firm and any(SOCIABLE.search(each.text) for each in (pair.old, pair.new))


def restates(pair: Pair) -> bool:
    """The same value again, or the same thing ruled out again."""
    if pair.rivals or pair.new.tone.retracts or any(term.word.named for term in pair.retired + pair.denied):
        return False
    ruled_out = [parts_of(term for term in each.content if not term.affirmed) for each in (pair.old, pair.new)]
    return (pair.agrees and not pair.lifts) or (bool(ruled_out[0] & ruled_out[1]) and not pair.new.tone.permits)
