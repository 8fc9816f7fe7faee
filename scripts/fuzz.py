"""Fuzz the parsers that are our own, with atheris, which has to be installed first. It runs on Linux and macOS.

    python scripts/fuzz.py TARGET [libFuzzer's options, such as -max_total_time=60 CORPUS]
    python scripts/fuzz.py TARGET --growth CORPUS

No input may raise anything but one of our errors. `--growth` repeats parts of each input in the corpus, and fails if
eight times the length takes much more than eight times as long.
"""

import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
atheris = import_module("atheris")
with atheris.instrument_imports(include=["scrubjay"] if "--growth" not in sys.argv else ["none"]):
    from scrubjay import Memory, ScrubjayError, fence
    from scrubjay.capture.agents import claude_code, codex  # noqa: F401 - so that they are instrumented
    from scrubjay.capture.markdown import import_markdown  # noqa: F401
    from scrubjay.hub.wire import Entry
    from scrubjay.privacy import Door, well_formed
    from scrubjay.registry import servers, skills
    from scrubjay.search import Query
    from scrubjay.search.dates import periods_in
    from scrubjay.settings import Settings
    from scrubjay.settings.syntax import parse
    from scrubjay.sharing.content import unpacked

SHORT, TIMES, WORST, NOISE_SECONDS, PUMPS = 6000, 8, 24, 0.1, 150
ODD: list[Any] = [
    None,
    True,
    -1,
    0.5,
    10**20,
    float("inf"),
    "",
    " ",
    "\0",
    "\ud800",
    "../",
    "0001-01-01T00:00+23:59",
    [],
    {},
]
FOLDER = tempfile.TemporaryDirectory()
WHEN = "2025-03-04T10:00:00Z"


@cache
def memory() -> Memory:
    os.environ["SCRUBJAY_SEMANTIC_SEARCH_ENABLED"] = "false"
    return Memory.open(Path(FOLDER.name, "home"))


def private(text: str) -> None:
    (door := Door(Settings())).scrub(text, typed=True)
    door.scrub(text, env_file=True)
    list(fence.read(text))


def query(text: str) -> None:
    for name, value in vars(Query).items():
        if isinstance(value, cached_property):
            getattr(Query(well_formed(text)), name)


def dates(text: str) -> None:
    periods_in(text, date(2026, 3, 31))


def config(text: str) -> None:
    with suppress(ScrubjayError):
        skills.manifest_of(skills.tidied(well_formed(text)))
    parse(text, "the file")
    for name, entry in servers.servers_in(text, "the file").items():
        servers.entry_of(name, entry, Door(Settings()))


def shared(text: str) -> None:
    with suppress(ValueError):
        place: Any = {"space": "team", "scope": "project", "project": "shop", "state": {}}
        unpacked(Entry(id="a" * 12, seq=1, author="ada", content=text, **place), False, Door(Settings()))


def importing(source: Any, name: str, wrap: Callable[[str], str] = str) -> Callable[[str], None]:
    def run(text: str) -> None:
        (path := Path(FOLDER.name, name)).write_bytes(wrap(text).encode(errors="surrogateescape"))
        memory().import_from(source, path, project=None if source == "jsonl" else "shop")

    return run


def as_turn(text: str) -> str:
    """So that it reaches all that reads a prompt, a run or a reply. Each time it is a new turn, in a new project."""
    place = {"project": (key := os.urandom(8).hex()), "session": key, "time": WHEN}
    lines = [{"id": key + role, "role": role, "text": text, **place} for role in ("user", "tool", "assistant")]
    return "\n".join(map(json.dumps, lines))


