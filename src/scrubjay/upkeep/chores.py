"""What is done now and then, not for any one record."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from scrubjay.record import EPOCH, now
from scrubjay.settings import Settings
from scrubjay.store import Store

TRASH_DAYS = 7
BACKUP_EVERY, WARNED_FOR = timedelta(days=1), timedelta(days=30)


def expire(store: Store, settings: Settings) -> None:
    """Only what is in the trash, and raw records that are too old. What was derived from them stays."""
    stored_before = now() - timedelta(settings.retention_days) if settings.retention_days else None
    synced_at = store.sharing.position().synced_at or EPOCH
    shared_before = synced_at - timedelta(TRASH_DAYS) if settings.server_url else None
    expired = store.erasure.expired(now() - timedelta(TRASH_DAYS), stored_before, shared_before)
    store.revision.release(expired)
    store.erasure.erase(expired)
    sweep(store)


def sweep(store: Store) -> None:
    """Finishes an erasure that was cut short or held up."""
    if not store.erasure.is_swept():
        store.erasure.sweep()


def drop_old_warnings(folder: Path) -> None:
    """The plugin leaves an empty file for each warning, so as to give it once."""
    for path in folder.glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < (now() - WARNED_FOR).timestamp():
                path.unlink()


def back_up(store: Store) -> None:
    """Making one checks the whole database too."""
    ages = [now() - backup.made_at for backup in store.backups.listed() if backup.reason == "daily"]
    if store.whole.last() and not any(timedelta(0) <= age < BACKUP_EVERY for age in ages):
        store.backups.make("daily")
