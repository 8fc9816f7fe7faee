from __future__ import annotations

import keyword
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from scrubjay.errors import BadInput, NotFound
from scrubjay.memory.base import StrPath, check_range, listed
from scrubjay.memory.finding import Finding
from scrubjay.privacy import MAX_CHARS, Door
from scrubjay.record import Record, now
from scrubjay.repository import Place
from scrubjay.sandbox.shelf import KEPT_FOR, MAX_SECONDS, described
from scrubjay.store.errands import CONTEXT

if TYPE_CHECKING:
    from scrubjay.sandbox.interpreter import Result
    from scrubjay.sandbox.sandbox import Checkpoint, Sandbox
    from scrubjay.sandbox.solving import Solution

USUAL_SECONDS, MAX_LOADED, MAX_ROUNDS = 10, 1000, 20
PREVIEW_CHARS, INSPECTED_CHARS, MAX_LISTED = 120, 6000, 100
SIZED = ("str", "bytes", "list", "tuple", "set", "frozenset", "dict", "Counter", "defaultdict", "deque")
CREATING = threading.Lock()


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    length: int | None
    preview: str


@dataclass(frozen=True)
class SandboxStatus:
    id: str
    """Of its checkpoint. Forgetting that ends the sandbox."""
    variables: list[Variable]
    lost: list[str]
    """Those that did not come back from the checkpoint."""


