"""One Monty process. It has no files, network or environment, since it is handed none."""

import ast
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import psutil

from scrubjay import system
from scrubjay.errors import BadInput
from scrubjay.privacy.door import cut_middle
from scrubjay.sandbox.shelf import MAX_SECONDS
from scrubjay.sandbox.values import KEPT, LISTS, MAPPINGS, MAX_DEPTH

try:
    import pydantic_monty as monty
except ImportError as error:
    raise BadInput("The sandbox is not installed. Install `scrubjay[sandbox]`, and run `scrubjay stop`.") from error

MAX_MEGABYTES, MAX_PRINTED_BYTES, SHOWN_CHARS = 128, 1_000_000, 6000
MAX_SNAPSHOT_BYTES = 16_000_000
# Under other names, since a program may well call a variable `type` or `len`.
PRELUDE = f"""
__locals, __type, __repr, __len, __id = locals, type, repr, len, id
def __is_plain(value, depth={MAX_DEPTH}, kept={set(KEPT)!r}, mappings={set(MAPPINGS)!r}, lists={set(LISTS)!r}):
    name = __type(value).__name__.rpartition(".")[2]
    if name in mappings or name in lists:
        for each in [*value, *value.values()] if name in mappings else value:
            if not (depth and __is_plain(each, depth - 1)):
                return False
    return name in kept
"""
TYPES = "{__k: __type(__v).__name__ for __k, __v in __locals().items() if __k != '_' and __k[:2] != '__'}"
SUBSET = (
    "The sandbox runs part of Python, with no files, network, environment, `yield` or `del`. It can import json, re, "
    "math, datetime, collections, itertools, functools and statistics."
)
UNKNOWN = "sandbox_status lists the variables. They all go when a record that was loaded is forgotten."
REMEDIES: dict[type, str] = dict.fromkeys(
    (NotImplementedError, ModuleNotFoundError, ImportError, PermissionError, RuntimeError), SUBSET
)
REMEDIES[NameError] = UNKNOWN
AS_BEFORE = "Its changes are undone."


class CodeFailed(BadInput):
    code = "code_failed"


class Result(NamedTuple):
    output: str
    value: Any
    """Its `repr`, cut short, unless it is small and JSON can hold it."""
    shown: str

    @property
    def text(self) -> str:
        """As Python's prompt would show it."""
        return "\n".join(filter(None, [self.output.removesuffix("\n"), self.shown * (self.value is not None)]))


