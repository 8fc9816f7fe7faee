import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrubjay.cli.local import open_memory, showing
from scrubjay.cli.output import counted, warn
from scrubjay.errors import BadInput

if TYPE_CHECKING:
    from scrubjay.capture.loader import Imported

SOURCES = ("opencode", "git", "claude-code", "codex", "markdown", "jsonl")
MAX_FAULTS_SHOWN = 20


def import_(what: str, paths: list[str], project: str | None) -> None:
    """Import a history, documents or an export. Doing it again adds only what is new."""
    faults = 0
    with open_memory(scans=True) as memory:
        for source, path in sources_in(what, paths):
            with showing(f"Importing {what if path is None else Path(path).name}") as progress:
                result = memory.import_from(source, path, project=project, progress=progress)
            report(result, "record")
            faults += len(result.faults)
    if faults:
        warn(f"The import met {counted(faults, 'fault')}, and kept the rest. Correct that and import again.")
        sys.exit(1)


def sources_in(what: str, paths: list[str]) -> list[tuple[Any, str | None]]:
    if what in SOURCES:
        return [(what, path) for path in paths] or [(what, None)]
    if missing := [path for path in (what, *paths) if not Path(path).expanduser().exists()]:
        raise BadInput(
            f"Cannot read {missing[0]}: there is no such file. Give one, or one of {', '.join(SOURCES[:4])}."
        )
    return [("markdown" if is_markdown(Path(path).expanduser()) else "jsonl", path) for path in (what, *paths)]


def is_markdown(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".md", ".markdown", ".mdx", ".mdown", ".mkd")


def report(result: "Imported", noun: str, source: str = "") -> None:
    skipped = f" Skipped {result.skipped:,} that were already there, or are not to be kept." if result.skipped else ""
    print(f"Imported {counted(result.added, noun)}{source}.{skipped}", flush=True)
    for name in result.off:
        warn(f"Memory is off for {name}, so it was left out. `scrubjay on` switches it on.")
    for fault in result.faults[:MAX_FAULTS_SHOWN] + result.faults[MAX_FAULTS_SHOWN:][-1:]:
        warn(fault)


def export(file: Path) -> None:
    """Write all of memory to a file, which `import` restores."""
    with open_memory() as memory, showing("Exporting"):
        count = memory.export(file)
    print(f"Exported {counted(count, 'record')} to {file}.")
