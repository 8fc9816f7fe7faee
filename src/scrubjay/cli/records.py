"""Commands that write notes."""

import os
import stat
import sys
from typing import Any

from scrubjay.cli.asking import edited, piped
from scrubjay.cli.calling import ask
from scrubjay.cli.output import counted, print_json, remark
from scrubjay.errors import BadInput, NotFound


def save(text: list[str], project: str | None, as_json: bool, **fields: Any) -> None:
    """Save a note, and print its id."""
    if not text and sys.stdin.isatty():
        raise BadInput('Say what to save, as in `scrubjay save "Releases are cut from stable-7"`, or pipe it in.')
    print_saved(ask("save", project, text=said(text or ["-"]), **fields), as_json)


def edit(id: str, text: list[str], as_json: bool, **fields: Any) -> None:
    """Correct a note, and print its new id. With no change given, it opens in your editor."""
    changes = {name: value for name, value in fields.items() if value not in (None, [])}
    if text or not (changes or sys.stdin.isatty()):
        changes["text"] = said(text or ["-"])
    elif not changes:
        if not (found := ask("get", ids=[id])["records"]):
            raise NotFound(f"No record has the id {id[:40]!r}. `scrubjay search` gives the ids.")
        if (new := edited(found[0]["text"])) is None:
            remark("Nothing was changed.")
            return
        changes["text"] = new
    elif not sys.stdin.isatty() and stat.S_ISFIFO(os.fstat(sys.stdin.fileno()).st_mode):
        # Unasked, it would swallow the rest of a `while read` loop's input.
        remark("The text stays as it is. To take a new one from standard input, add `-`.")
    print_saved(ask("update", id=id, **changes), as_json)


def pin(ids: list[str], remove: bool) -> None:
    """Put records in every briefing, or take them out."""
    ask("pin", ids=ids, remove=remove)
    print(f"{'Unpinned' if remove else 'Pinned'} {counted(len(set(ids)), 'record')}.")


def said(words: list[str]) -> str:
    return piped() if words == ["-"] else " ".join(words)


def print_saved(saved: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(saved)
    else:
        print(saved["id"])
