"""The ledger of tokens that were spent on a language model, by local day."""

from typing import NamedTuple

from scrubjay.store.database import Database

ADD = """
insert into spend values (?, ?, ?, ?, ?, ?) on conflict do update
set calls = calls + excluded.calls, tokens_in = tokens_in + excluded.tokens_in,
    tokens_out = tokens_out + excluded.tokens_out
"""
SPENT = "select ifnull(sum(calls), 0), ifnull(sum(tokens_in + tokens_out), 0) from spend where day = ?"


class Account(NamedTuple):
    day: str
    provider: str
    model: str


class Spending:
    def __init__(self, database: Database) -> None:
        self._database = database

    def reserve(self, account: Account, tokens_in: int, tokens_out: int, limit: int) -> bool:
        """Before the call, so that one which a kill cuts short is still counted. False if it does not fit."""
        with self._database.transaction() as db:
            if fits := db.execute(SPENT, (account.day,)).get[1] + tokens_in + tokens_out <= limit:
                db.execute(ADD, (*account, 1, tokens_in, tokens_out))
        return bool(fits)

    def adjust(self, account: Account, tokens_in: int, tokens_out: int) -> None:
        with self._database.transaction() as db:
            db.execute(ADD, (*account, 0, tokens_in, tokens_out))

    def on(self, day: str) -> tuple[int, int]:
        """The calls and the tokens."""
        calls, tokens = self._database.rows(SPENT, (day,))[0]
        return calls, tokens
