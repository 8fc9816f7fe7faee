from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pydantic import Field

from scrubjay.operations.operation import Arguments, Name, Operation, Reply

if TYPE_CHECKING:
    from scrubjay.memory import Memory


class Rename(Arguments):
    name: Name
    to: Name


class Merge(Arguments):
    name: Name
    into: Name


class Switch(Arguments):
    session: Name | None = Field(None, description="For this session alone, not for the project.")

    @property
    def target(self) -> dict[str, Any]:
        return {"session": self.session} if self.session else self.place


def projects(memory: Memory, _: Arguments) -> Reply:
    found = memory.projects()
    lines = [f"{each.name}: {each.records:,} records" + " (off)" * each.off for each in found]
    return Reply({"projects": list(map(asdict, found))}, "\n".join(lines) or "There are no projects yet.")


def rename(memory: Memory, given: Rename) -> Reply:
    memory.project_rename(given.name, given.to)
    return Reply({})


def merge(memory: Memory, given: Merge) -> Reply:
    memory.project_merge(given.name, given.into)
    return Reply({})


def off(memory: Memory, given: Switch) -> Reply:
    return Reply({"changed": memory.off(**given.target)})


def on(memory: Memory, given: Switch) -> Reply:
    return Reply({"changed": memory.on(**given.target)})


TABLE: list[Operation[Any]] = [
    Operation(
        "projects",
        "List projects.",
        Arguments,
        projects,
        "{projects: [{name, records, active_at, folders, off}]}",
        for_model="reads",
    ),
    Operation("project_rename", "Rename a project. The old name goes on working.", Rename, rename, "{}"),
    Operation("project_merge", "Move all of one project into another, for good.", Merge, merge, "{}"),
    Operation("off", "Stop capture, recall and back-fill for a project or a session.", Switch, off, "{changed}"),
    Operation("on", "Start them again. What happened meanwhile is never stored.", Switch, on, "{changed}"),
]
