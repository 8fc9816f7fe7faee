"""Reads what it can from a damaged database. It works on a copy."""

import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from scrubjay.capture.export import ExportLine, RecordLine, link_and_turn_lines, project_lines, restore
from scrubjay.capture.loader import Loader
from scrubjay.errors import StoreFailed
from scrubjay.store import Store
from scrubjay.store.backups import Backups
from scrubjay.store.connection import translated
from scrubjay.store.whole import PAGE

PAGE_BYTES, PAGE_COUNT = 4096, slice(28, 32)
# More than lie under one inner page of the table. Past that, there is no telling where it ends.
MAX_MISSES = 20_000
# Damage may show as any kind of nonsense.
NONSENSE = StoreFailed, ValueError, TypeError, OverflowError


def bench_of(damaged: Path) -> Path:
    """Where the copy goes. For as long as this folder is there, the work is unfinished."""
    return damaged.with_suffix(".salvage")


def unfinished(backups: Backups) -> Path | None:
    return next((path for path in backups.kept_aside() if bench_of(path).is_dir()), None)


def salvage(loader: Loader, damaged: Path, backup: Path | None) -> None:
    """Adds the records that the database lacks."""
    patient = bench_of(damaged) / "copy.db"
    with translated(patient):
        shutil.rmtree(patient.parent)
        patient.parent.mkdir(0o700)
        Store(patient).close()
        first_page = first_page_of(backup or patient)
        for suffix in ("", "-wal"):
            if Path(f"{damaged}{suffix}").exists():
                shutil.copy(f"{damaged}{suffix}", f"{patient}{suffix}")
        with patient.open("r+b") as file:
            file.write(first_page)
    if not read_into(loader, patient):
        loader.result.problems.append(
            f"Not all of {damaged} could be read. Notes saved since the backup may be missing."
        )
    loader.flush()


def first_page_of(sound: Path) -> bytes:
    """It says where the tables are, and they never move. The file's length does, so SQLite is left to find it."""
    with sound.open("rb") as file:
        page = bytearray(file.read(PAGE_BYTES))
    page[PAGE_COUNT] = bytes(4)
    return bytes(page)


def read_into(loader: Loader, patient: Path) -> bool:
    """Whether all of it could be read."""
    try:
        store = Store(patient)
    except NONSENSE:
        return False
    with closing(store):
        pages = [whole(project_lines(store))], record_pages(store), [whole(link_and_turn_lines(store))]
        is_whole = True
        for lines in (lines for each in pages for lines in each):
            restore(loader, lines or [])
            is_whole &= lines is not None
        return is_whole


def whole(lines: Iterator[ExportLine]) -> list[ExportLine] | None:
    with suppress(*NONSENSE):
        return list(lines)
    return None


def record_pages(store: Store) -> Iterator[list[ExportLine] | None]:
    """None for each record that cannot be read. It steps over them one by one."""
    after, size, misses = 0, PAGE, 0
    while misses < MAX_MISSES:
        try:
            page = store.whole.page(after, size)
            lines = [checked(RecordLine.model_construct(key=key.hex(), record=record)) for _, key, record in page]
        except NONSENSE:
            if size == 1:
                after, misses = after + 1, misses + 1
                yield None
            size = 1
            continue
        if not page:
            return
        yield lines
        after, size, misses = max(page[-1][0], after + 1), min(2 * size, PAGE), 0


def checked(line: RecordLine) -> ExportLine:
    return RecordLine.model_validate_json(line.model_dump_json(warnings=False))
