"""Codex's tool calls, in OpenCode's terms."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from scrubjay.capture.agents.codex_lines import Change, Command, McpCall, Search, Use
from scrubjay.capture.agents.files import OBJECT
from scrubjay.capture.agents.threads import mcp_name, text_in
from scrubjay.capture.runs import Call

SHELLS = {"shell", "shell_command", "exec_command", "container.exec", "local_shell"}
TOOLS = {
    "read_file": "read",
    "view_image": "read",
    "grep_files": "grep",
    "list_dir": "list",
    "spawn_agent": "subagent",
    "update_plan": "todowrite",
    "request_user_input": "question",
}
ARGUMENTS = {"file_path": "filePath", "dir_path": "path"}
FRAME = re.compile(
    r"(?:(?:Chunk ID:|Wall time|Exit code:|Process |Original token count:|Total output lines:|Script ).*\n){1,8}"
    r"Output:\n?"
)
EXIT = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,10})\b")
RUNNING = re.compile(r"running with (?:session|cell) ID (\S+)")
FAILED = re.compile(r"Script failed|apply_patch verification failed|failed |aborted|\w+ (?:command )?rejected")
PATCH = re.compile(r"\s*(?:cd \S+ && )?apply_?patch\s.{0,40}?(\*\*\* Begin Patch.*\*\*\* End Patch)", re.DOTALL)
SCRIPT_TOOL = re.compile(r"\btools\.(\w+)\(")
SCRIPT_STRING = re.compile(r'(\b(?:cmd|command)"?:\s*|)("(?:[^"\\\n]|\\.)*+")')


@dataclass(frozen=True)
class Outcome:
    output: str
    exit: int | None = None
    failed: bool = False
    process: str | None = None
    """Set while it is still running. Later calls ask for the rest of its output by this."""

    def of(self, call: Call) -> Call:
        exit = self.exit if call.name == "shell" else None
        return replace(call, output=self.output, exit=exit, failed=self.failed or (bool(self.exit) and not exit))


def outcome_from(output: object) -> Outcome:
    text = text_in(output.get("content") if isinstance(output, dict) else output)
    if frame := FRAME.match(text):
        code, running = EXIT.search(frame[0]), RUNNING.search(frame[0])
        exit, process = int(code[1]) if code else None, running[1] if running else None
        return Outcome(text[frame.end() :], exit, bool(FAILED.match(text)), process)
    match object_in(text):
        case {"output": str(text), "metadata": {"exit_code": int(exit)}}:
            return Outcome(text, exit)
    return Outcome(text, failed=bool(FAILED.match(text)))


def object_in(value: object) -> dict[str, Any]:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValidationError):
            return OBJECT.validate_json(value)
    return value if isinstance(value, dict) else {}


def call_from(use: Use) -> Call:
    arguments = object_in(use.arguments) or ({"input": use.arguments} if use.arguments not in (None, "{}") else {})
    if (use.namespace or "").startswith("mcp__"):
        return Call(mcp_name(f"{(use.namespace or '').rstrip('_')}__{use.name.lstrip('_')}"), arguments)
    if use.name in SHELLS:
        return shell_call(arguments.get("cmd") or arguments.get("command") or arguments.get("input"))
    if use.name == "apply_patch":
        return Call("patch", {"patchText": text_in(arguments.get("input"))})
    if use.name == "exec":
        return script_call(text_in(arguments.get("input")))
    if use.name in TOOLS:
        return Call(TOOLS[use.name], {ARGUMENTS.get(key, key): value for key, value in arguments.items()})
    return Call(mcp_name(use.name), arguments)


def shell_call(command: object) -> Call:
    match command:
        case ["apply_patch" | "applypatch", str(patch)]:
            return Call("patch", {"patchText": patch})
        case [_, "-c" | "-lc" | "/c", str(line)] | [_, *_, "-Command", str(line)] | str(line):
            patched = PATCH.match(line)
            return Call("patch", {"patchText": patched[1]}) if patched else Call("shell", {"command": line})
    return Call("shell", {"command": shlex.join(map(str, command)) if isinstance(command, list) else ""})


def script_call(code: str) -> Call:
    """Some models call tools from JavaScript. Where only the script was written down, it stands for what it called."""
    tools = set(SCRIPT_TOOL.findall(code))
    strings = [(key, text_in(object_in(f'{{"text": {text}}}'))) for key, text in SCRIPT_STRING.findall(code)]
    if ours := sorted(tool for tool in tools if tool.startswith("mcp__scrubjay__")):
        return Call(mcp_name(ours[0]), {"code": code})
    if tools & SHELLS:
        commands = [text for key, text in strings if key]
        all_found = len(commands) >= sum(tool in SHELLS for tool in SCRIPT_TOOL.findall(code))
        return shell_call("\n".join(commands) if all_found else code)
    if "apply_patch" in tools:
        return Call("patch", {"patchText": "\n".join(text for _, text in strings if "*** Begin" in text) or code})
    return Call("websearch" if "web__run" in tools else "exec", {"code": code})


def call_within(item: Command | Change | McpCall) -> Call:
    """What a script called."""
    failed = item.status in ("failed", "declined")
    if isinstance(item, Command):
        outcome = Outcome(item.aggregated_output or "", item.exit_code, failed and not item.exit_code)
        return outcome.of(shell_call(item.command))
    if isinstance(item, Change):
        patch = "\n".join(change_text(file, change) for file, change in item.changes.items())
        return Call("patch", {"patchText": patch}, (item.stdout or "") + (item.stderr or ""), failed=failed)
    output = text_in((item.result or {}).get("content"))
    return Call(f"{item.server}_{item.tool}", object_in(item.arguments), output, failed=failed)


def change_text(file: str, change: dict[str, Any]) -> str:
    verb = str(change.get("type", "update")).title()
    moved = f"*** Move to: {change['move_path']}\n" if change.get("move_path") else ""
    added = "".join(f"+{line}" for line in text_in(change.get("content")).splitlines(True)) if verb == "Add" else ""
    return f"*** {verb} File: {file}\n{moved}{text_in(change.get('unified_diff')) or added}".rstrip()


def search_call(search: Search) -> Call:
    action = search.action or {}
    if url := action.get("url"):
        return Call("webfetch", {"url": url})
    return Call("websearch", {"query": action.get("query") or text_in(action.get("queries"))})
