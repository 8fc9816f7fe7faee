"""Commands that show how scrubjay itself is set up and doing."""

import json
import os
import re
import time
from collections import deque
from typing import Any

from scrubjay.cli.output import Cell, harmless, print_json, remark, table, warn
from scrubjay.errors import NotFound
from scrubjay.home import Home

FOLLOW_SECONDS = 0.3


def config(key: str | None, as_json: bool) -> None:
    """Show each setting's value, and where it came from."""
    import difflib

    from scrubjay.settings import SettingsFile
    from scrubjay.settings.aliases import ALIASES
    from scrubjay.settings.meanings import MEANINGS

    file = SettingsFile(Home().settings)
    found = file.explained(os.environ)
    if key is not None:
        key = alias.setting if (alias := ALIASES.get(key)) and alias.setting else key
        nearest = difflib.get_close_matches(key, [each.key for each in found], n=1, cutoff=0)[0]
        if not (found := [each for each in found if each.key.lower() == key.lower()]):
            raise NotFound(f"{key[:60]!r} is not a setting. The nearest is {nearest!r}.")
    for warning in file.warnings(os.environ):
        warn(warning)
    if as_json:
        print_json({each.key: {"value": each.value, "source": each.source} for each in found})
        return
    rows = [(each.key, each.source, json.dumps(each.value, ensure_ascii=False)) for each in found]
    table(["Setting", "From", "Value"], [[Cell(each, "dim" * (row[1] == "default")) for each in row] for row in rows])
    if key is not None and (meaning := MEANINGS.get(found[0].key)):
        remark(re.sub(r"\[(.*?)\]\(.*?\)", r"\1", meaning) + ".")
    remark(f"Settings are in {file.path}{'' if file.path.exists() else ', which is not there yet'}.")


def logs(lines: int, follow: bool) -> None:
    """Show the end of the worker's log. It holds faults and ids, and none of your text."""
    path = Home().log
    if not (follow or (path.exists() and path.stat().st_size)):
        remark(f"Nothing has been logged to {path}. Only faults are.")
        return
    while not path.exists():
        time.sleep(FOLLOW_SECONDS)
    with path.open(encoding="utf-8", errors="replace") as log:
        print(harmless("".join(deque(log, max(lines, 0)))), end="", flush=True)
        while follow:
            time.sleep(FOLLOW_SECONDS)
            # A worker that starts on an overgrown log empties it.
            if os.fstat(log.fileno()).st_size < log.tell():
                log.seek(0)
            print(harmless(log.read()), end="", flush=True)


def view(no_launch: bool) -> None:
    """Open the viewer in your browser."""
    import webbrowser

    from scrubjay.worker import lifecycle

    worker = lifecycle.start(Home())
    link = worker.url + worker.post("/plugin/v1/sign-in", {})["path"]
    # With no screen, Python would take over the terminal with a browser such as lynx.
    os.environ.pop("TERM", None)
    opened = not no_launch and webbrowser.open(link)
    remark("Opening your browser. If nothing comes, use this link:" if opened else "This link works once:")
    print(link)


def completion(shell: str) -> None:
    """Print a script that completes commands and options in your shell."""
    import shtab

    from scrubjay.cli.parser import make_parser
    from scrubjay.operations import OPERATIONS
    from scrubjay.settings import KEYS

    def offer(command: str, action: Any) -> None:
        if action.dest in ("file", "files", "what", "paths", "source") or (
            command in ("skills", "servers") and action.dest == "name"
        ):
            action.complete = shtab.FILE
        action.choices = {("call", "name"): [*OPERATIONS], ("config", "key"): KEYS}.get(
            (command, action.dest), action.choices
        )

    print(shtab.complete(make_parser(offer), shell))