CLAUDE = {"parentUuid": None, "uuid": "u", "type": "user", "cwd": "/a", "sessionId": "s", "timestamp": WHEN}
SAID = [{"type": "text", "text": "Hello"}, {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}]
CODEX = [
    {"type": "session_meta", "payload": {"id": "s", "cwd": "/a", "timestamp": WHEN}},
    {"type": "event_msg", "payload": {"type": "user_message", "message": "Hello there"}},
    {"type": "response_item", "payload": {"type": "function_call", "name": "shell", "arguments": "{}", "call_id": "c"}},
]
PARTICULARS: dict[str, dict[str, Any]] = {
    "rule": {"guard": {"command": [["a"]]}, "anchors": [["a", None, "b"]]},
    "server": {"server": {"command": ["a"]}},
    "triple": {"triple": ["a", "b", "c"]},
}
# Each target, and the inputs that it starts from.
TARGETS: dict[str, tuple[Callable[[str], None], list[str]]] = {
    "private": (
        private,
        [
            "a <private>Zanzibarro</PRIVATE> `<private>` b",
            "KEY='a1' --password=x https://u:p@h",
            fence.wrap("recall", "a"),
        ],
    ),
    "query": (query, ['What did "connection reset" in getUserById 缓存 do - last week? a_b.c']),
    "dates": (
        dates,
        ["since 2025-03-04t10:00z, 4th of March 2024, may 3, in 2020, 3 days ago, last monday, past week"],
    ),
    "config": (
        config,
        [
            "---\nname: a\ndescription: b: c\n---\nDo it.",
            '{"mcpServers": {"a": {"command": "sh -c \'K=1 x\' --token a", "env": {"K": "${K}"}}, /* b */ "b": {"url": "https://a/b?key=1"},}}',
        ],
    ),
    "shared": (
        shared,
        [
            json.dumps({"kind": kind, "origin": "user", "time": 1, "text": "a", "name": "a", **more})
            for kind, more in PARTICULARS.items()
        ],
    ),
    "jsonl": (
        importing("jsonl", "a.jsonl"),
        [as_turn("Hello"), *(ROOT / "tests/promises/1/export.jsonl").read_text("utf-8").splitlines()],
    ),
    "markdown": (
        importing("markdown", "a.md"),
        [
            "---\ndate: 2025-03-04\n---\n# 1. Use A\n\n"
            "Status: accepted\n\n## Decision\n\n- We chose [a](b).\n```\nx\n```\n> c"
        ],
    ),
    "claude-code": (
        importing("claude-code", "b.jsonl"),
        [
            json.dumps(CLAUDE | {"type": role, "message": {"role": role, "content": SAID}})
            for role in ("user", "assistant")
        ],
    ),
    "codex": (
        importing("codex", "rollout-a.jsonl"),
        ["\n".join(json.dumps(each | {"timestamp": WHEN}) for each in CODEX)],
    ),
    "talk": (
        importing("jsonl", "c.jsonl", as_turn),
        [
            "Remember that we use `pnpm`, never npm. Don't touch generated/.",
            "$ cd a && make 'b' | c\nError: no such file",
            "We chose A instead of B, because it is 3 s faster. The cause was src/a.py:2. 记住，不要用 npm。",
        ],
    ),
}


def attempt(target: Callable[[str], None], text: str) -> float:
    began = time.process_time()
    with suppress(ScrubjayError):
        target(text)
    return time.process_time() - began


def mutate(data: bytes, most: int, seed: int) -> bytes:
    """Changed bytes are seldom JSON any more, so half the time a value is swapped for an odd one."""
    rng, lines = random.Random(seed), data.split(b"\n")
    with suppress(ValueError, RecursionError):
        if rng.random() < 0.5:
            at = rng.randrange(len(lines))
            lines[at] = json.dumps(swapped(json.loads(lines[at]), rng)).encode()
            return b"\n".join(lines)[:most]
    return bytes(atheris.Mutate(data, most))


def swapped(value: Any, rng: random.Random) -> Any:
    if value and isinstance(value, dict | list) and rng.random() < 0.9:
        key = rng.choice([*value] if isinstance(value, dict) else range(len(value)))
        value[key] = swapped(value[key], rng)
        return value
    return rng.choice([*ODD, [value], {"type": value}, {"text": value}, json.dumps(value)])


def pumps(texts: list[str]) -> Iterator[tuple[str, str, str]]:
    rng = random.Random(0)
    for text in rng.choices([each for each in texts if each], k=PUMPS):
        start = rng.randrange(len(text))
        end = start + rng.choice([1, 2, 3, 5, 8, 20, 60, len(text)])
        yield text[:start], text[start:end], text[end:]


def check_growth(target: Callable[[str], None], texts: list[str]) -> None:
    faults = 0
    for head, middle, tail in pumps(texts):
        short, long = (head + middle * (size // len(middle) + 1) + tail for size in (SHORT, SHORT * TIMES))
        before, after = attempt(target, short), attempt(target, long)
        if after > NOISE_SECONDS and after > WORST * before:
            print(f"{before:.3f} s, and then {after:.3f} s, for {head[-60:]!r} + {middle!r} * N + {tail[:60]!r}")
            faults += 1
    sys.exit(faults > 0)


def main() -> None:
    name, *options = sys.argv[1:] or [""]
    if name not in TARGETS:
        sys.exit(f"Name a target: {', '.join(TARGETS)}.")
    target, seeds = TARGETS[name]
    if options[:1] == ["--growth"]:
        found = [path.read_bytes().decode(errors="surrogateescape") for path in Path(options[1]).iterdir()]
        attempt(target, seeds[0])
        check_growth(target, [*seeds * (len(found) // len(seeds) + 1), *found])
    (first := Path(FOLDER.name, "seeds")).mkdir()
    for number, seed in enumerate(seeds):
        (first / str(number)).write_text(seed, "utf-8")
    atheris.Setup(
        [sys.argv[0], *options, str(first)],
        lambda data: attempt(target, data.decode(errors="surrogateescape")),
        custom_mutator=mutate,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
