"""The sandboxes that are open in this process."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from scrubjay.errors import BadInput, ScrubjayError
from scrubjay.privacy import Door
from scrubjay.store import Store

if TYPE_CHECKING:
    from scrubjay.sandbox.sandbox import Sandbox

KEPT_FOR = timedelta(days=7)
MAX_SECONDS, MAX_OPEN, NAMES_LISTED, NAME_CHARS = 30, 6, 20, 40
# Waiting holds one of the worker's threads.
WAIT_SECONDS, QUIET_SECONDS, CLOSING_SECONDS = 3, 1, 0.5
BUSY = "The sandbox is still running other code. Wait for that, and try again."


class Sandboxes:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._open: dict[str, Sandbox] = {}

    @contextmanager
    def using(self, id: str, door: Door) -> "Iterator[Sandbox]":
        with self._held(id, door) as sandbox:
            if not sandbox.lock.acquire(timeout=WAIT_SECONDS):
                raise BadInput(BUSY)
            try:
                sandbox.enter(door)
                yield sandbox
            finally:
                try:
                    if sandbox.is_small:
                        keep(sandbox)
                finally:
                    sandbox.lock.release()

    def save(self, quiet_seconds: float = QUIET_SECONDS) -> None:
        """Checkpoints those that have changed and are at rest, and drops those that were forgotten."""
        for sandbox in list(self._open.values()):
            if self._store.working.rev(sandbox.id) is None:
                self._drop(sandbox)
            elif not sandbox.users and time.monotonic() - sandbox.used_at >= quiet_seconds:
                keep(sandbox)

    def close(self) -> None:
        for sandbox in list(self._open.values()):
            if not is_free(sandbox, CLOSING_SECONDS):
                sandbox.kill()
            with suppress(ScrubjayError):
                if is_free(sandbox, CLOSING_SECONDS):
                    keep(sandbox)
            self._drop(sandbox)

    @contextmanager
    def _held(self, id: str, door: Door) -> "Iterator[Sandbox]":
        """Meanwhile it is not closed to make room."""
        from scrubjay.sandbox.sandbox import Sandbox

        with self._lock:
            if id not in self._open:
                self._make_room()
                self._open[id] = Sandbox(self._store, id, Door(door.settings))
            sandbox = self._open[id]
            sandbox.users += 1
        try:
            yield sandbox
        finally:
            with self._lock:
                sandbox.users -= 1

    def _make_room(self) -> None:
        if len(self._open) < MAX_OPEN:
            return
        if not (idle := [each for each in list(self._open.values()) if not each.users]):
            raise BadInput(f"{MAX_OPEN} sandboxes are running code, which is the limit. Try again when one is done.")
        keep(oldest := min(idle, key=lambda each: each.used_at))
        self._drop(oldest)

    def _drop(self, sandbox: "Sandbox") -> None:
        self._open.pop(sandbox.id, None)
        if is_free(sandbox):
            with sandbox.lock:
                sandbox.close()
        else:
            sandbox.kill()


def keep(sandbox: "Sandbox") -> None:
    """One that its own code has broken must not hold up the others."""
    try:
        if sandbox.is_unsaved:
            sandbox.checkpoint()
    except BadInput:
        sandbox.give_up_saving()


def is_free(sandbox: "Sandbox", seconds: float = 0) -> bool:
    if is_free := sandbox.lock.acquire(timeout=seconds):
        sandbox.lock.release()
    return is_free


def described(sandbox: str, names: list[str]) -> str:
    listed = ", ".join(name[:NAME_CHARS] for name in names[:NAMES_LISTED])
    more = f" and {len(names) - NAMES_LISTED} more" if names[NAMES_LISTED:] else ""
    return f"Sandbox {sandbox} has {listed}{more}." if names else f"Sandbox {sandbox} is empty."
