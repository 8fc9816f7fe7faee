"""Score the noticing of requests to remember, on model-labelled prompts.

    python benchmarks/noticing.py [FILE]

Only totals are printed, so that the set kept aside stays unseen.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from scrubjay.capture.remember import requests_in

ASIDE = Path(__file__).parent / "data" / "prompts-aside.jsonl"


def outcome(text: str, label: str) -> Counter[str]:
    scopes = {request.scope for request in requests_in(text)}
    if label == "none":
        return Counter(ordinary=1, false=int(bool(scopes)))
    return Counter(requests=1, caught=int(bool(scopes)), scoped=int(scopes == {label}))


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "-"


def row(name: str, *cells: str) -> str:
    return f"{name:<8}" + "".join(f"{cell:>20}" for cell in cells)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the noticing of requests to remember.")
    parser.add_argument("file", nargs="?", type=Path, default=ASIDE)
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with parser.parse_args().file.open(encoding="utf-8") as lines:
        for case in map(json.loads, lines):
            tallies[case["lang"]] += outcome(case["text"], case["label"])

    print(row("", "false rules", "requests caught", "right scope"))
    for name, tally in [*sorted(tallies.items()), ("all", sum(tallies.values(), Counter[str]()))]:
        pairs = ("false", "ordinary"), ("caught", "requests"), ("scoped", "caught")
        print(row(name, *(share(tally[part], tally[whole]) for part, whole in pairs)))


if __name__ == "__main__":
    main()
