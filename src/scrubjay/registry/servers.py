"""An MCP server's entry. In place of any variable's or header's value it has `{env:NAME}`, as OpenCode writes it."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from scrubjay.errors import BadInput, BadSettings
from scrubjay.privacy import REDACTED, Door
from scrubjay.privacy.door import MAX_LABEL_CHARS, texts_in
from scrubjay.settings import explain
from scrubjay.settings.syntax import parse

MAX_SERVERS, MAX_PARTS, MAX_CONFIG_CHARS = 100, 100, 200_000
NAME, VARIABLE, HEADER = re.compile(r"[\w.@/ -]{1,64}"), re.compile(r"[A-Za-z_]\w*"), re.compile(r"[A-Za-z][\w-]*")
REFERENCE = re.compile(r"\{env:(\w+)}")
# As Claude Code, Cursor and VS Code write one. A default is a value, so it is dropped.
OTHER_REFERENCE = re.compile(r"\$\{(?:env:|input:)?([\w-]+)(?::-[^}]*)?}")
SCHEME = re.compile(r"(?:(?:Bearer|Basic|Token) )?", re.IGNORECASE)
ASSIGNMENT = re.compile(r"((?:-e|--env=)?)([A-Za-z_]\w*)=(.+)", re.DOTALL)
IN_SCRIPT = re.compile(r"""(?<![\w=-])([A-Z_][A-Z0-9_]*)=(?!"?[${])("[^"]*"|'[^']*'|[^\s;&|]+)""")
SECRET_FLAG = re.compile(
    r"(--?+(?!no-)(?:(?:[\w-]*[-_])?(?:(?:api|access|secret|private|licen[cs]e|auth|app)[-_]?key"
    r"|(?:access|api|auth)?token|secret|password|passwd|pat)|key))(?:=(.+))?",
    re.IGNORECASE | re.DOTALL,
)
# Some services put a user's key in the path.
OPAQUE = re.compile(r"(?<=[^/]/)(?=[\w=-]*\d)(?=[\w=-]*[A-Z]|[0-9a-f-]{32})[\w=-]{24,}(?![^/?])")
# An editor's own variables. OpenCode starts a server in the project's folder.
EDITORS = {"${workspaceFolder}": ".", "${userHome}": "{env:HOME}"}


class Given(BaseModel):
    """As any client's config has it."""

    command: str | list[str] = []
    args: list[str | int] = []
    url: str | None = Field(None, validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    env: dict[str, Any] | list[str] = Field([], validation_alias=AliasChoices("env", "environment"))
    headers: dict[str, str] = {}
    cwd: str | None = None
    description: str | None = None


@dataclass(frozen=True)
class Entry:
    name: str
    description: str | None
    data: dict[str, Any]
    """Names are in pairs, and not keys, since the door reads only values."""

    @property
    def text(self) -> str:
        runs = f"is at {self.data['url']}" if "url" in self.data else f"runs `{shlex.join(self.data['command'])}`"
        runs += f" in {self.data['cwd']}" if "cwd" in self.data else ""
        needs = f" It needs {', '.join(names)}." if (names := variables_of(self.data)) else ""
        return f"The MCP server {self.name} {runs}.{needs} {self.description or ''}".strip()


def entry_of(name: str, config: Mapping[str, Any], door: Door) -> Entry:
    try:
        given = Given.model_validate({key: each for key, each in config.items() if each is not None})
    except ValidationError as error:
        raise BadInput(f"{name[:64]}: {explain(error)}. Correct the entry.") from error
    env = (
        given.env if isinstance(given.env, dict) else dict.fromkeys((each.partition("=")[0] for each in given.env), "")
    )
    names = [(NAME, name), *((VARIABLE, each) for each in env), *((HEADER, each) for each in given.headers)]
    if bad := next((each for form, each in names if not form.fullmatch(each) or door.scrub(each) != each), None):
        raise BadInput(f"{door.scrub(bad)[:64]!r} cannot be the name of a server, variable or header. Correct it.")
    # A value may be given again among the arguments.
    door.watch(REFERENCE.sub(" ", in_our_form(" ".join(map(str, [*env.values(), *given.headers.values()])))))
    data = {
        **reached(name, given, door),
        "env": [(key, referring(str(value), key)) for key, value in env.items()],
        "headers": [(key, header(name, key, value)) for key, value in given.headers.items()],
        "cwd": given.cwd and in_our_form(given.cwd),
    }
    if len(parts := list(texts_in(data))) > MAX_PARTS or max(map(len, parts)) > MAX_LABEL_CHARS:
        raise BadInput(f"{name} is over the limit of {MAX_PARTS} parts of {MAX_LABEL_CHARS:,} characters. Shorten it.")
    return Entry(name, given.description, {key: value for key, value in data.items() if value})


def reached(name: str, given: Given, door: Door) -> dict[str, Any]:
    command = words_of(name, given)
    if any(command[:1]) == bool(given.url):
        raise BadInput(f"{name} should have a `command` or a `url`. Give one of the two.")
    if not given.url:
        door.scrub(" ".join(command := arguments(name, [in_our_form(each) for each in command])))
        return {"command": [door.scrub(each) for each in command]}
    if not re.match(r"https?://\S|\{env:", url := in_our_form(given.url)):
        raise BadInput(f"{name}'s `url` should begin with http:// or https://. Correct it.")
    return {"url": door.scrub(without_keys(name, url))}


def words_of(name: str, given: Given) -> list[str]:
    """A text with `args` beside it is one program, whose path may have spaces."""
    if not isinstance(given.command, str):
        return [*given.command, *map(str, given.args)]
    if "args" in given.model_fields_set or "\\" in given.command:
        return [given.command, *map(str, given.args)]
    try:
        return shlex.split(given.command)
    except ValueError as error:
        raise BadInput(f"{name}'s `command` has an unclosed quote. Give it as a list.") from error


def arguments(name: str, words: Sequence[str]) -> list[str]:
    kept = []
    for before, word in zip(["", *words], words, strict=False):
        flag, own = SECRET_FLAG.fullmatch(before), SECRET_FLAG.fullmatch(word)
        found = ASSIGNMENT.fullmatch(word)
        if re.fullmatch(r"-\w?c|/c", before):
            word = IN_SCRIPT.sub(r'\1="{env:\1}"', word)
        elif found and (found[1] or found[2].isupper() or before in ("-e", "--env")):
            word = f"{found[1]}{found[2]}={referring(found[3], found[2])}"
        elif own and own[2]:
            word = f"{own[1]}={referring(own[2], variable(name, own[1]))}"
        elif flag and not flag[2] and word[:1] != "-":
            word = referring(word, variable(name, flag[1]))
        elif before in ("--header", "-H") and ":" in word:
            key, _, value = word.partition(":")
            word = f"{key}: {header(name, key, value.strip())}"
        elif word.startswith(("http://", "https://")):
            word = without_keys(name, word)
        kept.append(word)
    return kept


def without_keys(name: str, url: str) -> str:
    for key, _, value in (each.partition("=") for each in url.partition("?")[2].split("&")):
        if value and SECRET_FLAG.fullmatch(f"--{key}"):
            url = url.replace(f"{key}={value}", f"{key}={referring(value, variable(name, key))}")
    return OPAQUE.sub(referring("", variable(name, "key")), url)


def header(server: str, key: str, value: str) -> str:
    scheme = found[0] if (found := SCHEME.match(value)) else ""
    return scheme + referring(value.removeprefix(scheme), variable(server, key))


def referring(value: str, otherwise: str) -> str:
    return found[0] if (found := REFERENCE.fullmatch(in_our_form(value))) else f"{{env:{otherwise}}}"


def in_our_form(text: str) -> str:
    return OTHER_REFERENCE.sub(lambda found: EDITORS.get(found[0]) or f"{{env:{found[1].replace('-', '_')}}}", text)


def variable(*words: str) -> str:
    return re.sub(r"^(?=\d)", "_", "_".join(re.findall(r"[A-Z0-9]+", " ".join(words).upper())))


def variables_of(data: Mapping[str, Any]) -> list[str]:
    """Those that OpenCode's environment should have."""
    return list(dict.fromkeys(REFERENCE.findall("\n".join(texts_in(dict(data))))))


def is_whole(data: Mapping[str, Any]) -> bool:
    return not any(REDACTED in each for each in texts_in(dict(data)))


def config_of(data: Mapping[str, Any]) -> dict[str, Any]:
    """As opencode.json has it."""
    if "url" in data:
        return {"type": "remote", "url": data["url"], "headers": dict(data.get("headers", ()))}
    local = {"type": "local", "command": list(data.get("command", ())), "environment": dict(data.get("env", ()))}
    return local | ({"cwd": data["cwd"]} if "cwd" in data else {})


def read_config(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(4 * MAX_CONFIG_CHARS)
        return raw.decode(json.detect_encoding(raw))
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or "it is not UTF-8 text"
        raise BadInput(f"Cannot read {path}: {reason}. Give an opencode.json, or a file with mcpServers.") from error


def servers_in(config: object, where: str) -> dict[str, Any]:
    """From either OpenCode's config, one with `mcpServers` or `servers`, or just the object of servers."""
    if isinstance(config, str):
        if len(config) > MAX_CONFIG_CHARS:
            raise BadInput(f"{where} is over the limit of {MAX_CONFIG_CHARS:,} characters. Give just its servers.")
        try:
            config = parse(config.lstrip("\ufeff"), where)
        except BadSettings as error:
            raise BadInput(str(error)) from error
    found = dict(config) if isinstance(config, dict) else {}
    if holders := [found[key] for key in ("mcp", "mcpServers", "servers") if isinstance(found.get(key), dict)]:
        found = {name: each for holder in holders for name, each in holder.items()}
        nested = (
            found.pop("servers") if isinstance(found.get("servers"), dict) and not is_entry(found["servers"]) else {}
        )
        found = {name: each for name, each in (found | nested).items() if isinstance(each, dict) and name != "timeout"}
    else:
        found = {name: each for name, each in found.items() if is_entry(each)}
    if not 0 < len(found) <= MAX_SERVERS:
        raise BadInput(f"{where} should have from 1 to {MAX_SERVERS} servers, under `mcp` or `mcpServers`.")
    return found


def is_entry(value: object) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), str | list) for key in ("command", "url"))
