"""Adds records, with their keywords and their jobs. A statement takes a whole batch: imports are bound by this."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import apsw

from scrubjay.privacy import Clean
from scrubjay.record import Draft, Record, now, to_millis
from scrubjay.store import jobs
from scrubjay.store.filter import AMONG
from scrubjay.store.index import USER_SHELF, shelved
from scrubjay.store.projects import Project
from scrubjay.store.terms import index_terms

COPIED = (
    "id",
    "scope",
    "kind",
    "name",
    "area",
    "importance",
    "origin",
    "session",
    "turn",
    "parent",
    "source",
    "ref",
    "source_file",
    "branch",
    "revision",
    "status",
    "title",
    "text",
)
WORKED_OUT = ("key", "tags", "data", "happened_at", "valid_until", "words", "digest")
COLUMNS = ("n", "rev", "project", "stored_at", "seq", *WORKED_OUT, *COPIED)
INSERT = f"insert into record ({', '.join(COLUMNS)}) values {{}}"
# Few enough for the statement to stay compiled.
MAX_VALUES = 3000
# Durations, clock times, addresses and process ids, but not versions or counts.
INCIDENTAL = re.compile(
    r"\b\d{1,9}(?:\.\d{1,9})? ?(?:[mµn]?s|sec(?:onds?)?)\b|\d\d?:\d\d:\d\d[.,\d]*|\b0x[0-9a-f]+|\b(?i:pid)[ =:]+\d+"
)
# What a record has gained since it was a draft.
STATES = [each.name for each in fields(Record)[len(fields(Draft)) :] if each.name not in ("project", "seq", "flags")]
RESTORE = f"update record set {', '.join(f'{name} = ?' for name in STATES)} where n = ?"

copied = attrgetter(*COPIED)
to_json = json.JSONEncoder(ensure_ascii=False).encode


class Row(NamedTuple):
    """All that can be worked out before the database is locked."""

    clean: Clean
    terms: str
    time: int
    values: tuple[Any, ...]

    @classmethod
    def of(cls, clean: Clean) -> "Row":
        draft, time = clean.draft, to_millis(clean.draft.happened_at)
        terms = terms_of(draft.title, draft.text, draft.tags, draft.files)
        tags, data = to_json(draft.tags) if draft.tags else "[]", to_json(draft.data) if draft.data else "{}"
        until = draft.valid_until and to_millis(draft.valid_until)
        values = clean.key, tags, data, time, until, terms.count(" "), digest_of(draft), *copied(draft)
        return cls(clean, terms, time, values)

    def named(self) -> dict[str, Any]:
        return dict(zip(COLUMNS[-len(self.values) :], self.values, strict=True))


def terms_of(title: str | None, text: str, tags: Sequence[str], files: Sequence[str]) -> str:
    return index_terms("\n".join([title or "", text, *tags, *files]))


def rows_of(entries: Iterable[Clean]) -> list[Row]:
    return [Row.of(clean) for clean in entries if not is_blank(clean.draft)]


def is_blank(draft: Draft) -> bool:
    return not draft.text and draft.status != "erased" and draft.kind != "file"


def digest_of(draft: Draft) -> int | None:
    if draft.kind != "run":
        return None
    command, _, output = draft.text.partition("\n")
    return int.from_bytes(hashlib.blake2b(f"{command}\n{INCIDENTAL.sub('0', output)}".encode(), digest_size=7).digest())


def insert(db: apsw.Connection, project: Project, rows: list[Row], notice_later: bool) -> list[Clean]:
    first = (db.execute("select max(n) from record").get or 0) + 1
    if not (new := dict(enumerate(unstored(db, project, rows), first))):
        return []
    common, seqs = (next_rev(db), project.id, to_millis(now())), extend_sessions(db, project, new)
    insert_all(db, INSERT, [(n, *common, seqs.get(n), *row.values) for n, row in new.items()])
    restored = {n: row.clean.draft for n, row in new.items() if isinstance(row.clean.draft, Record)}
    db.executemany(RESTORE, [(*states_of(record), n) for n, record in restored.items()])
    # Nothing says any more whether a person chose that, so no standing choice may widen it.
    personal = [(n,) for n, record in restored.items() if record.shared == "personal"]
    db.executemany("update share set is_kept = 1 where record = ?", personal)
    drafts = {n: row.clean.draft for n, row in new.items() if row.clean.draft.status != "erased"}
    insert_all(
        db,
        "insert into keyword (rowid, terms) values {}",
        [(n, shelved(USER_SHELF if drafts[n].scope == "user" else project.id, new[n].terms)) for n in drafts],
    )
    insert_anchors(db, drafts)
    jobs.enqueue(db, "embed", list(drafts))
    if notice_later:
        jobs.enqueue(db, "notice", list(to_notice({n: draft for n, draft in drafts.items() if n not in restored})))
    return [row.clean for row in new.values()]


def to_notice(drafts: dict[int, Draft]) -> Iterator[int]:
    """A saved note, and one record for each turn: its prompt, or a reply that has come without it."""
    begun = set()
    for n, draft in drafts.items():
        is_lone = draft.kind == "reply" and draft.session not in begun
        if is_lone or draft.kind == "prompt" or draft.source == "save":
            begun.add(draft.session)
            yield n


def insert_anchors(db: apsw.Connection, drafts: dict[int, Draft]) -> None:
    """Each file has a row with no symbol."""
    rows = {(n, path, None): None for n, draft in drafts.items() for path in draft.files} | {
        (n, each.path, each.symbol): each.digest for n, draft in drafts.items() for each in draft.anchors
    }
    insert_all(db, "insert into anchor values {}", [(*row, digest) for row, digest in rows.items()])


def insert_all(db: apsw.Connection, sql: str, rows: Sequence[Sequence[Any]]) -> None:
    """`executemany` takes the GIL for each row, and so would keep an import from preparing its next batch."""
    if rows:
        step, marks = MAX_VALUES // len(rows[0]), f"({','.join('?' * len(rows[0]))})"
        for part in (rows[at : at + step] for at in range(0, len(rows), step)):
            db.execute(sql.format(",".join([marks] * len(part))), list(chain.from_iterable(part)))


def states_of(record: Record) -> list[Any]:
    return [to_millis(value) if isinstance(value, datetime) else value for value in attrgetter(*STATES)(record)]


def unstored(db: apsw.Connection, project: Project, rows: list[Row]) -> Iterator[Row]:
    sql = (
        "select json_group_object(hex(key), here) from (select key, max(project = ?) as here from record"
        " where key in (select unhex(value) from json_each(?)) group by key)"
    )
    found = json.loads(db.execute(sql, (project.id, to_json([row.clean.key.hex() for row in rows]))).get)
    is_here = {bytes.fromhex(key): bool(here) for key, here in found.items()}
    drafts = [row.clean.draft for row in rows]
    named = [id for draft in drafts if (id := draft.id if isinstance(draft, Record) else draft.parent)]
    sql = f"select json_group_object(id, status) from record where id {AMONG}"
    statuses = json.loads(db.execute(sql, (to_json(named),)).get) if named else {}
    for row, draft in zip(rows, drafts, strict=True):
        if row.clean.key in is_here and (is_here[row.clean.key] or not is_per_project(draft)):
            continue
        if isinstance(draft, Record):
            is_new = draft.id not in statuses
        else:
            # With no such parent, its source was stored before under another id, and has given what it had to give.
            is_new = draft.parent is None or statuses.get(draft.parent, "erased") != "erased"
        if is_new:
            is_here[row.clean.key], statuses[draft.id] = True, draft.status
            yield row


def is_per_project(draft: Draft) -> bool:
    """Two projects may share a commit, a document or a fix. A turn is stored once, wherever it was put."""
    return draft.parent is not None or draft.source in ("git", "markdown")


def extend_sessions(db: apsw.Connection, project: Project, rows: dict[int, Row]) -> dict[int, int]:
    """Each record's place in its session."""
    members: dict[str, list[int]] = {}
    for n, row in rows.items():
        if row.clean.draft.session is not None and row.clean.draft.kind != "commit":
            members.setdefault(row.clean.draft.session, []).append(n)
    if not members:
        return {}
    sql = f"select id, records from session where project = ? and id {AMONG}"
    counts: dict[str, int] = dict(db.execute(sql, (project.id, to_json(list(members)))))
    times = {session: [rows[n].time for n in numbers] for session, numbers in members.items()}
    insert_all(
        db,
        "insert into session (project, id, started_at, active_at, records) values {} on conflict do update"
        " set started_at = min(started_at, excluded.started_at), active_at = max(active_at, excluded.active_at),"
        " records = records + excluded.records",
        [(project.id, session, min(each), max(each), len(each)) for session, each in times.items()],
    )
    return {n: seq for id, numbers in members.items() for seq, n in enumerate(numbers, counts.get(id, 0) + 1)}


def next_rev(db: apsw.Connection) -> int:
    return int(db.execute("update state set value = value + 1 where name = 'rev' returning value").get)
