"""Reasons to keep both statements, however alike they are."""

from .lexicon import ATTRIBUTES, GENERIC, HEADS, listed, stems
from .pair import Pair, found, missing, share
from .reading import Reading, Term, parts_of

LIMITING = listed("minimum maximum default")
VAGUE = ATTRIBUTES | GENERIC | HEADS | stems("timeout database queue cache log token key worker bucket")
LOCATING = listed("is are lives live stored kept hosted written built")
# Alone, these mean whichever is at hand.
PASSING = stems("bug error issue problem fix failure cause result output coverage test file function change diff total")
EVERYWHERE = stems("project repository codebase team")


def are_apart(pair: Pair) -> bool:
    """The later plainly speaks of something else, adds to the earlier, or says it again."""
    tone, subject = pair.new.tone, pair.new.subject
    passing = len(subject) == 1 and subject[0].word.key in PASSING and subject[0].written[-1] != "s"
    apart = pair.numbered_apart or pair.qualified_apart or (passing and not tone.corrects)
    return apart or tone.adds or tone.excepts or tone.reminds


def is_doubtful(pair: Pair) -> bool:
    if pair.modified_apart(pair.old.topic, pair.new.topic) or _answers_half(pair):
        return True
    # One who takes something back seldom spells out its subject again, so a word of it will do.
    return _leaves_topic_out(pair) if pair.new.tone.retracts else any(doubt(pair) for doubt in DOUBTS)


def restates(pair: Pair) -> bool:
    """The same value again, or the same thing ruled out again."""
    if pair.rivals or pair.new.tone.retracts or any(term.word.named for term in pair.retired + pair.denied):
        return False
    ruled_out = [parts_of(term for term in each.content if not term.affirmed) for each in (pair.old, pair.new)]
    return (pair.agrees and not pair.lifts) or (bool(ruled_out[0] & ruled_out[1]) and not pair.new.tone.permits)


def _answers_half(pair: Pair) -> bool:
    """As "The API is on 8080 and the database on 5432" and "The API is on 9090"."""
    was, now = ({both[side] for both in pair.rivals} for side in (0, 1))
    places = sorted(map(pair.old.terms.index, was))
    return len(was) > len(now) and any(term.written == "and" for term in pair.old.terms[places[0] : places[-1] - 2])


def _leaves_topic_out(pair: Pair) -> bool:
    topic = [term for term in pair.old.topic if term.word.key not in GENERIC] or pair.old.topic
    named = any(term.word.named for term in pair.shared if not term.word.type)
    return bool(topic) and not named and not share(topic, pair.new.parts)


def _own(reading: Reading, other: Reading) -> list[Term]:
    """The words of a subject that the other statement lacks."""
    own = [term for term in missing(reading.subject, other) if term not in reading.values and not term.retired]
    partly_shared = len(own) < len(reading.subject)
    return [term for term in own if not (partly_shared and term.word.key in HEADS)]


def _other_subject(pair: Pair) -> bool:
    """As "stale PRs" and "stale issues"."""
    old, new = pair.old, pair.new
    own = set(_own(new, old)).difference(value for _, value in pair.rivals)
    mentioned = share(old.subject, parts_of(new.rest)) >= 0.6
    return bool(own and _own(old, new)) and not mentioned and not _is_reworded(pair)


def _is_reworded(pair: Pair) -> bool:
    """Two subjects of one sort are mostly put alike. These have words in common, but not in the same places."""
    old, new = pair.old, pair.new
    same_noun = [term.word.key for term in old.subject[-1:]] == [term.word.key for term in new.subject[-1:]]
    crossed = [term for term in pair.shared if not term.word.type and term.written != old.verb]
    in_subject = sum(term in old.subject or bool(found(term, parts_of(new.subject))) for term in crossed)
    return old.verb_stem != new.verb_stem and not same_noun and in_subject > 1


def _other_topic(pair: Pair) -> bool:
    """As "We use Redis for sessions" and "We dropped Redis in the event pipeline"."""
    old, new = pair.old, pair.new
    if sum(not (term.word.named or term.word.type or term.written == old.verb) for term in pair.shared) > 1:
        return False
    was = [term for term in old.topic if term.word.key not in EVERYWHERE]
    now = [term for term in new.topic if term in new.main and term.affirmed and term.word.key not in EVERYWHERE]
    now = [term for term in now if term in new.subject or not (term in new.successor or term.word.named)]
    values = [value for _, value in pair.rivals]
    now = [term for term in now if term not in values and term.word.key != old.verb_stem]
    return bool(was and now) and missing(now, old) == now and missing(was, new) == was


