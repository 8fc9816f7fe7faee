"""Puts a backup in the database's place. No worker may be running."""

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import BadInput, StoreFailed
from scrubjay.home import Home
from scrubjay.store import Store
from scrubjay.store.backups import LOGS, Backup, Backups, copy
from scrubjay.store.connection import faults_in, translated
from scrubjay.upkeep import salvage


@dataclass(frozen=True)
class Restored:
    backup: Backup | None
    """None if there was no sound one, and memory has begun anew."""
    kept: Path | None
    """Where the database that was replaced is now."""
    was_damaged: bool
    resumed: bool = False
    """An earlier run did all this, and was cut short while it recovered later work."""


def restore_backup(home: Home, name: str | None) -> Restored:
    backups, database = Backups(home.database), home.database
    for newest in backups.listed()[:1]:
        # On a full disk SQLite cannot even check a file, which would make the backups seem at fault.
        backups.need_room(newest.path)
    was_damaged = not database.exists() or bool(faults_in(database))
    if name is None and not was_damaged and (unfinished := salvage.unfinished(backups)):
        return Restored(newest_before(backups, unfinished), unfinished, was_damaged=True, resumed=True)
    backup = newest_sound(backups, was_damaged) if name is None else named(backups, name)
    if backup is None and not (was_damaged and database.exists()):
        raise BadInput(f"There is no sound backup in {backups.folder}. The worker makes one each day.")
    if was_damaged:
        return Restored(backup, swap(backups, database, backup, was_damaged), was_damaged)
    # The backup must not bring back what was erased a moment ago. A newer database cannot be asked.
    with suppress(StoreFailed), closing(Store(database)) as store:
        store.erasure.sweep()
    replaced = backups.make("replaced")
    swap(backups, database, backup, was_damaged)
    return Restored(backup, replaced.path, was_damaged)


def swap(backups: Backups, database: Path, backup: Backup | None, was_damaged: bool) -> Path | None:
    """Returns where the damaged database went."""
    with backups.locked(), translated(database):
        if backup:
            copy(backup.path, backups.staged)
        if kept := backups.put_aside(database) if was_damaged else None:
            salvage.bench_of(kept).mkdir(0o700)
        for suffix in LOGS:
            Path(f"{database}{suffix}").unlink(missing_ok=True)
        if backup:
            backups.staged.replace(database)
        for unsound in [] if backup else backups.listed():
            backups.put_aside(unsound.path)
    return kept


def newest_sound(backups: Backups, was_damaged: bool) -> Backup | None:
    """A database that was replaced is one that the user chose to leave, so it is only a last resort."""
    listed = [each for each in backups.listed() if was_damaged or each.reason != "replaced"]
    return next(
        (each for each in sorted(listed, key=lambda b: b.reason == "replaced") if not faults_in(each.path)), None
    )


def newest_before(backups: Backups, damaged: Path) -> Backup | None:
    """Both are named for when they were made."""
    return next((each for each in backups.listed() if each.path.name < damaged.name), None)


def named(backups: Backups, name: str) -> Backup:
    if not (found := [each for each in backups.listed() if each.path.name == Path(name).name]):
        raise BadInput(f"There is no backup called {name!r}. `scrubjay restore-backup --list` shows them.")
    if faults := faults_in(found[0].path):
        raise BadInput(f"That backup is damaged ({faults[0]}). Choose another.")
    return found[0]
