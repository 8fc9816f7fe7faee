"""Claude Code's tool calls, in OpenCode's terms."""

import re

from scrubjay.capture.agents.claude_lines import Block
from scrubjay.capture.agents.threads import mcp_name, text_in
from scrubjay.capture.runs import Call

TOOLS = {
    "Bash": "shell",
    "PowerShell": "shell",
    "NotebookRead": "read",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "LS": "list",
    "Task": "subagent",
    "Agent": "subagent",
    "AskUserQuestion": "question",
}
ARGUMENTS = {
    "file_path": "filePath",
    "notebook_path": "filePath",
    "old_string": "oldString",
    "new_string": "newString",
    "replace_all": "replaceAll",
    "glob": "include",
}
EXIT = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})(?:\n|$)")
REMINDER = "\n<system-reminder>"


def call_from(use: Block, result: Block) -> tuple[Call, str]:
    """With the reminders that were added to its result."""
    arguments = use.input if isinstance(use.input, dict) else {}
    output, reminders = split_reminders(text_in(result.content))
    failed = bool(result.is_error)
    if use.name.startswith("mcp__"):
        return Call(mcp_name(use.name), arguments, output, failed=failed), reminders
    name = TOOLS.get(use.name, use.name.lower())
    arguments = {ARGUMENTS.get(key, key): value for key, value in arguments.items()}
    if name == "shell" and failed and (code := EXIT.match(output)):
        return Call(name, arguments, output[code.end() :], exit=int(code[1])), reminders
    ended = name == "shell" and not failed and not output.startswith(("Command running in", "Command was manually"))
    output = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    return Call(name, arguments, output, exit=0 if ended else None, failed=failed), reminders


def split_reminders(output: str) -> tuple[str, str]:
    start = f"\n{output}".find(REMINDER) if output.rstrip().endswith("</system-reminder>") else -1
    return (output, "") if start < 0 else (output[:start].rstrip(), output[start:])
