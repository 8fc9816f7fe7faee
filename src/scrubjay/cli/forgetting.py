import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scrubjay.cli.asking import confirmed
from scrubjay.cli.local import open_memory, showing
from scrubjay.cli.looking import print_whole
from scrubjay.cli.output import counted, harmless, print_json, remark, warn
from scrubjay.errors import BadInput, ScrubjayError
from scrubjay.home import DAMAGED
from scrubjay.record import Record

if TYPE_CHECKING:
    from scrubjay.memory import Memory
    from scrubjay.memory.keeping import Forgotten

NAMED_SOURCES = ("opencode", "git", "claude-code", "codex", "markdown", "import", "save", "hub")
SHOWN = 10


def forget(ids: list[str], hard: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Move records to the trash for 7 days, or erase them for good."""
    with open_memory() as memory:
        found = memory.forget(ids, hard=hard, dry_run=True)
        if (hard or dry_run) and not as_json:
            show(memory, found.ids)
        if any(each.shared for each in memory.get(found.ids[:1000])):
            remark("Some of that is shared. If it is yours, or you are the hub's admin, it goes for everyone.")
        if hard and sys.stdin.isatty() and not (yes or dry_run or confirmed("Erase that for good?", default=False)):
            raise ScrubjayError("Nothing was erased.")
        done = found if dry_run else memory.forget(ids, hard=hard)
    if as_json:
        print_json(done)
        sys.exit(1 if done.uncleaned else 0)
    if not dry_run:
        report(done, hard)


def forget_source(source: str | None, session: str | None, project: str | None, hard: bool, yes: bool) -> None:
    """Show all that came from a source, an imported file or a session. With --yes, forget it."""
    is_named = source in NAMED_SOURCES
    # A file's or a session's records are meant wherever they went. A source's name alone could mean far too much.
    directory = Path.cwd() if is_named and not (session or project) else None
    source = source if source is None or is_named else str(Path(source).expanduser().absolute())
    with open_memory() as memory:
        found = memory.forget_source(source, session=session, project=project, directory=directory)
        if not found.ids:
            raise BadInput(f"Nothing came from there. Give an imported file, or one of {', '.join(NAMED_SOURCES)}.")
        show(memory, found.ids)
        if not yes:
            print(f"Nothing was changed. Add --yes to {'erase that for good' if hard else 'move that to the trash'}.")
            return
        with showing("Forgetting"):
            done = memory.forget_source(
                source, session=session, project=project, directory=directory, hard=hard, dry_run=False
            )
    report(done, hard)


def restore(ids: list[str]) -> None:
    """Bring records back from the trash."""
    with open_memory() as memory:
        memory.restore(ids)
    print(f"Restored {counted(len(set(ids)), 'record')}.")


def trash(empty: bool, project: str | None, as_json: bool) -> None:
    """List this project's trash, or empty it."""
    with open_memory(project=project) as memory:
        if empty:
            report(memory.trash_empty(project=project), hard=True)
        elif as_json:
            print_json([shown(memory, each) for each in memory.trash(project=project)])
        elif found := memory.trash(project=project):
            print_lines(memory, found)
        else:
            remark("The trash is empty.")


def show(memory: "Memory", ids: list[str]) -> None:
    print_lines(memory, memory.get(ids[:SHOWN]))
    if len(ids) > SHOWN:
        pages = (memory.get(ids[at : at + 1000]) for at in range(SHOWN, len(ids), 1000))
        counts = Counter(record.project for page in pages for record in page)
        print("and", ", ".join(f"{count:,} more in {harmless(str(name))}" for name, count in counts.items()))


def print_lines(memory: "Memory", records: list[Record]) -> None:
    print_whole([shown(memory, each) for each in records])


def shown(memory: "Memory", record: Record) -> Record:
    is_hidden = record.status in ("proposed", "rejected") and not memory.is_for_a_person
    return replace(record, text=f"({record.status})", title=None, tags=(), data={}) if is_hidden else record


def report(done: "Forgotten", hard: bool) -> None:
    records = counted(len(done.ids), "record")
    print(
        f"Erased {records}." if hard else f"Moved {records} to the trash, where `scrubjay restore` finds it for 7 days."
    )
    for path in done.uncleaned:
        if DAMAGED in path.parts:
            warn(f"{path} is a damaged copy, and may still hold that. Delete it once you miss nothing.")
        else:
            warn(
                f"{path} is in use or out of room, and may still hold that. Leave it: the worker cleans it when it can."
            )
    if done.uncleaned:
        sys.exit(1)
