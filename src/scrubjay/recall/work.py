"""The state of the work, for after a compaction. A summary is a model's retelling, and drops such details."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from scrubjay import fence
from scrubjay.capture.commands import only_looks
from scrubjay.capture.messages import Message, Text
from scrubjay.capture.runs import EDITING, Call
from scrubjay.privacy import Door
from scrubjay.recall.context import Context
from scrubjay.repository import Place

MESSAGES = 400
PLAN_CHARS, MIN_PLAN_CHARS, LINE_CHARS = 2400, 40, 200
MAX_TODOS, MAX_FILES, MAX_COMMANDS = 15, 12, 6
PLAN_FILE = re.compile(r"(?:^|/)(?:plans/[^/]+|plan)\.md$", re.IGNORECASE)
STEPS = re.compile(r"^\s*(?:\d+[.)]|[-*]|#+) ", re.MULTILINE)


def work_in_hand(messages: Sequence[Message], place: Place, directory: Path, door: Door) -> Context:
    """`messages` is the session's latest, oldest first."""
    calls = [part for message in messages for part in message.parts if isinstance(part, Call) and part.done]
    worked = [call for call in calls if not call.failed and not call.exit]

    def listed(texts: Sequence[str]) -> str:
        return "".join(f"\n{fence.preview(door.scrub(text), LINE_CHARS)}" for text in texts)

    edited, read = (
        [place.relative(file, directory) for call in reversed(worked) if call.tool in tools for file in call.files]
        for tools in (EDITING, {"read"})
    )
    files = [file + " (edited)" * (file in edited) for file in dict.fromkeys([*edited, *read])]
    sections = {
        "Plan:": fence.shorten(door.scrub(plan_in(messages)), PLAN_CHARS),
        "Plan file:": next(filter(PLAN_FILE.search, edited), ""),
        "Open todos:": listed(open_todos(worked)[:MAX_TODOS]),
        "Files in hand:": listed(files[:MAX_FILES]),
        "Commands that worked:": listed(list(commands_that_worked(calls))[:MAX_COMMANDS]),
    }
    items = [fence.item(label, text) for label, text in sections.items() if text.strip()]
    return Context(fence.wrap("work", items)) if items else Context()


def plan_in(messages: Sequence[Message]) -> str:
    """The last that the planning agent laid out. A later remark of its, with no steps, does not replace that."""
    said = [part.text for each in messages if each.agent == "plan" for part in each.parts if isinstance(part, Text)]
    plans = [text for text in said if STEPS.search(text)] or [text for text in said if len(text) >= MIN_PLAN_CHARS]
    return plans[-1] if plans else ""


def open_todos(calls: Sequence[Call]) -> list[str]:
    todos = next((call.arguments.get("todos") for call in reversed(calls) if call.tool == "todowrite"), None)
    return [
        f"{todo.get('content')}" + " (in progress)" * (todo.get("status") == "in_progress")
        for todo in (todos if isinstance(todos, list) else [])
        if isinstance(todo, dict) and todo.get("status") not in ("completed", "cancelled")
    ]


def commands_that_worked(calls: Sequence[Call]) -> Iterator[str]:
    """Newest first, and only if their last run did."""
    seen = set()
    for call in reversed(calls):
        if (command := call.command) and command not in seen:
            seen.add(command)
            is_whole = len(command) <= LINE_CHARS and "\n" not in command.strip()
            if call.exit == 0 and is_whole and not (only_looks(command) or call.is_ours or call.touches_env_file):
                yield command
