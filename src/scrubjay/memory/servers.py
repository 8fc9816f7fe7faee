import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scrubjay.errors import BadInput
from scrubjay.memory.base import StrPath, check
from scrubjay.memory.keeping import Forgotten
from scrubjay.memory.named import ByName
from scrubjay.privacy import Door
from scrubjay.record import Record, Scope
from scrubjay.registry import servers
from scrubjay.repository import Place


@dataclass(frozen=True)
class ImportedServers:
    records: list[Record]
    problems: list[str]
    """One for each entry that was left out."""


class Servers(ByName):
    """MCP servers. Nothing here launches one, and no variable's or header's value is kept."""

    def server_save(
        self,
        name: str,
        *,
        command: Sequence[str] | str = (),
        url: str | None = None,
        env: Sequence[str] | Mapping[str, Any] = (),
        headers: Mapping[str, str] | None = None,
        description: str | None = None,
        scope: Scope = "project",
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Record:
        """It replaces the entry of that name. If it differs from that, it is not active until it is activated."""
        place, door = self._place(project, directory), self._door()
        config = {"command": command, "url": url, "env": env, "headers": headers or {}, "description": description}
        return self._put_server(place, servers.entry_of(name, config, door), scope, door)

    def server_import(
        self,
        config: Mapping[str, Any] | str | None = None,
        *,
        path: StrPath | None = None,
        scope: Scope = "project",
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> ImportedServers:
        """From an opencode.json, or a config with `mcpServers`: as an object, as its text, or from its file."""
        if (config is None) == (path is None):
            raise BadInput("Give `config` or `path`, and not both.")
        if path is not None:
            self._for_a_person("import servers from a file")
            config = servers.read_config(Path(path).expanduser())
        self._check_may_save()
        place, door, done = self._place(project, directory), self._door(), ImportedServers([], [])
        for name, each in servers.servers_in(config, str(path or "`config`")).items():
            try:
                done.records.append(self._put_server(place, servers.entry_of(name, each, door), scope, door))
            except BadInput as error:
                done.problems.append(str(error))
        return done

    def server_list(
        self, *, scope: Scope | None = None, project: str | None = None, directory: StrPath | None = None
    ) -> list[Record]:
        return self._listed("server", scope, self._place(project, directory))

    def server_get(
        self, name: str, *, scope: Scope | None = None, project: str | None = None, directory: StrPath | None = None
    ) -> Record:
        return self._by_name("server", name, scope, project, directory)

    def server_activate(
        self,
        name: str,
        *,
        active: bool = True,
        scope: Scope | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Record:
        """OpenCode runs it from its next start, with the variables from its own environment."""
        server = self._by_name("server", name, scope, project, directory)
        if active and not servers.is_whole(server.data):
            raise BadInput(f"A secret was blanked in {server.name}. Save it again, with {{env:NAME}} in that place.")
        return self._activate(server, active)

    def server_delete(
        self,
        name: str,
        *,
        hard: bool = False,
        scope: Scope | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Forgotten:
        """As `forget` does, with its earlier versions."""
        return self.forget([self._by_name("server", name, scope, project, directory).id], hard=hard)

    def _put_server(self, place: Place, entry: servers.Entry, scope: Scope, door: Door) -> Record:
        check(scope=(scope, Scope))
        fields = {"name": entry.name, "title": entry.description, "data": entry.data, "scope": scope}
        new = self._admitted(self._draft("server", entry.text, **fields), door)
        old = self._to_replace("server", entry.name, scope, place)
        if old and (old.text, json.dumps(old.data)) == (new.draft.text, json.dumps(new.draft.data)):
            return old
        self._check_may_replace(old)
        self._store.registry.put(place.project, [new], self._space_after(old, scope))
        self._publish()
        return self.get([new.draft.id])[0]
