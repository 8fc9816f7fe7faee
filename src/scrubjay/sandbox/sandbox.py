"""A sandbox, and its checkpoint.

The interpreter's own snapshot cannot be redacted, so it is never written down. A checkpoint is a record that holds
the variables' values, and the source of the functions and imports.
"""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from scrubjay.privacy import Door
from scrubjay.privacy.door import texts_in
from scrubjay.record import Record, now
from scrubjay.sandbox.interpreter import CodeFailed, Interpreter, Result, definitions_in
from scrubjay.sandbox.shelf import KEPT_FOR, MAX_SECONDS, described
from scrubjay.sandbox.values import KEPT, assignments, decoded, encoded
from scrubjay.store import Store

MAX_CHECKPOINT_CHARS = 4_000_000
MARGIN, BATCH = 8000, 100
# With a snapshot this small, a checkpoint takes a few milliseconds, and is written before the answer.
SMALL_BYTES = 20_000


@dataclass(frozen=True)
class Checkpoint:
    id: str
    kept: list[str]
    left_out: list[str]


class Sandbox:
    """Hold `lock` to use it."""

    def __init__(self, store: Store, id: str, door: Door) -> None:
        self._store, self.id, self.door = store, id, door
        self.lock, self._redacting, self._writing = threading.RLock(), threading.Lock(), threading.Lock()
        self.users = 0
        self._rev: int | None = None
        self._interpreter: Interpreter | None = None
        self._definitions: dict[str, tuple[str, int]] = {}
        """By name, the source and the identity of what it made."""
        self._stored: set[int] = set()
        """The hashes of texts that are on the disk already, and need no second scan."""
        self._changes = self._written = 0
        self.used_at = time.monotonic()
        self.lost: list[str] = []
        """The variables that did not come back from the checkpoint."""

    @property
    def interpreter(self) -> Interpreter:
        if self._interpreter is None or self._interpreter.is_lost:
            self._interpreter = Interpreter()
            self._restore(self._interpreter, self._store.records.get([self.id])[0])
        return self._interpreter

    @property
    def is_unsaved(self) -> bool:
        return self._written < self._changes

    @property
    def is_small(self) -> bool:
        snapshot = self._interpreter.snapshot if self._interpreter else None
        return snapshot is not None and len(snapshot) <= SMALL_BYTES

    def enter(self, door: Door) -> None:
        """What was private to any caller stays so. If another process or a new secret pattern changed it, that wins."""
        self.door.echoes.add_all(door.echoes)
        if door.settings != self.door.settings:
            self._stored = set()
        self.door, self.used_at = Door(door.settings, self.door.echoes), time.monotonic()
        with self._writing:
            if (rev := self._store.working.rev(self.id)) != self._rev:
                self.close()
                self._rev, self._written = rev, self._changes

    def run(self, code: str, seconds: float) -> Result:
        # The code runs as it was written. The door only learns its secrets, to know them in the variables.
        self.door.scrub(code)
        interpreter, defined = self.interpreter, definitions_in(code)
        before = interpreter.identities(defined) if defined else {}
        self._changes += 1
        try:
            return interpreter.run(code, seconds)
        finally:
            # An error may have come before some of them, and after others.
            made = interpreter.identities(defined) if defined and not interpreter.is_lost else {}
            self._definitions |= {name: (defined[name], id) for name, id in made.items() if id != before.get(name)}

    def set(self, name: str, value: object, is_stored: bool = False) -> None:
        """`is_stored` is for what comes from the store, and so has passed the door."""
        if is_stored:
            self._stored = self._stored | set(map(hash, texts_in(value)))
        else:
            self.door.scrub("\n".join([*assignments(name, value), *texts_in(value)]))
        self.interpreter.set({name: value})
        self._changes += 1

    def scrubbed(self, name: str, chars: int) -> str:
        """The start of a variable, fit to be sent. It is cut only once redacted, or a key could be cut in two."""
        shown = self.interpreter.shown(name, chars + MARGIN).replace("\\n", "\n").replace("\\t", "\t")
        return self.door.scrub(f"{name} = {shown}").partition(" = ")[2][:chars]

    def kill(self) -> None:
        if self._interpreter:
            self._interpreter.kill()

    def close(self) -> None:
        if self._interpreter:
            self._interpreter.close()

    def checkpoint(self) -> Checkpoint:
        """Redacting new text may take seconds, so the sandbox is free meanwhile."""
        with self.lock:
            changes, types, values = self._changes, self.interpreter.types(), self._values()
            now_bound = self.interpreter.identities(self._definitions)
            sources = {name: source for name, (source, id) in self._definitions.items() if now_bound.get(name) == id}
        kept = dict[str, Any]()
        for name, value in values.items():
            with suppress(ValueError):
                kept[name] = encoded(value)
        sources = {name: source for name, source in sources.items() if name not in kept}
        left_out = [name for name in types if name not in kept and name not in sources]
        data = {"values": list(kept.items()), "sources": list(sources.items()), "left_out": left_out}
        names = [name for name in types if name in kept or (types[name] == "function" and name in sources)]
        with self._redacting:
            if changes > self._written:
                self.door.scrub("\n".join(assignments(None, values)))
                self._write(data, names, changes)
        return Checkpoint(self.id, [*kept, *sources], left_out)

    def give_up_saving(self) -> None:
        """Until its next change."""
        self._written = self._changes

    def _write(self, data: dict[str, Any], names: list[str], changes: int) -> None:
        [record], door, stored = self._store.working.without_data([self.id]), self.door, self._stored
        draft = replace(record, text=described(record.name or "", names), data=data, valid_until=now() + KEPT_FOR)
        new = list({text for text in texts_in(data) if hash(text) not in stored})
        # Most often nothing in a batch needs blanking, which one pass can tell. What it learns holds for them all.
        batches = [door.passes(new[at : at + BATCH]) * new[at : at + BATCH] for at in range(0, len(new), BATCH)]
        passed = {hash(text) for batch in batches for text in batch if not door.echoes.spans(text)}
        clean = Door(door.settings, door.echoes, passed=stored | passed).admit(draft)
        with self._writing:
            if changes > self._written and self._rev is not None:
                self._rev, self._written = self._store.working.overwrite(self.id, self._rev, clean), changes
                self._stored = (
                    set(map(hash, texts_in(clean.draft.data))) if door.settings == self.door.settings else set()
                )

    def _values(self) -> dict[str, object]:
        values, room = {}, MAX_CHECKPOINT_CHARS
        for name, type in self.interpreter.types().items():
            with suppress(ValueError, CodeFailed):
                if type in KEPT:
                    values[name], size = self.interpreter.value(name, room)
                    room -= size
        return values

    def _restore(self, interpreter: Interpreter, record: Record) -> None:
        saved, sources = dict(record.data.get("values", ())), dict(record.data.get("sources", ()))
        values = {}
        for name, value in saved.items():
            with suppress(ValueError, TypeError, LookupError):
                if name.isidentifier():
                    values[name] = decoded(value)
        interpreter.set(values)
        for source in dict.fromkeys(sources.values()):
            with suppress(CodeFailed):
                interpreter.run(source, MAX_SECONDS / 10)
        here = interpreter.types()
        self._definitions = {name: (sources[name], id) for name, id in interpreter.identities(sources).items()}
        self.lost = [name for name in (*saved, *sources, *record.data.get("left_out", ())) if name not in here]
