"""All that is stored, in any project and any state, for an export or a pass over every record."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from scrubjay.record import Record
from scrubjay.store.database import Database
from scrubjay.store.records import SELECT, to_record

Page = list[tuple[int, bytes, Record]]

PAGE = 200
PAGE_AFTER = SELECT.replace("select n,", "select n, key,", 1) + " where n > ? order by n limit ?"
PROJECTS = """
select name,
    (select json_group_array(json_object('path', path, 'remote', remote, 'root', root))
        from project_alias where project = id),
    (select json_group_array(former_name.name) from former_name where project = id),
    (select json_group_array(remote) from project_remote where project = id)
from project order by id
"""
LINKS = """
select (select id from record where n = src), relation, (select id from record where n = dst), weight from link
"""


class Whole:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.snapshot = database.snapshot

    def last(self) -> int:
        return int(self._database.value("select ifnull(max(n), 0) from record"))

    def page(self, after: int, size: int = PAGE) -> Page:
        return to_page(self._database.rows(PAGE_AFTER, (after, size)))

    def projects(self) -> list[tuple[str, list[dict[str, Any]], list[str], list[str]]]:
        """Each one's name, checkouts, former names, and remotes on the hub."""
        return [(name, *map(json.loads, lists)) for name, *lists in self._database.rows(PROJECTS)]

    def links(self) -> list[tuple[str, str, str, float]]:
        return self._database.rows(LINKS)

    def add_project(
        self, project: int, aliases: Sequence[tuple[str | None, ...]], names: list[str], remotes: list[str]
    ) -> None:
        """What is known here of a folder or a name stands."""
        with self._database.transaction() as db:
            db.executemany(
                "insert or ignore into project_alias values (?2, ?1, ?3, ?4)", [(project, *a) for a in aliases]
            )
            db.executemany(
                "insert or ignore into former_name select ?1, ?2 where ?1 not in (select name from project)",
                [(name, project) for name in names],
            )
            db.executemany("insert or ignore into project_remote values (?, ?)", [(each, project) for each in remotes])

    def add_links(self, links: Sequence[tuple[str, str, str, float]]) -> None:
        with self._database.transaction() as db:
            db.executemany(
                "insert or ignore into link select src.n, ?2, dst.n, ?4 from record src, record dst"
                " where src.id = ?1 and dst.id = ?3 and 'erased' not in (src.status, dst.status)",
                links,
            )


def to_page(rows: Iterable[Any]) -> Page:
    return [(n, key, to_record(row)) for n, key, *row in rows]
