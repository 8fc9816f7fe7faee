"""Score what is noticed at the end of a turn, on model-labelled turns.

    python benchmarks/knowledge.py [FILE]

Only totals are printed, so that the set kept aside stays unseen.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

from scrubjay.capture.noticing import in_prompt, in_reply
from scrubjay.capture.remember import requests_in

ASIDE = Path(__file__).parent / "data" / "turns-aside.jsonl"
# The share of a label's words that an item must hold in one unbroken run.
OVERLAP = 0.6


class Item(NamedTuple):
    kind: str
    text: str


def items_in(turn: dict[str, Any]) -> list[Item]:
    """A request to remember is an item too, and it displaces any notice that overlaps it."""
    prompt = turn["prompt"]
    edited = any("edit" in run or "command" in run for run in turn.get("runs", []))
    requests = [Item("preference", request.text) for request in requests_in(prompt)]
    notices = [
        notice
        for notice in in_prompt(prompt, turn.get("before") or "")
        if not any(overlap(notice.text, request.text) for request in requests)
    ]
    return requests + [Item(notice.kind, notice.text) for notice in notices + in_reply(turn["reply"], prompt, edited)]


def overlap(one: str, other: str) -> bool:
    return holds(one, other) or holds(other, one)


def holds(text: str, quote: str) -> bool:
    words, quoted = (re.findall(r"\w+", each.lower()) for each in (text, quote))
    return SequenceMatcher(None, words, quoted, autojunk=False).find_longest_match().size >= OVERLAP * len(quoted)


def outcomes(turn: dict[str, Any]) -> Iterator[tuple[str, Counter[str]]]:
    """Precision is counted under an item's kind and recall under a label's. Each pairs off at most once."""
    missed = list(turn["keep"])
    for item in items_in(turn):
        held = [label for label in missed if holds(item.text, label["quote"])]
        yield item.kind, Counter(items=1, right=int(bool(held)))
        if held:
            label = min(held, key=lambda label: label["kind"] != item.kind)
            missed.remove(label)
            yield label["kind"], Counter(labels=1, caught=1, named=int(label["kind"] == item.kind))
    for label in missed:
        yield label["kind"], Counter(labels=1)


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "-"


def row(name: str, *cells: str) -> str:
    return f"{name:<12}" + "".join(f"{cell:>20}" for cell in cells)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score what is noticed at the end of a turn.")
    parser.add_argument("file", nargs="?", type=Path, default=ASIDE)
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with parser.parse_args().file.open(encoding="utf-8") as lines:
        for turn in map(json.loads, lines):
            for kind, outcome in outcomes(turn):
                tallies[kind] += outcome

    print(row("", "precision", "recall", "right kind"))
    for name, tally in [*sorted(tallies.items()), ("all", sum(tallies.values(), Counter[str]()))]:
        pairs = ("right", "items"), ("caught", "labels"), ("named", "caught")
        print(row(name, *(share(tally[part], tally[whole]) for part, whole in pairs)))


if __name__ == "__main__":
    main()
