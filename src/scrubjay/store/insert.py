"""Adds records, with their keywords and their jobs. A statement takes a whole batch: imports are bound by this."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import apsw

from scrubjay.privacy import Clean
from scrubjay.record import Draft, now, to_millis
from scrubjay.store import jobs
from scrubjay.store.filter import AMONG
from scrubjay.store.index import USER_SHELF, shelved
from scrubjay.store.projects import Project
from scrubjay.store.terms import index_terms

COPIED = (
    "id",
    "scope",
    "kind",
    "area",
    "importance",
    "origin",
    "session",
    "turn",
    "parent",
    "source",
    "ref",
    "source_file",
    "status",
    "title",
    "text",
)
COLUMNS = ("n", "rev", "project", "stored_at", "seq", "key", "tags", "data", "happened_at", "words", "digest", *COPIED)
INSERT = f"insert into record ({', '.join(COLUMNS)}) values {{}}"
# Few enough for the statement to stay compiled.
MAX_VALUES = 3000
# Durations, clock times, addresses and process ids, but not versions or counts.
INCIDENTAL = re.compile(
    r"\b\d{1,9}(?:\.\d{1,9})? ?(?:[mµn]?s|sec(?:onds?)?)\b|\d\d?:\d\d:\d\d[.,\d]*|\b0x[0-9a-f]+|\b(?i:pid)[ =:]+\d+"
)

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
        terms = index_terms("\n".join([draft.title or "", draft.text, *draft.tags, *draft.files]))
        tags, data = to_json(draft.tags) if draft.tags else "[]", to_json(draft.data) if draft.data else "{}"
        return cls(
            clean, terms, time, (clean.key, tags, data, time, terms.count(" "), digest_of(draft), *copied(draft))
        )


def rows_of(entries: Iterable[Clean]) -> list[Row]:
    return [Row.of(clean) for clean in entries if clean.draft.text]


def digest_of(draft: Draft) -> int | None:
    if draft.kind != "run":
        return None
    command, _, output = draft.text.partition("\n")
    return int.from_bytes(hashlib.blake2b(f"{command}\n{INCIDENTAL.sub('0', output)}".encode(), digest_size=7).digest())


def insert(db: apsw.Connection, project: Project, rows: list[Row], notice_later: bool) -> list[Clean]:
    first = (db.execute("select max(n) from record").get or 0) + 1
    if not (new := dict(enumerate(unstored(db, rows), first))):
        return []
    common, seqs = (next_rev(db), project.id, to_millis(now())), extend_sessions(db, project, new)
    insert_all(db, INSERT, [(n, *common, seqs.get(n), *row.values) for n, row in new.items()])
    drafts = {n: row.clean.draft for n, row in new.items()}
    insert_all(
        db,
        "insert into keyword (rowid, terms) values {}",
        [(n, shelved(USER_SHELF if drafts[n].scope == "user" else project.id, row.terms)) for n, row in new.items()],
    )
    insert_all(
        db,
        "insert into anchor (record, path) values {}",
        [(n, path) for n, draft in drafts.items() for path in dict.fromkeys(draft.files)],
    )
    jobs.enqueue(db, "embed", list(new))
    if notice_later:
        jobs.enqueue(db, "notice", [n for n, draft in drafts.items() if draft.kind == "prompt"])
    return [row.clean for row in new.values()]


def insert_all(db: apsw.Connection, sql: str, rows: Sequence[Sequence[Any]]) -> None:
    """`executemany` takes the GIL for each row, and so would keep an import from preparing its next batch."""
    if rows:
        step, marks = MAX_VALUES // len(rows[0]), f"({','.join('?' * len(rows[0]))})"
        for part in (rows[at : at + step] for at in range(0, len(rows), step)):
            db.execute(sql.format(",".join([marks] * len(part))), list(chain.from_iterable(part)))


def unstored(db: apsw.Connection, rows: list[Row]) -> Iterator[Row]:
    sql = "select json_group_array(hex(key)) from record where key in (select unhex(value) from json_each(?))"
    keys = set(map(bytes.fromhex, json.loads(db.execute(sql, (to_json([row.clean.key.hex() for row in rows]),)).get)))
    parents = [parent for row in rows if (parent := row.clean.draft.parent)]
    ids = (
        {id for (id,) in db.execute(f"select id from record where id {AMONG}", (to_json(parents),))}
        if parents
        else set()
    )
    for row in rows:
        # With no such parent, its source was stored before under another id, and has given what it had to give.
        if row.clean.key not in keys and (row.clean.draft.parent is None or row.clean.draft.parent in ids):
            keys.add(row.clean.key)
            ids.add(row.clean.draft.id)
            yield row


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
