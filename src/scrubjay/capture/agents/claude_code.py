"""Reads Claude Code's transcripts: one file a session, in a folder for each project, and one for each subagent."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from scrubjay.capture.agents.claude_lines import (
    NO_MODEL,
    Assistant,
    Attachment,
    Block,
    Dated,
    Line,
    Queued,
    User,
    shape,
)
from scrubjay.capture.agents.claude_tools import call_from
from scrubjay.capture.agents.files import entries, existing, files_in, mark_of, stamp
from scrubjay.capture.agents.threads import Subagent, Waiting, merged
from scrubjay.capture.messages import Message, Text, Transcript
from scrubjay.errors import BadInput

SOURCE = "claude-code"
# The program's own errands are written as subagents are.
ERRANDS = ("agent-acompact-", "agent-aprompt_suggestion-", "agent-aside_question-")
COPYING_PAUSE_MS = 5


def default_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()


def transcripts(path: Path, faults: list[str]) -> Iterator[Transcript]:
    found, beside = False, cache(subagents_beside)
    for file in sorted(sessions_in(existing(path, default_folder()), faults), key=stamp, reverse=True):
        if first := first_line(file, faults):
            found, subagents = True, [*subagents_below(file, faults), *beside(file.parent).get(file.stem, [])]
            messages = session_messages(file, subagents, faults)
            yield Transcript(SOURCE, file.stem, Path(first.cwd or ""), mark_of([file, *subagents]), messages, file)
    if not found:
        raise BadInput(f"There is no Claude Code transcript in {path}. They are usually in {default_folder()}.")


def sessions_in(path: Path, faults: list[str]) -> list[Path]:
    """A subagent's file stands for its whole session: only that knows which of its words are private."""
    # The rest of Claude Code's folder holds other JSON Lines, such as the history of prompts.
    path = path / "projects" if os.path.isdir(path / "projects") else path  # noqa: PTH112
    files = files_in(path, ["*.jsonl"], faults) if path.is_dir() else [path]
    return sorted({session for file in files if (session := session_of(file))})


def session_of(file: Path) -> Path | None:
    if folder := next((each for each in file.parents[:3] if each.name == "subagents"), None):
        session = folder.parent.with_name(f"{folder.parent.name}.jsonl") if folder.parent.name else file
        if session.is_file():
            return session
    if not file.name.startswith("agent-"):
        return file
    first = first_line(file, [])
    session = file.parent / f"{first.session_id}.jsonl" if first and (first.session_id or "").isprintable() else file
    return session if session != file and session.parent == file.parent and stamp(session) != (0, 0) else None


def subagents_below(file: Path, faults: list[str]) -> list[Path]:
    folder = file.parent / file.stem / "subagents"
    return sorted(files_in(folder, ["agent-*.jsonl"], faults)) if stamp(folder) != (0, 0) else []


def subagents_beside(folder: Path) -> dict[str | None, list[Path]]:
    """Version 2.0 kept them among the sessions."""
    subagents = defaultdict(list)
    for file in sorted(folder.glob("agent-*.jsonl")):
        if first := first_line(file, []):
            subagents[first.session_id].append(file)
    return subagents


def first_line(file: Path, faults: list[str]) -> Dated | None:
    """If there is one, the faults before it are left for whoever reads the whole file."""
    early: list[str] = []
    first = next((line for _, line in entries(file, shape, early) if isinstance(line, Dated) and line.cwd), None)
    faults.extend([] if first else early)
    return first


def session_messages(file: Path, subagents: list[Path], faults: list[str]) -> Iterator[Message]:
    firsts = {each: first_line(each, faults) for each in subagents if not each.name.startswith(ERRANDS)}
    working = {each: first for each, first in firsts.items() if first and not is_warm_up(first)}
    others = [Subagent(first.time, messages_in(each, [], faults)) for each, first in working.items()]
    yield from merged(messages_in(file, [copies(file), *rewound(file)], faults), others)


def is_warm_up(first: Dated) -> bool:
    return isinstance(first, User) and first.said().parts == [Text("Warmup")]


def copies(file: Path) -> range:
    """Version 1 resumes a session by copying it with new ids and times. No model answers as fast as that."""
    end, previous = 0, None
    for number, line in entries(file, shape, []):
        if isinstance(line, Dated):
            paused = abs(line.time - (previous or line.time)) > COPYING_PAUSE_MS
            if paused or not (line.version or "").startswith(("0.", "1.")):
                break
            if previous and isinstance(line, Assistant) and line.message.model != NO_MODEL:
                end = number
            previous = line.time
    return range(end + 1)


def rewound(file: Path) -> list[range]:
    """A rewind deletes nothing. It shows only in a prompt that follows the same message as an earlier one did."""
    latest: dict[str, str] = {}
    prompts: dict[str, int] = {}
    spans = []
    for number, line in entries(file, shape, []):
        if line.is_sidechain or line.uuid in latest:
            continue
        before = latest.get(line.parent_uuid or "")
        is_prompt = isinstance(line, User) and line.said().role == "user"
        if is_prompt and before:
            spans += [range(prompts[before], number)] if before in prompts else []
            prompts[before] = number
        latest[line.uuid] = before if before and not is_prompt and not isinstance(line, Assistant) else line.uuid
    return spans


def messages_in(file: Path, unkept: list[range], faults: list[str]) -> Iterator[Message]:
    """A fork keeps the ids of the lines that it copies, so they are stored once without being marked."""
    calls: Waiting[tuple[str, Block]] = Waiting()
    for number, line in entries(file, shape, faults):
        copied, delegated = any(number in span for span in unkept), bool(line.is_sidechain)
        for message in messages_of(line, calls):
            yield replace(message, copied=copied, delegated=delegated) if copied or delegated else message


def messages_of(line: Line, calls: Waiting[tuple[str, Block]]) -> Iterator[Message]:
    """A call takes its place when its result comes, so after all that its subagent heard."""
    if isinstance(line, Assistant) and line.message.model != NO_MODEL:
        for position, block in enumerate(line.message.blocks):
            if block.type == "tool_use":
                calls.add(block.id, (f"{line.uuid}/{position}", block))
            elif block.type == "text" and block.text.strip() not in ("", "(no content)"):
                yield Message(f"{line.uuid}/{position}", line.time, "assistant", [Text(block.text)])
    if isinstance(line, User):
        for block in line.message.blocks:
            if block.type == "tool_result" and block.tool_use_id in calls:
                id, use = calls.pop(block.tool_use_id)
                call, reminders = call_from(use, block)
                yield Message(id, line.time, "assistant", [call], aside=reminders)
    if isinstance(line, User | Attachment | Queued) and ((said := line.said()).role != "other" or said.aside):
        yield said
