import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrubjay.cli.local import open_memory, showing
from scrubjay.cli.output import counted, warn
from scrubjay.errors import BadInput, Unreadable

if TYPE_CHECKING:
    from scrubjay.capture.loader import Imported

SOURCES = ("opencode", "git", "claude-code", "codex", "markdown", "jsonl")
SIGNS = {b"SQLite format 3\0": "opencode", b'"parentUuid":': "claude-code", b'"type":"session_meta"': "codex"}
AGENT_FOLDERS = {(".claude", "projects"): "claude-code", (".codex", "sessions"): "codex"}


def import_(what: str, paths: list[str], project: str | None) -> None:
    """Import a history, documents or an export. Doing it again adds only what is new."""
    faults = 0
    with open_memory(scans=True) as memory:
        sources = sources_in(what, paths)
        for source, path in sources:
            try:
                with showing(f"Importing {what if path is None else Path(path).name}") as progress:
                    result = memory.import_from(source, path, project=project, progress=progress)
            except (BadInput, Unreadable) as error:
                if len(sources) == 1:
                    raise
                warn(str(error))
                faults += 1
            else:
                report(result, "record")
                faults += len(result.problems)
    if faults:
        warn(f"The import met {counted(faults, 'fault')}, and kept the rest. Correct that and import again.")
        sys.exit(1)


def sources_in(what: str, paths: list[str]) -> list[tuple[Any, str | None]]:
    if what in SOURCES:
        return [(what, path) for path in paths] or [(what, None)]
    if not os.path.exists(Path(what).expanduser()):  # noqa: PTH110 - Path's raises on long names
        raise BadInput(f"Cannot read {what}: there is no such file. Give one, or one of {', '.join(SOURCES[:4])}.")
    return [(source_of(Path(path).expanduser().absolute()), path) for path in (what, *paths)]


def source_of(path: Path) -> str:
    from scrubjay.capture.markdown.files import SUFFIXES

    if os.path.isdir(path):  # noqa: PTH112
        for (name, inner), source in AGENT_FOLDERS.items():
            if any(each.name == name and path.is_relative_to(each / inner) for each in path.parents) or (
                path.name == name and (path / inner).is_dir()
            ):
                return source
        return "markdown"
    if path.suffix.lower() in SUFFIXES:
        return "markdown"
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113
        return "jsonl"
    with path.open("rb") as file:
        start = file.read(1 << 16)
    return next((source for sign, source in SIGNS.items() if sign in start), "jsonl")


def report(result: "Imported", noun: str, source: str = "") -> None:
    skipped = f" Skipped {result.skipped:,} that were already there, or are not to be kept." if result.skipped else ""
    same = f" {counted(result.unchanged, 'session')} had not changed since the last import." if result.unchanged else ""
    print(f"Imported {counted(result.added, noun)}{source}.{skipped}{same}", flush=True)
    for name in result.off:
        warn(f"Memory is off for {name}, so it was left out. `scrubjay on` switches it on.")
    for fault in result.problems:
        warn(fault)


def export(file: Path) -> None:
    """Write all of memory to a file, which `import` restores."""
    with open_memory() as memory, showing("Exporting"):
        count = memory.export(file)
    print(f"Exported {counted(count, 'record')} to {file}.")
