"""Find the verb of an English clause, by word lists and endings."""

from collections.abc import Sequence

from .lexicon import AUXILIARIES, DETERMINERS, ORDERS, PREPOSITIONS, SPEAKERS, SUBORDINATORS, VERBS, listed

ADVERBS = listed("please pls always never just also then now so and but only usually still currently first ok okay")
OBJECTS = DETERMINERS | listed("it me them us")
BEFORE_NOUNS = DETERMINERS | PREPOSITIONS
IRREGULAR = listed("""
became bought broke brought came caught chose cut fell forgot found gave got grew heard knew left lost made met
misread paid ran reread rewrote saw sold spent spoke thought threw told took went won wrote
""")
PARTICIPLES = listed("been given chosen hidden frozen written built kept sent done drawn shown held taken")


def verb_in(words: Sequence[str]) -> int | None:
    """Its place. Only adverbs stand before that of an order."""
    places = [at for at, word in enumerate(words) if word not in ADVERBS]
    found = _verb_in([words[at] for at in places]) if places else None
    return None if found is None else places[found]


def is_order(words: Sequence[str], verb: int) -> bool:
    return all(word in ADVERBS for word in words[:verb]) and not is_past(words[verb])


def is_past(word: str) -> bool:
    return word in IRREGULAR or (word.endswith("ed") and not word.endswith(("eed", "embed")) and len(word) > 3)


def is_participle(word: str) -> bool:
    return word in PARTICIPLES or is_past(word)


def _verb_in(words: Sequence[str]) -> int | None:
    if words[0] in SPEAKERS and len(words) > 1:
        return 1
    if len(words) > 1 and words[1] in OBJECTS and _may_order(words[0]):
        return 0
    main = next((at for at, word in enumerate(words) if at and word in SUBORDINATORS), len(words))
    auxiliary = next((at for at in range(main) if words[at] in AUXILIARIES and words[at - 1] != "to"), None)
    if auxiliary is not None and (auxiliary < 4 or words[0] not in ORDERS):
        return auxiliary
    # "Commit messages follow" is no order.
    if words[0] in ORDERS and not (_agrees(words, 2) and words[2] in VERBS):
        return 0
    known = (at for at in range(1, len(words)) if _agrees(words, at) and not _agrees(words, at + 1))
    return next(known, None) or (0 if words[0] in VERBS or is_past(words[0]) else _guess(words))


def _may_order(word: str) -> bool:
    return word not in OBJECTS and word not in PREPOSITIONS and not word.endswith(("s", "ing"))


def _agrees(words: Sequence[str], at: int) -> bool:
    if at >= len(words) or words[at - 1] in BEFORE_NOUNS:
        return False
    word = words[at]
    if word in VERBS:
        far = at > 3 and words[0] in DETERMINERS and words[at - 2] in PREPOSITIONS and _plural(words[at - 3])
        return far or _plural(words[at - 1]) or words[at - 1] in SPEAKERS
    return word in AUXILIARIES or (word[-1:] == "s" and not VERBS.isdisjoint((word[:-1], word[:-2], word[:-3] + "y")))


def _guess(words: Sequence[str]) -> int | None:
    places = [at for at in range(1, len(words)) if words[at - 1] not in BEFORE_NOUNS]
    likely = (at for at in places if _plural(words[at]) or _plural(words[at - 1]) or is_past(words[at]))
    return next((at for at in likely if _ends_phrase(words, at) and words[at] not in PREPOSITIONS), None)


def _ends_phrase(words: Sequence[str], at: int) -> bool:
    following = words[at + 1] if at + 1 < len(words) else "the"
    return following in BEFORE_NOUNS or following[:1].isdigit()


def _plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is")) and word not in AUXILIARIES
