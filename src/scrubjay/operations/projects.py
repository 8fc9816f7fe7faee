from dataclasses import asdict
from typing import Any

from pydantic import Field

from scrubjay.memory import Memory
from scrubjay.operations.operation import Arguments, Name, Operation, Reply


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
    return Reply({"projects": list(map(asdict, memory.projects()))})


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
        "projects", "List projects.", Arguments, projects, "{projects: [{name, records, active_at, folders, off}]}"
    ),
    Operation("project_rename", "Rename a project. The old name goes on working.", Rename, rename, "{}"),
    Operation("project_merge", "Move all of one project into another, for good.", Merge, merge, "{}"),
    Operation("off", "Stop capture, recall and back-fill for a project or a session.", Switch, off, "{changed}"),
    Operation("on", "Start them again. What happened meanwhile is never stored.", Switch, on, "{changed}"),
]
