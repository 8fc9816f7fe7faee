from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from scrubjay.errors import BadInput, StoreFailed
from scrubjay.hub.database import BUSY_MILLIS, Session, Values

CONNECTIONS, WAIT_SECONDS = 8, 5
# A replica that froze or lost its network must not keep the lock from the others.
LOCK = f"""
select set_config('idle_in_transaction_session_timeout', '{BUSY_MILLIS}', true),
set_config('lock_timeout', '{2 * BUSY_MILLIS}', true), set_config('synchronous_commit', 'on', true)
"""


class Connected:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        cursor = self._connection.execute(sql.replace("?", "%s").encode(), values)
        return cursor.fetchall() if cursor.description else []

    def each(self, sql: str, rows: Sequence[Values]) -> None:
        self._connection.cursor().executemany(sql.replace("?", "%s").encode(), rows)


class Postgres:
    def __init__(self, url: str) -> None:
        try:
            usual = {"connect_timeout": WAIT_SECONDS, "tcp_user_timeout": BUSY_MILLIS, "client_encoding": "utf8"}
            options = usual | conninfo_to_dict(url)
        except psycopg.ProgrammingError as error:
            # Its message would quote the password.
            raise BadInput("The database's URL is malformed. Percent-encode any odd letter in its password.") from error
        # With no prepared statements, it also works through a pooler such as PgBouncer.
        settings: dict[str, Any] = {**options, "autocommit": True, "prepare_threshold": None}
        with translated():
            # The pool would only say that it had waited in vain.
            psycopg.connect(**settings).close()
        self._pool = ConnectionPool(
            kwargs=settings,
            min_size=1,
            max_size=CONNECTIONS,
            timeout=WAIT_SECONDS,
            reconnect_timeout=WAIT_SECONDS,
            check=ConnectionPool.check_connection,
            open=True,
        )

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with translated(), self._pool.connection() as connection:
            yield Connected(connection)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with translated(), self._pool.connection() as connection, connection.transaction():
            # Whatever the server's default is, reads must see what the lock's last holder wrote.
            connection.execute("set transaction isolation level read committed")
            connection.execute(LOCK.encode())
            connection.execute("select pg_advisory_xact_lock(hashtext('scrubjay ' || current_schema()))")
            yield Connected(connection)

    def wipe(self) -> None:
        """That is left to autovacuum."""

    def close(self) -> None:
        self._pool.close()


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        # The details of an error in a statement may quote a row.
        reason = str(error).partition("\n")[0] if error.sqlstate is None else type(error).__name__
        raise StoreFailed(f"Cannot use PostgreSQL: {reason}. Check that it runs, and the database's URL.") from error
