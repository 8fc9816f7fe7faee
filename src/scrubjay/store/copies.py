"""Rewrites records inside a backup. In place, since there may be no room for a new one, nor a sound source."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from scrubjay.errors import Damaged
from scrubjay.privacy import Clean
from scrubjay.store.backups import Backup, Backups
from scrubjay.store.insert import Row
from scrubjay.store.revision import rewrite
from scrubjay.store.whole import PAGE, PAGE_AFTER, Page, to_page


def revise_page(backups: Backups, backup: Backup, after: int, revise: Callable[[Page], Sequence[Clean]]) -> int | None:
    """The number of the page's last record, or None at the end."""
    with backups.locked(), suppress(Damaged):
        if backup.path.exists():
            with backups.changing(backup) as db:
                page = to_page(db.execute(PAGE_AFTER, (after, PAGE)))
                for row in map(Row.of, revise(page)):
                    rewrite(db, row)
            return page[-1][0] if page else None
    return None
