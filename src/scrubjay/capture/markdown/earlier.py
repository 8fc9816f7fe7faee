"""What a project's documents gave at earlier imports."""

import os
from collections.abc import Collection
from functools import cache
from pathlib import Path

from scrubjay.privacy import REDACTED
from scrubjay.record import now, to_millis
from scrubjay.repository import Place
from scrubjay.repository.checkout import inspect
from scrubjay.store import Store


class Earlier:
    def __init__(self, store: Store, place: Place) -> None:
        self._store, self._top = store, place.top
        self._is_same_clone = cache(self._compare)
        self._by_file: dict[str, list[tuple[int, bytes, bool]]] = {}
        for n, key, is_retired, file, name in store.records.from_documents(place.project):
            self._by_file.setdefault(self._now_at(file, name), []).append((n, key, is_retired))

    def keep_only(self, file: str, keys: Collection[bytes]) -> int:
        """Trashes what this file no longer has, and brings back what it has again. Returns how many came back."""
        found = self._by_file.pop(file, [])
        back = [n for n, key, is_retired in found if is_retired and key in keys]
        self._store.revision.retire([n for n, key, was in found if not was and key not in keys], to_millis(now()))
        self._store.revision.retire(back, None)
        return len(back)

    def retire_missing(self, folder: Path) -> None:
        for file in list(self._by_file):
            if Path(file).is_relative_to(folder) and not os.path.lexists(file) and REDACTED not in file:
                self.keep_only(file, ())

    def _now_at(self, file: str, name: str) -> str:
        """It may have come from another worktree, or from before a move. Another repository's README is not ours."""
        if self._top is None or Path(name).is_absolute() or not Path(file).as_posix().endswith(f"/{name}"):
            return file
        return str(self._top / name) if self._is_same_clone(Path(file[: -len(name)])) else file

    def _compare(self, top: Path) -> bool:
        return self._top is None or not top.exists() or inspect(top).path == inspect(self._top).path
