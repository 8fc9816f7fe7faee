"""Turns the lines of one Codex rollout into messages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from scrubjay.capture.agents import codex_lines as lines
from scrubjay.capture.agents.codex_tools import call_from, call_within, outcome_from, search_call
from scrubjay.capture.agents.files import entries
from scrubjay.capture.agents.threads import Waiting, millis, text_in
from scrubjay.capture.messages import Message, Role, Text
from scrubjay.capture.runs import Call

NOT_TYPED = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|user_shell_command|user_action|skill"
    r"|turn_aborted|subagent_notification|hook_prompt|goal_context|codex_\w+|heartbeat)[\s>])"
)
# An editor's extension puts the open files and the selection before this.
REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
TEMPLATES = ("Generate a file named AGENTS.md", "PLEASE IMPLEMENT THIS PLAN", "A previous agent produced the plan")
ROLLBACK = re.compile(rb'"thread_rolled_back"')
PROMPT_OR_ROLLBACK = re.compile(rb'"(?:thread_rolled_back|user_message|UserMessage)"')
UUID7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)")
COPYING_PAUSE_MS = 1000


def messages_in(
    file: Path, meta: lines.Meta, end: int | None, faults: list[str], reverted: bool = True
) -> Iterator[Message]:
    """Lines from the ordinal `end` on were either `reverted`, or written after a fork had been taken."""
    unkept, reader = [copies(file, meta), *rolled_back(file)], Reader(meta)
    for number, line in entries(file, lines.shape, faults):
        after = end is not None and (line.ordinal or 0) >= end
        if after and not reverted:
            return
        copied = after or any(number in span for span in unkept)
        for message in reader.read(line):
            yield replace(message, copied=True) if copied else message


def rolled_back(file: Path) -> list[range]:
    if not any(entries(file, lines.shape, [], ROLLBACK)):
        return []
    prompts: list[int] = []
    spans = []
    for number, line in entries(file, lines.shape, [], PROMPT_OR_ROLLBACK):
        if isinstance(line.item, lines.Prompt):
            prompts.append(number)
        elif isinstance(line.item, lines.Rollback) and (turns := min(line.item.num_turns, len(prompts))):
            spans.append(range(prompts[-turns], number))
            del prompts[-turns:]
    return spans


def copies(file: Path, meta: lines.Meta) -> range:
    """A fork may begin with its parent's lines, dated anew. The ids of their turns still tell their age.

    `subagent_history_start_ordinal` will not do: in a migrated rollout, it lies after the subagent's own work.
    """
    born = minted_at(meta.id) or millis(meta.timestamp)
    end, unanswered, previous, dated = 0, None, None, False
    for number, line in inherited(file, meta):
        if isinstance(line.item, lines.TurnStart) and (minted := minted_at(line.item.turn_id)):
            if minted >= born:
                return range(number)
            dated = True
        elif not dated and previous and (line.time or 0) - previous >= COPYING_PAUSE_MS:
            # With no such ids, the copying ends at a pause: for the user, or for the model's answer.
            return range(unanswered or number)
        if isinstance(line.item, lines.Prompt | lines.Said | lines.Use):
            unanswered = number if isinstance(line.item, lines.Prompt) else None
        end, previous = number, line.time
    return range(end + 1)


def inherited(file: Path, meta: lines.Meta) -> Iterator[tuple[int, lines.Line]]:
    """All lines after the first, if they begin with copies. Early forks say so only by their parent's first line."""
    for position, (number, line) in enumerate(islice(entries(file, lines.shape, []), 1, None)):
        foreign = isinstance(line.item, lines.Meta) and line.item.id != meta.id
        if position == 0 and not foreign and (meta.history_base or not meta.forked_from_id):
            return
        yield number, line


def minted_at(id: str | None) -> int | None:
    return int(match[0].replace("-", ""), 16) if (match := UUID7.match(id or "")) else None


class Reader:
    def __init__(self, meta: lines.Meta) -> None:
        self._thread, self._time = meta.id, millis(meta.timestamp)
        self._counts: Counter[str] = Counter()
        self._calls: Waiting[Call] = Waiting()
        self._answered: Waiting[None] = Waiting()
        self._processes: Waiting[Call] = Waiting()
        self._scripts: Waiting[bool] = Waiting()
        """For each script under way, whether the calls that it made were written down."""
        self._reviewing = False

    def read(self, line: lines.Line) -> Iterator[Message]:
        if line.time and line.time != self._time:
            self._time = line.time
            self._counts.clear()
        match item := line.item:
            case lines.Prompt():
                yield self._prompt(text_in(item.content))
            case lines.Said(role="user") if line.time is None:
                yield self._prompt(text_in(item.content))
            case lines.Said(role="assistant") if text := text_in(item.content):
                yield self._message("reply", "assistant", Text(text))
            case lines.Said(role="user" | "agent"):
                yield self._aside(text_in(item.content))
            case lines.Use():
                self._begin(item)
            case lines.Result() if item.call_id in self._calls:
                yield self._end(item.call_id or "", item.output)
            case lines.Command() | lines.Change() | lines.McpCall():
                yield from self._within_script(item)
            case lines.Search():
                yield self._message("search", "assistant", search_call(item))
            case lines.Review():
                self._reviewing = item.type.lower().startswith("entered")
            case lines.Compaction():
                yield self._message("summary", "summary")

    def _message(self, kind: str, role: Role, *parts: Text | Call) -> Message:
        """Not known by its line's number: Codex rewrites old rollouts, and keeps only the times."""
        self._counts[kind] += 1
        return Message(f"{self._thread}/{self._time}/{kind}{self._counts[kind]}", self._time, role, parts)

    def _aside(self, text: str) -> Message:
        return replace(self._message("aside", "other"), aside=text)

    def _prompt(self, text: str) -> Message:
        if NOT_TYPED.match(text):
            return self._aside(text)
        requests = list(REQUEST.finditer(text)) if text.lstrip().startswith("# ") else []
        start = requests[-1].end() if requests else 0
        typed = text[start:].strip()
        prompt = self._message("prompt", "user", *([Text(typed)] if typed else []))
        return replace(prompt, aside=text[:start], templated=self._reviewing or typed.startswith(TEMPLATES))

    def _begin(self, use: lines.Use) -> None:
        call = call_from(use)
        # More output of an earlier command falls under the same rules as its first did.
        process = call.arguments.get("session_id" if use.name == "write_stdin" else "cell_id")
        self._calls.add(use.call_id, self._processes.get(str(process), call))
        if use.name == "exec" or (use.name == "wait" and process):
            self._scripts.add(use.call_id, False)

    def _end(self, id: str, output: object) -> Message:
        call, outcome = self._calls.pop(id), outcome_from(output)
        self._answered.add(id, None)
        if outcome.process:
            self._processes.add(outcome.process, call)
        if self._scripts.pop(id, False) or (outcome.process and not outcome.output.strip()):
            return self._aside(outcome.output)
        return self._message("call", "assistant", outcome.of(call))

    def _within_script(self, item: lines.Command | lines.Change | lines.McpCall) -> Iterator[Message]:
        if item.id in self._calls or item.id in self._answered or not self._scripts:
            return
        # Some versions write down a script's patches but not its commands.
        for id in self._scripts.keys() & self._calls.keys():
            self._scripts[id] |= isinstance(item, lines.Command) or self._calls[id].command is None
        yield self._message("inner", "assistant", call_within(item))
