import logging
import threading
import time
from collections.abc import Callable

from scrubjay.errors import ScrubjayError

log = logging.getLogger(__name__)

# Work also comes from other processes, and from a host that was killed, and neither of them calls.
POLL_SECONDS = 1
RETRY_SECONDS = 600


class Runner:
    """Repeats a step on a thread of its own: at once while it returns True, else when woken or after a pause."""

    def __init__(self, name: str, step: Callable[[], bool | None]) -> None:
        self._step = step
        self._woken, self._stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self.problem: str | None = None
        self.busy = False

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, seconds: float) -> bool:
        """Whether it ended in time."""
        self._stopping = True
        self.wake()
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _run(self) -> None:
        while not self._stopping:
            self._woken.clear()
            self.busy, self.problem = attempt(self._thread.name, self._step, self.problem)
            if not self.busy:
                self._woken.wait(POLL_SECONDS)


class Periodic:
    """A step that is due now and then, and at once when what it depends on changes."""

    def __init__(self, name: str, step: Callable[[], None], seconds: float, depends_on: Callable[[], object] = int):
        self._name, self._step, self._seconds, self._depends_on = name, step, seconds, depends_on
        self._due_at, self._last = 0.0, object()
        self.problem: str | None = None

    def __call__(self) -> None:
        # By the calendar, as the monotonic clock stands still while a laptop sleeps.
        current = self._depends_on()
        if current != self._last or not 0 < self._due_at - time.time() <= self._seconds:
            _, self.problem = attempt(self._name, self._step, self.problem)
            self._due_at = time.time() + (min(self._seconds, RETRY_SECONDS) if self.problem else self._seconds)
            self._last = current


def attempt(name: str, step: Callable[[], bool | None], known: str | None) -> tuple[bool, str | None]:
    """Whether it has more to do, and what went wrong."""
    try:
        return bool(step()), None
    except ScrubjayError as error:
        return False, str(error)
    except Exception as error:
        problem = f"The {name} step fails with {type(error).__name__}. See `scrubjay logs`, and report it."
        if problem != known:
            log.exception("The %s step failed", name)
        return False, problem
