"""What is kept of a tool call."""

import json
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from pydantic import BaseModel

from scrubjay.privacy import Door
from scrubjay.privacy.door import cut_middle
from scrubjay.settings import Settings

# OpenCode 2's names, for what OpenCode 1 calls otherwise.
RENAMED = {"bash": "shell", "task": "subagent", "apply_patch": "patch"}
# What these give is the repository's own text, which is better read afresh than remembered.
LOOKING = {"read", "glob", "grep", "list", "skill"}
EDITING = {"edit", "write", "patch"}
FROM_WEB = {"webfetch", "websearch"}
OWN_TOOL = re.compile(r"(?:scrubjay_)?memory_\w+|scrubjay_\w+")
# Our subagent. All that it says is memory already.
READER = "memory-reader"
OWN_COMMAND = re.compile(r"\bscrubjay(?:\.exe)?\s+(?:search|save|status|why|forget|trash|export)\b")
ENV_FILE = re.compile(
    r"(?<![\w.-])(?!process\.|os\.)[\w-]{0,50}\.env(?:rc|\.(?!example|sample|template|dist)\w+)?(?![\w.])"
)
SECRET_FILE = re.compile(r"\.(?:pem|key|p12|netrc|pgpass|npmrc|pypirc)$|(?:^|[/\\])(?:id_[a-z0-9]+|credentials)$")
PRINTING = re.compile(
    r"\b(?:awk|base64|bat|cat|cut|grep|head|hexdump|less|more|od|rg|sed|strings|tail|type|xxd)\s([^|;&\n]*)"
)
PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)


class RunData(BaseModel):
    tool: str
    command: str | None = None
    exit: int | None = None
    failed: bool = False


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    output: str = ""
    exit: int | None = None
    failed: bool = False
    done: bool = True

    @property
    def tool(self) -> str:
        return RENAMED.get(self.name, self.name)

    @property
    def command(self) -> str | None:
        command = self.arguments.get("command")
        return command if self.tool == "shell" and isinstance(command, str) else None

    @property
    def files(self) -> list[str]:
        named = [self.arguments.get(key) for key in ("filePath", "path")] if self.tool in {"read", *EDITING} else []
        patched = PATCHED_FILE.findall(str(self.arguments.get("patchText", "")))
        return [file.strip() for file in [*named, *patched] if isinstance(file, str) and file.strip()]

    @property
    def is_ours(self) -> bool:
        asks_reader = READER in (self.arguments.get("subagent_type"), self.arguments.get("agent"))
        return bool(OWN_TOOL.fullmatch(self.tool) or OWN_COMMAND.search(self.command or "") or asks_reader)

    @property
    def touches_env_file(self) -> bool:
        places = [self.command, *self.files, self.arguments.get("path"), self.arguments.get("include")]
        return any(ENV_FILE.search(place) for place in places if isinstance(place, str))

    @property
    def touches_secret_file(self) -> bool:
        printed = " ".join(PRINTING.findall(self.command or "")).split()
        return any(SECRET_FILE.search(file.strip("'\"")) for file in [*self.files, *printed])

    def data(self, door: Door) -> RunData:
        command = self.command and limited(door.scrub(self.command, env_file=self.touches_env_file), door.settings)
        return RunData(tool=self.tool, command=command, exit=self.exit, failed=self.failed or bool(self.exit))


def is_kept(call: Call, settings: Settings) -> bool:
    """Our own tools are left out: what they give is memory already."""
    wanted = settings.only_tools is None or is_among(call, settings.only_tools)
    return settings.tool_capture != "off" and wanted and not is_among(call, settings.ai_skip_tools) and not call.is_ours


def is_among(call: Call, names: tuple[str, ...]) -> bool:
    """Some models are given `patch` in place of `edit`."""
    own = {call.tool.lower(), call.name.lower(), *(["edit"] if call.tool == "patch" else [])}
    return any(fnmatchcase(each, RENAMED.get(name, name)) for name in map(str.lower, names) for each in own)


def limited(text: str, settings: Settings) -> str:
    return cut_middle(text, settings.max_run_chars or len(text))


def describe(call: Call, door: Door) -> str:
    """The parts are scrubbed apart, so that an unclosed private tag in one cannot take the others with it."""
    brief = door.settings.tool_capture == "metadata" or call.touches_secret_file
    if call.command is not None:
        lines = [f"$ {door.scrub(call.command, env_file=call.touches_env_file)}"]
    elif brief or (call.tool in EDITING and call.touches_env_file):
        lines = [" ".join([call.tool, *call.files])]
    else:
        lines = [f"{call.tool} {scrubbed_arguments(call, door)}".strip()]
    if not brief and call.tool not in LOOKING:
        lines.append(door.scrub(call.output, env_file=call.touches_env_file).strip())
    if call.exit or call.failed:
        lines.append(f"[exit {call.exit}]" if call.exit else "[failed]")
    return limited("\n".join(filter(None, lines)), door.settings)


def scrubbed_arguments(call: Call, door: Door) -> str:
    """Scrubbed twice: JSON's escapes can hide a secret, and only its name tells a password from any other word."""
    arguments = {name: scrubbed(value, door) for name, value in call.arguments.items()}
    long = {name: value for name, value in arguments.items() if isinstance(value, str) and "\n" in value}
    short = {name: value for name, value in arguments.items() if name not in long}
    first = door.scrub(json.dumps(short, ensure_ascii=False)) if short else ""
    return "\n".join([first, *(f"{name}:\n{value}" for name, value in long.items())])


def scrubbed(value: object, door: Door) -> object:
    match value:
        case str():
            return door.scrub(value)
        case dict():
            return {name: scrubbed(each, door) for name, each in value.items()}
        case list():
            return [scrubbed(each, door) for each in value]
    return value
