"""Where imports end. Each batch is durable and a record is stored once, so an import can be killed or repeated."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self, TypeVar

from scrubjay.privacy import Clean
from scrubjay.settings import Settings
from scrubjay.store import Project, Store
from scrubjay.store.insert import Row, rows_of

Item = TypeVar("Item")

BATCH, BATCH_CHARS = 2000, 1_000_000


@dataclass
class Imported:
    added: int = 0
    skipped: int = 0
    """What was stored before, or is not to be kept."""
    faults: list[str] = field(default_factory=list)


class Loader:
    """Writes one batch while the next is being prepared."""

    def __init__(self, store: Store, settings: Settings, progress: Callable[[Imported], None]) -> None:
        self.store, self.settings, self._progress = store, settings, progress
        self.result = Imported()
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[int] | None = None
        self._rows: dict[Project, list[Row]] = {}
        self._offered = self._sent = self._chars = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._writer:
            self.flush()

    def add(self, project: Project, entries: Iterable[Clean], offered: int = 1) -> None:
        """`offered` is how many things the source had, of which these are left."""
        rows = rows_of(entries)
        self._rows.setdefault(project, []).extend(rows)
        self._offered += max(offered, len(rows))
        self._chars += sum(len(row.clean.draft.text) for row in rows)
        if self._offered >= BATCH or self._chars >= BATCH_CHARS:
            self._send()

    def flush(self) -> None:
        self._send()
        self._wait()

    def _send(self) -> None:
        rows, offered, self._rows, self._offered, self._chars = self._rows, self._offered, {}, 0, 0
        self._wait()
        self._writing, self._sent = self._writer.submit(self._write, rows), offered

    def _write(self, rows: dict[Project, list[Row]]) -> int:
        notice = self.settings.keyword_save_enabled
        return sum(len(self.store.records.put(project, each, notice_later=notice)) for project, each in rows.items())

    def _wait(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            self.result.added += (added := writing.result())
            self.result.skipped += self._sent - added
            self._progress(self.result)


def batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """For the secret scanner, which takes a batch of short texts in the time of a few."""
    batch: list[Item] = []
    chars = 0
    for item in items:
        batch.append(item)
        chars += size(item)
        if len(batch) >= BATCH or chars >= BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch
