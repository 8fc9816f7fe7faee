from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from pydantic import Field, JsonValue

from scrubjay.operations.finding import showing
from scrubjay.operations.named import OUTLINE, Activate, Delete, InScope, Named, kept, outline, standing
from scrubjay.operations.operation import (
    Arguments,
    Name,
    Operation,
    PathName,
    Reply,
    WholePath,
)
from scrubjay.operations.records import trashed
from scrubjay.record import Record, Scope

if TYPE_CHECKING:
    from scrubjay.memory import Memory


class Save(Arguments):
    name: Name
    command: list[str] | str = Field([], description="The program and its arguments. Or give `url`.")
    url: PathName | None = None
    env: list[str] | dict[str, JsonValue] = Field([], description="The names of the variables that it needs.")
    headers: dict[str, str] = Field({}, description="Such as {Authorization: Bearer {env:NAME}}. No value is kept.")
    description: Name | None = None
    scope: Scope = "project"


class Import(Arguments):
    config: str | dict[str, JsonValue] | None = Field(
        None, description="An opencode.json, or a config with mcpServers."
    )
    path: WholePath | None = Field(None, description="Its file.")
    scope: Scope = "project"


def whole(server: Record) -> dict[str, Any]:
    from scrubjay.registry.servers import config_of, variables_of

    return {**outline(server), "config": config_of(server.data), "variables": variables_of(server.data)}


def listed(servers: list[Record]) -> Reply:
    shown = [(each, f"{standing(each)}: {each.text}") for each in servers]
    return showing({"servers": list(map(whole, servers))}, shown, "There are no servers.")


def server_save(memory: Memory, given: Save) -> Reply:
    server = memory.server_save(**given.own, **given.place)
    return Reply(whole(server), kept(server))


def server_import(memory: Memory, given: Import) -> Reply:
    done = memory.server_import(**given.own, **given.place)
    return Reply(
        {**listed(done.records).data, "problems": done.problems}, "\n".join([*map(kept, done.records), *done.problems])
    )


def server_list(memory: Memory, given: InScope) -> Reply:
    return listed(memory.server_list(**given.own, **given.place))


def server_get(memory: Memory, given: Named) -> Reply:
    data = whole(server := memory.server_get(**given.own, **given.place))
    return showing(data, [(server, f"{standing(server)}: {server.text}\n{json.dumps(data['config'])}")])


def server_activate(memory: Memory, given: Activate) -> Reply:
    return Reply(whole(memory.server_activate(**given.own, **given.place)))


def server_delete(memory: Memory, given: Delete) -> Reply:
    done = memory.server_delete(**given.own, **given.place)
    return Reply(vars(done), trashed(done.ids, False))


SERVER = f"{{{OUTLINE}, config, variables}}"
TABLE: list[Operation[Any]] = [
    Operation("server_save", "Keep an MCP server's entry. It is not launched.", Save, server_save, SERVER, "adds"),
    Operation(
        "server_import",
        "Keep the MCP servers of a config.",
        Import,
        server_import,
        f"{{servers: [{SERVER}], problems}}",
        "adds",
        personal=("path",),
    ),
    Operation("server_list", "List the saved MCP servers.", InScope, server_list, f"{{servers: [{SERVER}]}}", "reads"),
    Operation("server_get", "Read an MCP server's entry.", Named, server_get, SERVER, "reads"),
    Operation("server_activate", "Have OpenCode run a server, from its next start.", Activate, server_activate, SERVER),
    Operation(
        "server_delete",
        "Move an MCP server's entry to the trash.",
        Delete,
        server_delete,
        "{ids, uncleaned}",
        "removes",
        personal=("hard",),
    ),
]
