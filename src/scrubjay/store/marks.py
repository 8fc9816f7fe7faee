from collections.abc import Mapping

from scrubjay.store.database import Database


class Marks:
    """How far each source has been read. A name is a kind of source and an id or a path, such as `turn/1/msg_7`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str | None:
        mark: str | None = self._database.value("select value from mark where name = ?", (name,))
        return mark

    def under(self, kind: str) -> dict[str, str]:
        sql = "select substr(name, length(?1) + 2), value from mark where name > ?1 || '/' and name < ?1 || '0'"
        return dict(self._database.rows(sql, (kind,)))

    def put(self, marks: Mapping[str, str]) -> None:
        if marks:
            with self._database.transaction() as db:
                db.executemany("insert or replace into mark values (?, ?)", marks.items())
