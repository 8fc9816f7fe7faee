from __future__ import annotations

from typing import Any

from pydantic import Field

from scrubjay.operations.operation import (
    Arguments,
    Name,
)
from scrubjay.record import Record, Scope


class InScope(Arguments):
    scope: Scope | None = Field(None, description="By default both, and the project's first.")


class Named(InScope):
    name: Name


class Activate(Named):
    active: bool = Field(True, description="False switches it off.")


class Delete(Named):
    hard: bool = False


def outline(record: Record) -> dict[str, Any]:
    fields = {name: getattr(record, name) for name in ("id", "name", "scope", "origin", "happened_at")}
    return {**fields, "description": record.title, "active": record.activated_at is not None}


def standing(record: Record) -> str:
    return f"{record.name} ({record.scope}, {'active' if record.activated_at else 'not active'})"


def kept(record: Record) -> str:
    said = f"Saved {record.name} as {record.id}."
    how = f"`scrubjay {record.kind}s activate {record.name}`"
    return said if record.activated_at else f"{said} OpenCode does not have it until the user runs {how}."


OUTLINE = "id, name, description, scope, active, origin, happened_at"