class Interpreter:
    """After a limit is hit its heap cannot be trusted, so it goes back to its last snapshot, or is lost."""

    def __init__(self) -> None:
        self._stack, self.is_lost = ExitStack(), False
        self.snapshot: bytes | None = None
        self._start()
        self._session.feed_run(PRELUDE)
        self._remember()

    def close(self) -> None:
        self.is_lost = True
        self._stack.close()

    def kill(self) -> None:
        """From any thread."""
        self._is_killed = True
        with suppress(psutil.Error):
            self._process.kill()

    def run(self, code: str, seconds: float) -> Result:
        printed, marked = monty.CollectString(MAX_PRINTED_BYTES), keeping_last(code)
        with self._limited(seconds, printed), self._changing():
            self._session.feed_run(marked, print_callback=printed)
            shown = self._shown("_", SHOWN_CHARS)
            value = self._session.feed_run("_") if len(shown) < SHOWN_CHARS else shown
        return Result(cut_middle(printed.output, SHOWN_CHARS), value if is_json(value) else shown, shown)

    def set(self, values: Mapping[str, object]) -> None:
        with self._limited(), self._changing():
            self._session.feed_run("None", inputs=dict(values))

    def types(self) -> dict[str, str]:
        """Of each variable, by its name."""
        with self._limited():
            return {name: type.rpartition(".")[2] for name, type in self._session.feed_run(TYPES).items()}

    def shown(self, name: str, chars: int) -> str:
        with self._limited():
            return self._shown(name, chars)

    def length(self, name: str) -> int:
        with self._limited():
            return int(self._session.feed_run(f"__len({name})"))

    def value(self, name: str, chars: int) -> tuple[object, int]:
        """With the length of its `repr`. Raises ValueError if that is over `chars`, or it holds what is not plain."""
        with self._limited():
            if (size := self._session.feed_run(f"__len(__repr({name}))")) > chars:
                raise ValueError
            if not self._session.feed_run(f"__is_plain({name})"):
                raise ValueError
            return self._session.feed_run(name), size

    def identities(self, names: Iterable[str]) -> dict[str, int]:
        with self._limited():
            code = "{__k: __id(__v) for __k, __v in __locals().items() if __k in __names}"
            return dict(self._session.feed_run(code, inputs={"__names": set(names)}))

    def _shown(self, name: str, chars: int) -> str:
        text, length = self._session.feed_run(f"(lambda text: (text[:{chars}], __len(text)))(__repr({name}))")
        return f"{text} […] ({length:,} characters in all)" if length > chars else str(text)

    def _start(self) -> None:
        pool = self._stack.enter_context(monty.Monty(min_processes=0, max_processes=1))
        # Its own limit on time ends a program that has outlived the worker.
        limits = monty.ResourceLimits(
            max_feed_duration_secs=MAX_SECONDS + 1, max_memory=MAX_MEGABYTES * 1_000_000, max_suspensions=100_000
        )
        self._session = self._stack.enter_context(pool.checkout(limits=limits, os_policy={"sleep": "zero"}))
        self._process, self._is_killed = psutil.Process(self._session.worker_pid or -1), False
        with suppress(psutil.Error):
            self._process.nice(system.LOWEST_PRIORITY)

    def _remember(self) -> None:
        snapshot = self._session.dump()
        self.snapshot = snapshot if len(snapshot) <= MAX_SNAPSHOT_BYTES else None

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """What was done before an ordinary error stands, as at Python's prompt."""
        try:
            yield
        except monty.MontyRuntimeError as error:
            if not is_too_much(error):
                self._remember()
            raise
        self._remember()

    @contextmanager
    def _limited(self, seconds: float = MAX_SECONDS, printed: monty.CollectString | None = None) -> Iterator[None]:
        timer = threading.Timer(seconds, self.kill)
        timer.start()
        try:
            yield
        except monty.MontyError as error:
            output = cut_middle(printed.output, SHOWN_CHARS // 3) if printed else ""
            raise CodeFailed(self._fault(error, seconds) + f"\nIt had printed:\n{output}" * bool(output)) from error
        finally:
            timer.cancel()

    def _fault(self, error: monty.MontyError, seconds: float) -> str:
        if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) and not is_too_much(error):
            remedy = REMEDIES.get(type(error.exception()), "Correct the code, and run it again.")
            return f"{cut_middle(error.display(), SHOWN_CHARS // 3)}\n{remedy}"
        if self._is_killed:
            fault = f"The code was stopped after {seconds:g} s. Do less at once, or raise `seconds`, to {MAX_SECONDS}."
        elif is_too_much(error):
            fault = f"The code took over {MAX_MEGABYTES} MB, or printed over 1 MB. Work on less at once."
        else:
            fault = f"The interpreter failed ({type(error).__name__}). Write the code in a simpler way."
        return f"{fault} {self._roll_back()}"

    def _roll_back(self) -> str:
        self._stack.close()
        if self.snapshot is None or self.is_lost:
            self.is_lost = True
            return "It held too much to be undone, so it has only what its last checkpoint kept. See sandbox_status."
        self._start()
        self._session.load_session(self.snapshot)
        return AS_BEFORE


def is_too_much(error: monty.MontyError) -> bool:
    return isinstance(error.exception(), MemoryError)


def parsed(code: str) -> ast.Module:
    try:
        return ast.parse(code)
    except SyntaxError as error:
        raise CodeFailed(f"SyntaxError on line {error.lineno}: {error.msg}. Correct the code.") from error
    except (RecursionError, MemoryError, ValueError) as error:
        raise CodeFailed("The code is nested too deeply, or is not text. Write it in a simpler way.") from error


def keeping_last(code: str) -> str:
    """The last expression's value stays in there, as `_`. It may be far too large to be brought out."""
    last, lines = next(reversed(parsed(code).body), None), code.encode().splitlines(keepends=True)
    if isinstance(last, ast.Expr):
        line = lines[last.lineno - 1]
        lines[last.lineno - 1] = line[: last.col_offset] + b"_ = " + line[last.col_offset :]
    return b"".join(lines).decode() + "\n_ = None" * (not isinstance(last, ast.Expr))


def definitions_in(code: str) -> dict[str, str]:
    """The source of each function, class and import, by the name that it binds."""
    found = dict[str, str]()
    for node in parsed(code).body:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                found[name] = ast.unparse(node)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda()):
                found[name] = ast.unparse(node)
            case ast.Assign(targets=[ast.Name(id=name)]):
                found.pop(name, None)
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                for each in names:
                    node.names = [each]
                    found[each.asname or each.name.partition(".")[0]] = ast.unparse(node)
    return found


def is_json(value: object, depth: int = 20) -> bool:
    match value:
        case dict() if depth:
            return all(isinstance(key, str) and is_json(each, depth - 1) for key, each in value.items())
        case list() if depth:
            return all(is_json(each, depth - 1) for each in value)
        case int() | float():
            return abs(value) < 1e300
    return value is None or isinstance(value, str)
