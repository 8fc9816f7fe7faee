"""Reads Codex's rollouts: a file for each thread and each subagent, and one more each time a thread is reverted."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from scrubjay.capture.agents.codex_lines import Meta, Said, shape
from scrubjay.capture.agents.codex_messages import messages_in
from scrubjay.capture.agents.files import entries, existing, files_in, mark_of, stamp
from scrubjay.capture.agents.threads import Subagent, merged, millis, text_in
from scrubjay.capture.messages import Message, Transcript
from scrubjay.errors import BadInput

SOURCE = "codex"
FOLDERS = ("sessions", "archived_sessions")
PATTERNS = ("rollout-*.jsonl", "rollout-*.jsonl.zst")
REVERTED = re.compile(r"_([0-9a-f-]{36})\.jsonl")
DIRECTORY = re.compile(r"(?:<cwd>|Current working directory: )([^<\n\0]{1,4096})")
HEAD_LINES = 5


@dataclass(frozen=True)
class Rollout:
    file: Path
    meta: Meta

    @property
    def id(self) -> str:
        return match[1] if (match := REVERTED.search(self.file.name)) else self.meta.id


def default_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser()


def transcripts(path: Path, faults: list[str]) -> Iterator[Transcript]:
    asked = rollouts_in(existing(path, default_folder()), faults)
    known = {rollout.file for rollout in asked}
    # Parents and subagents may be in another day's folder, or archived.
    home = next((each.parent for each in [path.resolve(), *path.resolve().parents] if each.name in FOLDERS), None)
    others = [each for file in (files_at(home, []) if home else []) if file not in known for each in head(file, [])]
    threads = Threads([*asked, *others])
    roots = {threads.root(rollout.meta.id) for rollout in asked}
    if not roots:
        raise BadInput(f"There is no Codex transcript in {path}. They are usually in {default_folder()}.")
    for root in sorted(roots, key=lambda root: (stamp(threads.current[root].file), root), reverse=True):
        yield threads.transcript(root, faults)


def rollouts_in(path: Path, faults: list[str]) -> list[Rollout]:
    return [rollout for file in (files_at(path, faults) if path.is_dir() else [path]) for rollout in head(file, faults)]


def files_at(folder: Path, faults: list[str]) -> Iterator[Path]:
    # The rest of Codex's folder holds whole worktrees.
    for each in [folder / name for name in FOLDERS if stamp(folder / name) != (0, 0)] or [folder]:
        yield from files_in(each.resolve(), PATTERNS, faults)


def head(file: Path, faults: list[str]) -> list[Rollout]:
    """If it is a session's, the faults in it are left for whoever reads the whole file."""
    early: list[str] = []
    items = (line.item for _, line in islice(entries(file, shape, early), HEAD_LINES))
    meta = next(items, None)
    if not isinstance(meta, Meta):
        faults.extend(early or ([f"{file}: left out, as it does not begin with a session's id"] if meta else []))
        return []
    if not meta.cwd:
        told = (DIRECTORY.search(text_in(item.content)) for item in items if isinstance(item, Said))
        meta.cwd = next((match[1].strip() for match in told if match), None)
    if not meta.cwd:
        faults.append(f"{file}: left out, as it does not say which folder the session was in")
    return [Rollout(file, meta)] if meta.cwd and not meta.is_errand else []


class Threads:
    def __init__(self, rollouts: list[Rollout]) -> None:
        # Of two copies, the later written counts. A revert's id begins with its time.
        ordered = sorted(rollouts, key=lambda each: (each.id != each.meta.id, each.id, stamp(each.file)))
        self._rollouts = {rollout.id: rollout for rollout in ordered}
        self.current = {rollout.meta.id: rollout for rollout in ordered}
        self._subagents: dict[str, list[Rollout]] = defaultdict(list)
        for thread, rollout in sorted(self.current.items()):
            if (root := self.root(thread)) != thread:
                self._subagents[root].append(rollout)

    def root(self, thread: str) -> str:
        seen = {thread}
        while (parent := self.current[thread].meta.parent) in self.current and parent and parent not in seen:
            seen.add(thread := parent)
        return thread

    def transcript(self, root: str, faults: list[str]) -> Transcript:
        own, subagents = self.current[root], self._subagents[root]
        others = [Subagent(millis(each.meta.timestamp), self._messages(each, faults)) for each in subagents]
        messages = merged(self._messages(own, faults, inherited=True), others)
        mark = mark_of(each.file for each in [own, *subagents])
        return Transcript(SOURCE, root, Path(own.meta.cwd or ""), mark, messages, own.file)

    def _messages(self, last: Rollout, faults: list[str], inherited: bool = False) -> Iterator[Message]:
        for rollout, end in self._lineage(last):
            if rollout.meta.id == last.meta.id:
                messages = messages_in(rollout.file, rollout.meta, end, faults)
                yield from (replace(each, delegated=True) for each in messages) if last.meta.is_subagent else messages
            elif inherited:
                messages = messages_in(rollout.file, rollout.meta, end, [], reverted=False)
                yield from (replace(each, copied=True) for each in messages)

    def _lineage(self, last: Rollout) -> list[tuple[Rollout, int | None]]:
        """Oldest first, each with the ordinal at which the next one takes over."""
        lineage: dict[str, tuple[Rollout, int | None]] = {last.id: (last, None)}
        while (base := last.meta.history_base) and base.thread_id in self._rollouts and base.thread_id not in lineage:
            last = self._rollouts[base.thread_id]
            lineage[last.id] = last, base.end_ordinal_exclusive
        return list(lineage.values())[::-1]
