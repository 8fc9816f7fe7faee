"""Puts a backup in the database's place. No worker may be running."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from scrubjay.capture.export import ExportLine, RecordLine, export_lines, restore
from scrubjay.capture.loader import Loader
from scrubjay.errors import BadInput, StoreFailed
from scrubjay.home import Home
from scrubjay.record import now
from scrubjay.store import Store
from scrubjay.store.backups import STAMP, Backup, Backups, copy
from scrubjay.store.connection import faults_in, translated

PAGE_BYTES, PAGE_COUNT = 4096, slice(28, 32)
SUFFIXES = ("-wal", "-shm", "")


@dataclass(frozen=True)
class Restored:
    backup: Backup | None
    """None if there was no sound one, and memory has begun anew."""
    kept: Path | None
    """Where the database that was replaced is now."""
    was_damaged: bool


def restore_backup(home: Home, name: str | None) -> Restored:
    backups, database = Backups(home.database), home.database
    backup, was_damaged = choose(backups, name), not database.exists() or bool(faults_in(database))
    if backup is None and not (was_damaged and database.exists()):
        raise BadInput(f"There is no sound backup in {backups.folder}. The worker makes one each day.")
    if not was_damaged:
        # The backup must not bring back what was erased a moment ago. A newer database cannot be asked.
        with suppress(StoreFailed), closing(Store(database)) as store:
            store.erasure.sweep()
    staged = database.with_name(f"{database.name}.restored")
    try:
        if backup:
            copy(backup.path, staged)
        with translated(database):
            kept = put_aside(database, backups) if was_damaged else backups.make("replaced").path
            for suffix in SUFFIXES[:-1]:
                Path(f"{database}{suffix}").unlink(missing_ok=True)
            if backup:
                staged.replace(database)
            for unsound in [] if backup else backups.listed():
                unsound.path.replace(backups.damaged / unsound.path.name)
    finally:
        staged.unlink(missing_ok=True)
    return Restored(backup, kept, was_damaged)


def choose(backups: Backups, name: str | None) -> Backup | None:
    if name is None:
        return next((each for each in backups.listed() if not faults_in(each.path)), None)
    if not (named := [each for each in backups.listed() if each.path.name == Path(name).name]):
        raise BadInput(f"There is no backup called {name!r}. `scrubjay restore-backup --list` shows them.")
    if faults := faults_in(named[0].path):
        raise BadInput(f"That backup is damaged ({faults[0]}). Choose another.")
    return named[0]


def put_aside(database: Path, backups: Backups) -> Path | None:
    backups.damaged.mkdir(0o700, exist_ok=True)
    kept = backups.damaged / f"{now():{STAMP}}.db"
    for suffix in SUFFIXES:
        with suppress(FileNotFoundError):
            Path(f"{database}{suffix}").rename(f"{kept}{suffix}")
    return kept if kept.exists() else None


def salvage(loader: Loader, damaged: Path, backup: Path) -> None:
    """Adds what can still be read of the records that are newer than the backup. It works on a copy."""
    with tempfile.TemporaryDirectory(dir=damaged.parent) as folder, suppress(StoreFailed, OSError):
        patient = Path(folder, "copy.db")
        for suffix in ("", "-wal"):
            if Path(f"{damaged}{suffix}").exists():
                shutil.copy(f"{damaged}{suffix}", f"{patient}{suffix}")
        mend_header(patient, backup)
        with closing(Store(patient)) as store:
            lines = readable(export_lines(store, loader.off, loader.store.whole.last()))
            while batch := list(islice(lines, 500)):
                restore(loader, batch)


def mend_header(patient: Path, backup: Path) -> None:
    """The first page says where the tables are, and they have not moved since the backup. Its length has."""
    with backup.open("rb") as sound, patient.open("r+b") as file:
        page = bytearray(sound.read(PAGE_BYTES))
        page[PAGE_COUNT] = bytes(4)
        file.write(page)


def readable(lines: Iterator[ExportLine]) -> Iterator[ExportLine]:
    """Up to the first damage, which may show as any kind of nonsense."""
    with suppress(StoreFailed, ValueError, TypeError):
        for line in lines:
            yield RecordLine.model_validate_json(line.model_dump_json()) if isinstance(line, RecordLine) else line
