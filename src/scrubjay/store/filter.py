import json
import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from scrubjay.record import Area, Kind, Scope, to_millis
from scrubjay.store.index import VISIBLE, shelves
from scrubjay.store.projects import Project

AMONG = "in (select value from json_each(?))"
HAS_TAG = "exists (select 1 from json_each(tags) where value = ? collate nocase)"
# The file itself, a folder above it, or the end of its path.
HAS_FILE = f"n in (select record from anchor where instr('/' || path || '/', '/' || ? || '/') or path {AMONG})"


@dataclass(frozen=True)
class Filter:
    """Always leaves out other projects, and what is trashed, proposed or rejected."""

    project: Project
    kinds: Collection[Kind] = ()
    session: str | None = None
    area: Area | None = None
    scope: Scope | None = None
    tags: Collection[str] = ()
    file: str | None = None
    source: str | None = None
    since: datetime | None = None
    before: datetime | None = None
    by_user: bool = False
    pinned: bool = False
    names_now: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Of renamed paths, so that `file` finds what was noted under the old name."""

    def sql(self) -> tuple[str, list[Any]]:
        # The plus keeps SQLite from walking a whole shelf when the session's index is the short way.
        shelf = "shelf" if self.session is None else "+shelf"
        file = posixpath.normpath(self.file or "").strip("/")
        former = [old for old, new in self.names_now.items() if f"/{file}/" in f"/{new}/"]
        terms: list[tuple[object, str, Sequence[Any]]] = [
            (True, f"{shelf} in (?, ?) and {VISIBLE}", shelves(self.project)),
            (self.kinds, f"kind {AMONG}", [json.dumps(list(self.kinds))]),
            (self.session is not None, "session = ?", [self.session]),
            (self.area, "area = ?", [self.area]),
            (self.scope, "scope = ?", [self.scope]),
            *((True, HAS_TAG, [tag]) for tag in self.tags),
            (self.file and file == ".", "n in (select record from anchor)", []),
            (self.file and file != ".", HAS_FILE, [file, json.dumps(former)]),
            (self.source, "? in (source, source_file)", [self.source]),
            (self.since, "happened_at >= ?", [self.since and to_millis(self.since)]),
            (self.before, "happened_at < ?", [self.before and to_millis(self.before)]),
            (self.by_user, "(origin = 'user' or approved_at is not null)", []),
            (self.pinned, "n in (select n from record indexed by record_pinned where pinned_at is not null)", []),
        ]
        used = [(sql, values) for wanted, sql, values in terms if wanted]
        return " and ".join(sql for sql, _ in used), [value for _, values in used for value in values]
