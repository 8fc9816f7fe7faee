"""Score the noticing of corrections, on model-labelled pairs of statements.

    python benchmarks/corrections.py [FILE]
    python benchmarks/corrections.py --strangers   # against unrelated notes, prompts and replies
    python benchmarks/corrections.py --fit         # rewrites capture/claims/weights.py

Only totals are printed, so that the set kept aside stays unseen.
"""

import argparse
import json
import math
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from scrubjay.capture.claims import claims_in, compare, weights
from scrubjay.capture.claims.doubts import are_apart, is_doubtful
from scrubjay.capture.claims.evidence import by_meaning, by_words
from scrubjay.capture.claims.pair import Pair
from scrubjay.capture.claims.verdict import is_open
from scrubjay.embedding import model_files
from scrubjay.embedding.local import LocalModel

DATA = Path(__file__).parent / "data"
ASIDE, TUNING = DATA / "pairs-aside.jsonl", DATA / "pairs-tuning.jsonl"
ORDINARY = {"notes": ["note"], "chatter": ["text"], "prompts-tuning": ["text"], "turns-tuning": ["prompt", "reply"]}
MATCHES = 12
RIDGE, STRANGER_WEIGHT = 0.3, 0.1
# Strangers have no labels, and two that are this alike often do contradict each other.
TOO_ALIKE = 0.55


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


@cache
def model():
    return LocalModel(model_files.find())


@cache
def vector(text):
    return model().embed([text], 30)[0]


def embed(texts):
    return np.array([vector(text) for text in texts])


def claim_pairs(case):
    return [(earlier, later) for earlier in claims_in(case["earlier"]) for later in claims_in(case["later"])]


def strangers(cases):
    """Each claim with its best keyword matches among those of other texts and other pairs."""
    sources = [[row[key]] for name, keys in ORDINARY.items() for row in read(DATA / f"{name}.jsonl") for key in keys]
    sources += [[case["earlier"], case["later"]] for case in cases]
    claims = [(at, claim) for at, texts in enumerate(sources) for text in texts for claim in claims_in(text)]
    counts = Counter(part for _, claim in claims for part in claim.reading.parts)
    rarity = {part: math.log(len(claims) / count) for part, count in counts.items()}
    for source, later in claims:
        parts = later.reading.parts
        others = [claim for at, claim in claims if at != source and not parts.isdisjoint(claim.reading.parts)]
        others.sort(key=lambda claim: -math.fsum(rarity[part] for part in parts & claim.reading.parts))
        yield from ((earlier, later) for earlier in others[:MATCHES])


def outcome(pairs, embed):
    verdicts = {compare(earlier, later, embed) for earlier, later in pairs}
    return next((verdict for verdict in ("replaces", "conflicts") if verdict in verdicts), None)


def share(tally, verdict):
    return f"{tally[verdict]}/{tally.total()} ({tally[verdict] / tally.total():.1%})" if tally else "-"


def row(name, *cells):
    return f"{name:<14}" + "".join(f"{cell:>22}" for cell in cells)


def score(cases):
    print(row("", "caught", "wrongly replaced", "corrections listed", "look-alikes listed"))
    for name, embedder in ("with model", embed), ("without", None):
        true, false = (
            Counter(outcome(claim_pairs(case), embedder) for case in cases if case["replaces"] == label)
            for label in (True, False)
        )
        print(row(name, *(share(tally, verdict) for verdict in ("replaces", "conflicts") for tally in (true, false))))


def score_strangers(cases):
    pairs = list(strangers(cases))
    print(row("", "replaced", "listed"))
    for name, embedder in ("with model", embed), ("without", None):
        tally = Counter(compare(earlier, later, embedder) for earlier, later in pairs)
        print(row(name, share(tally, "replaces"), share(tally, "conflicts")))


def weighed(claims):
    """Those that the rules leave to the weights."""
    pairs = (Pair(earlier.reading, later.reading) for earlier, later in claims)
    pairs = (pair for pair in pairs if pair.contradicts or pair.new.tone.announces)
    return [pair for pair in pairs if is_open(pair) and not are_apart(pair) and not is_doubtful(pair)]


def examples(cases):
    """The evidence, the label and the weight of each."""
    for case in cases:
        pairs = weighed(claim_pairs(case))
        yield from ((by_words(pair), by_meaning(pair, embed), case["replaces"], 1 / len(pairs)) for pair in pairs)
    for pair in weighed(strangers(cases)):
        if (meaning := by_meaning(pair, embed))["+similar"] < TOO_ALIKE:
            yield by_words(pair), meaning, False, STRANGER_WEIGHT


def regression(evidence, labels, importance):
    """Logistic, by Newton's method. A measure whose weight comes out against its sign is left out."""
    names = list(evidence[0])
    while True:
        table = np.array([[each[name] for name in names] for each in evidence], float)
        ridge, fitted = np.array([RIDGE * (name != "bias") for name in names]), np.zeros(len(names))
        for _ in range(20):
            chance = 1 / (1 + np.exp(-table @ fitted))
            curvature = (table.T * importance * chance * (1 - chance)) @ table + np.diag(ridge)
            fitted -= np.linalg.solve(curvature, table.T @ (importance * (chance - labels)) + ridge * fitted)
        found = {name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)}
        names = [name for name, weight in found.items() if name[0] != ("-" if weight > 0 else "+")]
        if len(names) == len(found):
            return found


def fitted(rows):
    words, meanings, labels, importance = zip(*rows, strict=True)
    both = [one | other for one, other in zip(words, meanings, strict=True)]
    return [regression(evidence, np.array(labels), np.array(importance)) for evidence in (words, both)]


def fit(cases):
    tables = zip(("BY_WORDS", "BY_MEANING"), fitted(examples(cases)), strict=True)
    lines = [f"{name} = {json.dumps(table, indent=4)[:-2]},\n}}\n" for name, table in tables]
    Path(weights.__file__).write_text('"""Written by `benchmarks/corrections.py --fit`."""\n\n' + "".join(lines))


def main():
    parser = argparse.ArgumentParser(description="Score the noticing of corrections.")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--fit", dest="action", action="store_const", const=fit, default=score)
    parser.add_argument("--strangers", dest="action", action="store_const", const=score_strangers)
    given = parser.parse_args()
    given.action(read(given.file or (ASIDE if given.action is score else TUNING)))


if __name__ == "__main__":
    main()