class Sandboxing(Finding):
    """`session` is any name, within a project. In OpenCode it can be left out."""

    def sandbox_exec(
        self,
        code: str,
        *,
        session: str | None = None,
        seconds: float = USUAL_SECONDS,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Result:
        """What was printed, and the last expression's value. Code that fails raises an error that says why."""
        check_range(seconds=(seconds, 0.01, MAX_SECONDS))
        if len(code) > MAX_CHARS:
            raise BadInput(f"The code is over the limit of {MAX_CHARS:,} characters. Give data with sandbox_set.")
        with self._sandbox(session, self._place(project, directory), may_begin=True) as sandbox:
            return sandbox.run(code, seconds)

    def sandbox_set(
        self,
        name: str,
        value: object,
        *,
        session: str | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Variable:
        check_name(name)
        with self._sandbox(session, self._place(project, directory), may_begin=True) as sandbox:
            sandbox.set(name, value)
            return variable(sandbox, name, PREVIEW_CHARS)

    def sandbox_load(
        self,
        query: str = "",
        *,
        name: str = "records",
        limit: int = 100,
        session: str | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
        **filters: Any,
    ) -> Variable:
        """Sets a variable to a search's whole records, as a list of dicts. It takes the filters of `search`."""
        check_name(name)
        check_range(limit=(limit, 1, MAX_LOADED))
        if not (query.strip() or filters.get("kind")):
            raise BadInput("Say what to load: give a `query`, or a `kind` for the newest of it.")
        with self._sandbox(session, self._place(project, directory), may_begin=True) as sandbox:
            hits = self.search(query, limit=limit, project=project, directory=directory, **filters)
            # First, and they are then read again, so that an erasure at any moment is obeyed.
            self._store.graph.link(sandbox.id, "observes", ids := [hit.record.id for hit in hits], CONTEXT)
            standing = {each.id for each in self._store.records.get(ids) if each.is_in_sight}
            sandbox.set(name, [loaded(hit.record) for hit in hits if hit.record.id in standing], is_stored=True)
            return variable(sandbox, name, PREVIEW_CHARS)

    def sandbox_inspect(
        self, name: str, *, session: str | None = None, project: str | None = None, directory: StrPath | None = None
    ) -> Variable:
        with self._sandbox(session, self._place(project, directory)) as sandbox:
            return variable(sandbox, name, INSPECTED_CHARS)

    def sandbox_status(
        self, *, session: str | None = None, project: str | None = None, directory: StrPath | None = None
    ) -> SandboxStatus:
        with self._sandbox(session, self._place(project, directory)) as sandbox:
            types = sandbox.interpreter.types()
            names = [name for name, type in types.items() if type != "module"][-MAX_LISTED:]
            lost = [name for name in sandbox.lost if name not in types]
            return SandboxStatus(sandbox.id, [variable(sandbox, name, PREVIEW_CHARS) for name in names], lost)

    def sandbox_checkpoint(
        self, *, session: str | None = None, project: str | None = None, directory: StrPath | None = None
    ) -> Checkpoint:
        """It is done unasked too. This says which variables it could not keep."""
        with self._sandbox(session, self._place(project, directory)) as sandbox:
            return sandbox.checkpoint()

    def sandbox_ask(
        self,
        query: str,
        variables: Sequence[str],
        *,
        session: str | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Solution:
        """One call of the language model, which is shown these variables."""
        with self._sandbox(session, place := self._place(project, directory)) as sandbox:
            from scrubjay.sandbox.solving import ask

            names = [variable(sandbox, name, 0).name for name in listed(variables)]
            return ask(sandbox, self._asker(place), query[:MAX_CHARS], names)

    def sandbox_solve(
        self,
        query: str,
        *,
        max_rounds: int = 6,
        max_tokens: int = 40_000,
        session: str | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Solution:
        """The language model writes and runs code until it has an answer, or meets a limit."""
        check_range(max_rounds=(max_rounds, 1, MAX_ROUNDS), max_tokens=(max_tokens, 2000, 1_000_000))
        with self._sandbox(session, place := self._place(project, directory), may_begin=True) as sandbox:
            from scrubjay.sandbox.solving import solve

            return solve(sandbox, self._asker(place), query[:MAX_CHARS], max_rounds, max_tokens)

    @contextmanager
    def _sandbox(self, session: str | None, place: Place, may_begin: bool = False) -> Iterator[Sandbox]:
        if not self._settings().sandbox_enabled:
            raise BadInput(f'The sandbox is off. The user can set "sandboxEnabled": true in {self._home.settings}.')
        # It says so if the extra is missing.
        import_module("scrubjay.sandbox.interpreter")
        self._check_may_save()
        if not (given := (session or self._caller.session or "").strip()):
            raise BadInput("Say which sandbox is meant: give any name as `session`.")
        # Without the echoes of one conversation, or it would have another name in the next.
        name = Door(self._settings()).name(given)
        with CREATING:
            id = self._store.working.named(place.project, "checkpoint", name)
            id = id or (self._begin_sandbox(place, name) if may_begin else None)
        if id is None:
            raise NotFound(f"There is no sandbox {given[:40]!r}, or it was forgotten. sandbox_exec begins one.")
        with self._sandboxes.using(id, self._door()) as sandbox:
            yield sandbox

    def _begin_sandbox(self, place: Place, name: str) -> str:
        fields = {"name": name, "session": self._caller.session, "turn": None, "valid_until": now() + KEPT_FOR}
        draft = self._draft("checkpoint", described(name, []), source="sandbox", status="working", **fields)
        if (clean := self._admitted(draft)).draft.name != name:
            raise BadInput("That name for a sandbox is too long, or private. Choose another `session`.")
        self._store.records.add(place.project, [clean])
        return draft.id


def check_name(name: str) -> None:
    if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name) or name.startswith("_"):
        raise BadInput(f"{name[:40]!r} cannot be a variable's name. Begin with a letter, as in `open_bugs`.")


def variable(sandbox: Sandbox, name: str, chars: int) -> Variable:
    interpreter = sandbox.interpreter
    if (type := interpreter.types().get(name)) is None:
        raise NotFound(f"The sandbox has no variable {name[:40]!r}. sandbox_status lists them.")
    try:
        return Variable(name, type, interpreter.length(name) if type in SIZED else None, interpreter.shown(name, chars))
    except BadInput:
        return Variable(name, type, None, "(it cannot be shown)")


def loaded(record: Record) -> dict[str, object]:
    plain = {name: getattr(record, name) for name in ("id", "kind", "title", "text", "origin", "parent")}
    lists = {name: list(getattr(record, name)) for name in ("tags", "files", "flags")}
    # A working session's name is the key to its uncommitted notes.
    plain["session"] = None if record.source == "session" else record.session
    return {**plain, "time": record.happened_at.isoformat(timespec="seconds"), **lists}
