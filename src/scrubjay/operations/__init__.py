"""Each operation is declared once. Routes, tools and the reference page all come from this table."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator

from scrubjay.errors import BadInput, NotFound
from scrubjay.operations import (
    browsing,
    diary,
    finding,
    graph,
    projects,
    records,
    sandbox,
    servers,
    sharing,
    skills,
    standing,
    thinking,
    threads,
    truth,
    working,
)
from scrubjay.operations.aliases import aliases_of
from scrubjay.operations.operation import Arguments, Name, Operation, Reply, as_object

if TYPE_CHECKING:
    from scrubjay.memory import Memory

__all__ = ["ALIASES", "CORE", "OPERATIONS", "TOOLS", "Reply", "call_tool", "find", "find_tool"]

CORE = ("search", "timeline", "get", "save", "forget", "context", "more")


class More(Arguments):
    name: Name | None = None
    arguments: Annotated[dict[str, Any] | None, BeforeValidator(as_object)] = None


def more(memory: Memory, given: More) -> Reply:
    if given.name is None:
        others = {name: tool.description for name, tool in TOOLS.items() if name not in CORE}
        lines = [f"- {name}: {description}" for name, description in others.items()]
        ending = "Give `name` to see any tool's arguments, and `arguments` too to call it."
        return Reply({"tools": others}, "\n".join([*lines, ending]))
    tool = find_tool(given.name)
    if given.arguments is not None and tool.name != "more":
        return call_tool(memory, tool, given.arguments, given.any_place)
    described = {"name": tool.name, "description": tool.description, "arguments": tool.schema()}
    if tool.for_model == "reads" and tool.name not in CORE and "required" not in described["arguments"]:
        with suppress(BadInput, NotFound):
            result = call_tool(memory, tool, {}, given.any_place)
            return Reply(
                {**described, **result.data}, f"{json.dumps(described)}\nWith none:\n{result.text}", result.found
            )
    return Reply(described, f"{json.dumps(described)}\nTo call it, give `arguments` too.")


def call_tool(memory: Memory, tool: Operation[Any], arguments: dict[str, Any], place: dict[str, Any]) -> Reply:
    # Models send null, or an empty text, for an argument that they mean to leave out.
    given = {
        name: value for name, value in {**arguments, **place}.items() if value not in (None, "") or name == "value"
    }
    return tool.call(memory, json.dumps(given))


MORE = Operation(
    "more",
    "Other memory tools (update, save_batch, status...). No name lists them, a name describes one, arguments call it.",
    More,
    more,
    "{tools}, or {name, description, arguments}, or that tool's reply",
    for_model="removes",
)
GROUPS: tuple[Any, ...] = finding, records, truth, thinking, standing, browsing, projects, sharing
GROUPS += graph, diary, working, threads, skills, servers, sandbox
TABLE = (*(operation for group in GROUPS for operation in group.TABLE), MORE)
OPERATIONS = {each.name: each for each in TABLE}
TOOLS = {name: operation for name, operation in OPERATIONS.items() if operation.for_model}
ALIASES = aliases_of(TOOLS)


def find(name: str) -> Operation[Any]:
    if found := OPERATIONS.get(name) or ALIASES.get(name):
        return found
    raise NotFound(f"There is no operation {name[:40]!r}. Use one of: {', '.join(OPERATIONS)}.")


def find_tool(name: str) -> Operation[Any]:
    """With or without the prefix that it has in OpenCode, or had in memextend."""
    name = name.removeprefix("memory_").removeprefix("memextend_")
    if found := TOOLS.get(name) or ALIASES.get(name):
        return found
    why = "Only the user can call" if name in OPERATIONS else "There is no tool"
    raise NotFound(f"{why} {name[:40]!r}. Use one of: {', '.join(TOOLS)}.")