def _other_object(pair: Pair) -> bool:
    """As "We run billing on 8001" and "We run search on 8002", or "Spark executors" and "Spark driver"."""
    old, new = pair.old, pair.new
    if not pair.rivals or pair.retired or new.subject:
        return False
    was, now = (
        [term for term in missing(one.topic, other) if term.word.key not in HEADS]
        for one, other in ((old, new), (new, old))
    )
    alike = not old.subject and old.verb_stem == new.verb_stem
    return bool(was and now) and (alike or bool(_modifiers(was, old) & _modifiers(now, new)))


def _modifiers(nouns: list[Term], reading: Reading) -> set[str]:
    return {term.word.key for noun in nouns if (term := reading.beside(noun, -1)) and term.counts}


def _other_scope(pair: Pair) -> bool:
    """As "for caching" and "for rate limiting"."""
    scope = [term for term in pair.new.scope if term not in pair.new.successor]
    return bool(missing(pair.old.scope, pair.new) and missing(scope, pair.old))


def _narrower(pair: Pair) -> bool:
    """As "logs" and "audit logs"."""
    old, new = pair.old, pair.new
    vague = all(term.word.key in VAGUE for term in new.subject)
    return _narrows(new, old) or (_narrows(old, new) and (vague or not new.tone.announces))


def _narrows(reading: Reading, other: Reading) -> bool:
    own, subject = _own(reading, other), reading.subject
    if not (own and other.subject) or own[0] is not subject[0] or own[0].word.text in LIMITING:
        return False
    return subject[-1].word.key == other.subject[-1].word.key


def _other_attribute(pair: Pair) -> bool:
    """As "The worker has 2 GB" and "The worker now writes CSV"."""
    old, new = pair.old, pair.new
    if pair.contradicts or pair.denied:
        return False
    if new.open_ended and (old.verb_stem == new.verb_stem or old.subject):
        return bool(missing(old.rest, new)) and not new.tone.permits
    said = [term for term in old.rest if term.word.key not in GENERIC]
    moves = new.tone.moves and old.verb in LOCATING
    return bool(old.subject and new.subject) and missing(said, new) == said and not (pair.same_slot or moves)


def _other_measure(pair: Pair) -> bool:
    """As "has 4 threads" and "retries 3 times"."""
    old, new = pair.old, pair.new
    apart = [_measures_own(was, old, new) and _measures_own(now, new, old) for was, now in pair.rivals]
    return bool(apart) and all(apart) and not pair.retired


def _measures_own(value: Term, reading: Reading, other: Reading) -> bool:
    noun = reading.beside(value, 1)
    if noun and noun.written == "of":
        noun = reading.beside(noun, 1)
    return not value.word.named and noun is not None and noun.counts and bool(missing([noun], other))


def _other_old_value(pair: Pair) -> bool:
    """As "We use Jest" and "We switched from Mocha to Vitest"."""
    named = any(term.retired and (term.word.named or term.word.type) for term in pair.new.main)
    plain = any(term.retired for term in pair.new.main) and not (pair.rivals or pair.lifts)
    named = named or any(term.retired and term.word.type.startswith("like ") for term in pair.new.content)
    return pair.retires_other and (named or plain) and not pair.denied


def _denies_other(pair: Pair) -> bool:
    """As "accepts trailing commas" and "no longer accepts octal literals"."""
    old, new = pair.old, pair.new
    hits = pair.retired + pair.denied
    own = missing((term for term in new.main if term.counts and not term.affirmed), old)
    if pair.rivals or not (hits and own and old.subject and new.subject):
        return False
    frame = parts_of(term for term in old.content if term in old.subject or term.written == old.verb)
    only_frame = all(found(term, frame) and not term.word.named for term in hits) and not missing(old.subject, new)
    return (only_frame and bool(missing(old.rest, new))) or pair.modified_apart(old.rest, own)


def _reversed_elsewhere(pair: Pair) -> bool:
    """As "Never push to main" and "You can push to feature branches"."""
    old, new = pair.old, pair.new
    if pair.rivals or not pair.contradicts or new.tone.moves or new.successor:
        return False
    was, now = (
        [term for term, preposition in each.objects.items() if preposition in {"in", "on", "to", "for"}]
        for each in (old, new)
    )
    return bool(was and now) and missing(was, new) == was and missing(now, old) == now


DOUBTS = (
    _other_subject,
    _other_topic,
    _other_object,
    _other_scope,
    _narrower,
    _other_attribute,
    _other_measure,
    _other_old_value,
    _denies_other,
    _reversed_elsewhere,
)
