"""Score the noticing of corrections, on model-labelled pairs of statements.

    python benchmarks/corrections.py [FILE]
    python benchmarks/corrections.py --strangers   # against unrelated notes, prompts and replies

Only totals are printed, so that the set kept aside stays unseen.
"""

import argparse
import json
import math
import random
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from scrubjay.capture.claims import compare
from scrubjay.embedding import model_files
from scrubjay.embedding.local import LocalModel
from scrubjay.record import Record, now
from scrubjay.upkeep.statement import statements_of

DATA = Path(__file__).parent / "data"
ORDINARY = {"notes": ["note"], "chatter": ["text"], "prompts-tuning": ["text"], "turns-tuning": ["prompt", "reply"]}
STRANGERS, MATCHES = 1500, 12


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


def statements(text, kind):
    return statements_of(Record(kind=kind, text=text, origin="user", source="save", project="", stored_at=now()))


def meeting(case, kind):
    """The claims that the worker would set side by side."""
    earlier, later = (statements(case[key], kind) for key in ("earlier", "later"))
    return [(old.claim, new.claim) for old in earlier for new in later if new.may_correct and old.may_meet(new)]


def strangers(cases):
    """Statements of ordinary talk and of the pairs, each with its best keyword matches from elsewhere."""
    rows = [(row, keys) for name, keys in ORDINARY.items() for row in read(DATA / f"{name}.jsonl")]
    sources = [statements(row[key], key if key == "reply" else "prompt") for row, keys in rows for key in keys]
    sources += [statements(case["later"], "fact") for case in random.Random(0).sample(cases, STRANGERS)]
    said = [(at, each) for at, source in enumerate(sources) for each in source]
    counts = Counter(term for _, each in said for term in each.terms)
    for source, later in said:
        others = [each for at, each in said if at != source and later.may_correct and each.terms & later.terms]
        others.sort(key=lambda each: math.fsum(math.log(counts[term] / len(said)) for term in each.terms & later.terms))
        yield from ((earlier.claim, later.claim) for earlier in others[:MATCHES] if earlier.may_meet(later))


def outcome(pairs, embed):
    verdicts = {compare(earlier, later, embed) for earlier, later in pairs}
    return next((verdict for verdict in ("replaces", "conflicts") if verdict in verdicts), None)


def share(tally, verdict):
    return f"{tally[verdict]}/{tally.total()} ({tally[verdict] / tally.total():.1%})" if tally else "-"


def row(name, *cells):
    return f"{name:<18}" + "".join(f"{cell:>22}" for cell in cells)


def score(cases):
    print(row("", "caught", "wrongly replaced", "corrections listed", "look-alikes listed"))
    for name, kind, embedder in ("saved", "fact", embed), ("typed", "prompt", embed), ("saved, no model", "fact", None):
        true, false = (
            Counter(outcome(meeting(case, kind), embedder) for case in cases if case["replaces"] == label)
            for label in (True, False)
        )
        print(row(name, *(share(tally, verdict) for verdict in ("replaces", "conflicts") for tally in (true, false))))


def score_strangers(cases):
    tally = Counter(compare(earlier, later, embed) for earlier, later in strangers(cases))
    print(f"replaced {share(tally, 'replaces')}, listed {share(tally, 'conflicts')}")


def main():
    parser = argparse.ArgumentParser(description="Score the noticing of corrections.")
    parser.add_argument("file", nargs="?", type=Path, default=DATA / "pairs-aside.jsonl")
    parser.add_argument("--strangers", dest="action", action="store_const", const=score_strangers, default=score)
    given = parser.parse_args()
    given.action(read(given.file))


if __name__ == "__main__":
    main()
