"""Commands that work on the database themselves: they may take long, and must not need a worker."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from scrubjay.errors import NotAllowed
from scrubjay.home import Home
from scrubjay.scanner import warming_up

if TYPE_CHECKING:
    from scrubjay.capture.loader import Imported
    from scrubjay.caretaker import Caretaker


def for_a_person(act: str) -> None:
    """For what is done to the files themselves, where `Memory` cannot check."""
    from scrubjay.settings import SESSION_VARIABLE

    if os.environ.get(SESSION_VARIABLE):
        raise NotAllowed.to(act)


def open_memory(scans: bool = False, project: str | None = None) -> "Caretaker":
    """With a `project`, only if that exists, since a mistyped name would seem to be an empty one."""
    with warming_up(scans):
        from scrubjay.caretaker import Caretaker
    with ExitStack() as stack:
        memory = stack.enter_context(Caretaker(Home(), os.environ))
        if project is not None:
            memory.check_known(project)
        stack.pop_all()
    return memory


@contextmanager
def showing(doing: str) -> "Iterator[Callable[[Imported], None]]":
    """A running count, on a terminal."""
    from rich.console import Console

    with Console(stderr=True).status(doing) as spinner:
        yield lambda so_far: spinner.update(f"{doing}: {so_far.added:,} new of {so_far.added + so_far.skipped:,}")
