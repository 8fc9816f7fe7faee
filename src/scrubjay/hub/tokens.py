"""A token is shown once. Only its digest is kept, which for 256 random bits needs no salt."""

import hashlib
import json
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from scrubjay.errors import NotFound
from scrubjay.hub.database import Database
from scrubjay.hub.wire import Member
from scrubjay.record import from_millis, new_id, now, to_millis

PREFIX = "sjhub_"
SELECT = "select id, name, admin, read_only, projects, created_at, revoked_at from token"


@dataclass(frozen=True)
class Token:
    id: str
    member: Member
    created_at: datetime
    revoked_at: datetime | None


class Tokens:
    """One name may have several, such as one for each machine."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, member: Member) -> str:
        secret = PREFIX + secrets.token_urlsafe(32)
        rights = int(member.admin), int(member.read_only), json.dumps(member.projects)
        with self._database.writing() as db:
            values = new_id(), digest(secret), member.name, *rights, to_millis(now())
            db.rows("insert into token values (?, ?, ?, ?, ?, ?, ?, null)", values)
        return secret

    def listed(self) -> list[Token]:
        with self._database.reading() as db:
            return [token_of(*row) for row in db.rows(f"{SELECT} order by name, created_at")]

    def revoke(self, name: str) -> int:
        """All of a name's, or one by its id."""
        sql = "update token set revoked_at = ? where (name = ? or id = ?) and revoked_at is null returning id"
        with self._database.writing() as db:
            if not (revoked := db.rows(sql, (to_millis(now()), name, name))):
                raise NotFound(f"No live token has the name or the id {name[:64]!r}. `scrubjay token list` shows them.")
        return len(revoked)

    def find(self, secret: str) -> Token | None:
        with self._database.reading() as db:
            return next((token_of(*row) for row in db.rows(f"{SELECT} where digest = ?", [digest(secret)])), None)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def token_of(id: str, name: str, admin: Any, read_only: Any, projects: str, made: int, revoked: int | None) -> Token:
    member = Member(name=name, admin=admin, read_only=read_only, projects=json.loads(projects))
    return Token(id, member, from_millis(made), from_millis(revoked) if revoked else None)
